"""Compares a question with each entry by the words that they share. It needs no download."""

import math
import re
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import OSA
from rapidfuzz.process import extract
from snowballstemmer.english_stemmer import EnglishStemmer

from engine.arrays import Array
from lessons.kit.ask.entries import Entry

WORD = re.compile(r"[^\W_]+(?:'[a-z]+)?")
FILLERS = """
a about actually again also am an and any are as at be been being but by can could did do does
even ever exactly explain for from get got had has have hello help hey hi i i'm if im in into is it
it's its just like me mean meaning means much of ok okay on or our please pls plz really should so
some someone something tell than thanks that the their them then there these they thing things this
those to u um understand us was we were what what's whats when which will with would you your
"""
SKIPPED = frozenset(FILLERS.split())


def words_in(text: str) -> list[str]:
    return WORD.findall(text.casefold().replace("’", "'"))


@lru_cache(maxsize=8192)
def _stem(word: str) -> str:
    return EnglishStemmer().stemWord(re.sub(r"(?<=...)is(?=e|ing|ation)", "iz", word))


def stems_in(text: str) -> frozenset[str]:
    return frozenset(_stem(word) for word in words_in(text) if word not in SKIPPED)


class Words(NamedTuple):
    spelled: frozenset[str]
    phrasings: list[frozenset[str]]  # these and the next are stems
    anywhere: frozenset[str]


@lru_cache(maxsize=2048)
def words_of(entry: Entry) -> Words:
    text = " ".join([*entry.asked, entry.answer])
    return Words(frozenset(words_in(text)), [*map(stems_in, entry.asked)], stems_in(text))


def nearest_spelling(word: str, known: Collection[str]) -> str | None:
    """Returns the first known word with the fewest typos. Only a long word may have two."""
    slips = 0 if len(word) < 4 else 1 if len(word) < 8 else 2
    found = extract(word, list(known), scorer=OSA.distance, score_cutoff=slips, limit=None)
    # Swapped letters are the commonest slip, and the first letter is seldom wrong.
    found.sort(key=lambda each: (each[1], sorted(each[0]) != sorted(word), each[0][0] != word[0]))
    return found[0][0] if found else None


def respelled(question: str, entries: Sequence[Entry], is_word: Callable[[str], bool]) -> str:
    """Returns the question with its typos turned into the course's words."""
    uses = Counter(word for entry in entries for word in words_of(entry).spelled)
    known = sorted(uses, key=lambda word: (-uses[word], word))
    stems = frozenset().union(*(words_of(entry).anywhere for entry in entries))

    def mended(match: re.Match[str]) -> str:
        word = match[0]
        if word in ("whats", "what's"):
            return "what is"
        if word in uses or word in SKIPPED or _stem(word) in stems or is_word(word):
            return word
        return nearest_spelling(word, known) or word

    return WORD.sub(mended, question.casefold().replace("’", "'"))


class Overlap(NamedTuple):
    """How well each entry's words match a question's, from 0 to 1. Rare words count more."""

    phrasing: Array  # the cosine between the question and the entry's nearest phrasing
    covered: Array  # the share of the question that is anywhere in the entry
    foreign: float  # the share of the question's words that no answer has


def overlap(question: str, entries: Sequence[Entry]) -> Overlap:
    words, wanted = [words_of(entry) for entry in entries], stems_in(question)
    uses = Counter(stem for each in words for stem in each.anywhere)
    rarity = {stem: math.log((len(words) + 1) / (uses[stem] + 0.5)) for stem in (*uses, *wanted)}

    def weight(stems: frozenset[str]) -> float:
        return math.fsum(rarity[stem] for stem in stems)

    whole = weight(wanted) or 1.0

    def cosine(stems: frozenset[str]) -> float:
        return (
            weight(shared) / math.sqrt(whole * weight(stems)) if (shared := stems & wanted) else 0
        )

    answers = (each for each, entry in zip(words, entries, strict=True) if entry.answer)
    foreign = wanted.difference(*(each.anywhere for each in answers))
    return Overlap(
        np.array([max(map(cosine, each.phrasings)) for each in words]),
        np.array([weight(each.anywhere & wanted) / whole for each in words]),
        len(foreign) / max(len(wanted), 1),
    )
