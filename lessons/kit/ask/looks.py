"""Finds the marks of a key that a question points at, by their colours, shapes and places."""

import re
from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import NamedTuple

from lessons.kit.ask.english import ENGLISH, stem, stems_in, words_in
from lessons.kit.explained import Mark

WORDS, LOOKS = ENGLISH.screen, ENGLISH.screen.looks
SHAPES = [*LOOKS.shapes, *LOOKS.vague_shapes]
OPPOSITE = {"top": "bottom", "bottom": "top", "left": "right", "right": "left"}


class Look(NamedTuple):
    """A phrase such as "faint blue and orange lines"."""

    adjectives: tuple[str, ...]
    shape: str = ""


def alike(word: str, groups: Iterable[frozenset[str]]) -> frozenset[str]:
    """Gives all the words that share a group with this one."""
    forms = {word, word.removesuffix("s"), word.removesuffix("es"), re.sub("d?ish$", "", word)}
    return frozenset().union(*(group for group in groups if group & forms))


def fits(word: str, others: Iterable[str], groups: Sequence[frozenset[str]]) -> bool:
    return any(alike(word, [group]) and alike(each, [group]) for group in groups for each in others)


def rewritten(text: str) -> str:
    for phrase, words in WORDS.phrases.items():
        text = re.sub(rf"\b(?:{phrase})", words, text)
    return text


def describes_a_chart(text: str) -> bool:
    words = words_in(text)
    has_colour = any(alike(e, LOOKS.colours) and not alike(e, LOOKS.styles) for e in words)
    return has_colour or bool(WORDS.drawn.search(" ".join(words)))


def speaks_of_a_picture(text: str) -> bool:
    return describes_a_chart(text) or bool(stems_in(text) & WORDS.chart)


def looks_in(words: Sequence[str]) -> list[Look]:
    """Finds the looks of each phrase. A word such as "the" starts a new one."""
    phrases = groupby(words, WORDS.articles.__contains__)
    return [look for _, phrase in phrases for look in _looks_of(phrase)]


def _looks_of(phrase: Iterable[str]) -> list[Look]:
    """An adjective goes with the next shape or, as in "why are some dots dark", with the last."""
    looks, adjectives = list[Look](), list[str]()
    for word in phrase:
        if alike(word, [*LOOKS.colours, *LOOKS.styles]):
            adjectives.append(word)
        elif alike(word, SHAPES):
            looks.append(Look(tuple(adjectives), word))
            adjectives = []
    if (
        adjectives
        and looks
        and not looks[-1].adjectives
        and stem(looks[-1].shape) not in WORDS.chart
    ):
        looks[-1] = looks[-1]._replace(adjectives=tuple(adjectives))
    elif adjectives:
        looks.append(Look(tuple(adjectives)))
    return looks


def by_colour(look: Look) -> list[Look]:
    """Takes "green and pink boxes" apart, so that neither colour stands in for the other."""
    tints = [e for e in look.adjectives if alike(e, LOOKS.colours) and not alike(e, LOOKS.styles)]
    others = [each for each in look.adjectives if each not in tints]
    return [Look((*others, tint), look.shape) for tint in tints] or [look]


def places_in(words: Sequence[str]) -> set[str]:
    return {place for place, said in WORDS.places.items() if said.intersection(words)}


def _has(mark: Mark, wanted: Look, colours: Sequence[frozenset[str]]) -> bool:
    look = words_in(rewritten(re.sub("“.*?”", "", mark.look).casefold()))  # without an axis's label
    described = [*look, *words_in(mark.meaning)]
    tints = [each for each in wanted.adjectives if alike(each, LOOKS.colours)]
    styles = [each for each in wanted.adjectives if each not in tints]
    for drawn in looks_in(look) or [Look(())]:
        shown = drawn.adjectives or words_in(" ".join(mark.colours))
        if (
            (not wanted.shape or fits(wanted.shape, [drawn.shape], SHAPES))
            and (
                not tints
                or any(fits(e, shown, colours) or fits(e, described, LOOKS.styles) for e in tints)
            )
            and (not styles or any(fits(each, described, LOOKS.styles) for each in styles))
        ):
            return True
    return False


def marks_like(wanted: Look, key: Sequence[Mark]) -> tuple[list[int], bool]:
    """Gives the marks that fit and True, or else those that come nearest and False."""
    tints = tuple(each for each in wanted.adjectives if alike(each, LOOKS.colours))
    exact, near = LOOKS.colours, [*LOOKS.colours, *LOOKS.near_colours]
    tries = [(wanted, exact), (wanted._replace(adjectives=tints), exact), (wanted, near)]
    if wanted.adjectives and wanted.shape:
        tries += [(Look(wanted.adjectives), exact), (Look((), wanted.shape), exact)]
    for number, (look, colours) in enumerate(tries):
        if any(look) and (found := [n for n, e in enumerate(key) if _has(e, look, colours)]):
            if tints and not any(_has(key[row], Look(tints), exact) for row in found):
                found += [n for n, each in enumerate(key) if _has(each, Look(tints), exact)]
            return found, number == 0
    return [], False


def marks_at(places: set[str], rows: Iterable[int], key: Sequence[Mark]) -> list[int]:
    """Keeps those in that place or, failing any, those that aren't on the other side."""
    sides = {row: set(key[row].place.split()) for row in rows}
    others = {OPPOSITE[each] for each in places} - places
    return [row for row in sides if places & sides[row] and not others & sides[row]] or [
        row for row in sides if not others & sides[row]
    ]
