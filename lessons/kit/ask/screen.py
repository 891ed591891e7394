"""Reads a question as one about the learner's screen: a mark, a number, a change or the step."""

import re
from collections.abc import Iterator, Sequence
from enum import IntEnum
from typing import NamedTuple

from lessons.kit.ask.english import ENGLISH, stem, stems_in, words_in
from lessons.kit.ask.looks import (
    LOOKS,
    alike,
    by_colour,
    fits,
    looks_in,
    marks_at,
    marks_like,
    places_in,
    rewritten,
)
from lessons.kit.ask.numbers import NUMBER, is_in, numbers_in
from lessons.kit.ask.seen import Seen, earlier_like, figures_of, key_of, words_on
from lessons.kit.explained import Screen

WORDS = ENGLISH.screen
FEW, MOST_FIGURES = 4, 6  # marks that share a word, and figures, in one answer
SYMBOL = re.compile(r"[^\w\s.,;:!?'\"“”()/%=+−-]|[σ∑]")


class Fit(IntEnum):
    """How surely a question means something on the screen."""

    POSSIBLE = 0  # enough for a button
    LIKELY = 1  # the answer, unless the course has a sure one
    PLAIN = 2


class Reading(NamedTuple):
    seen: Seen
    fit: Fit
    is_whole: bool = True  # it accounts for the whole question, as a sure answer must


STEP = Reading(Seen("step"), Fit.PLAIN)


class Question:
    """A respelled question, taken apart, with the screens that it may be about."""

    def __init__(self, text: str, terms: Sequence[str], screens: Sequence[Screen]) -> None:
        self.screens, self.key, self.figures = screens, key_of(screens), figures_of(screens)
        self.text = masked = rewritten(text.replace("'", ""))
        for term in terms:  # a saddle point is no point
            masked = masked.replace(term, re.sub(r"\W", "", term))
        words = words_in(masked)
        self.looks, self.places = looks_in(words), places_in(words)
        self.numbers, self.symbols = numbers_in(text), SYMBOL.findall(self.text)
        self._distinct = [each for each in self.numbers if each.is_distinct]
        self.stems = stems_in(NUMBER.sub(" ", self.text))
        self.topic = self.stems - WORDS.chart - WORDS.asking
        pointing = [word for look in self.looks for word in (*look.adjectives, look.shape)]
        pointing += [word for place in self.places for word in WORDS.places[place]]
        self.rest = self.topic - {*map(stem, pointing)}
        self.is_pointing = bool(WORDS.pointing.search(masked))
        self.is_supposing = bool(WORDS.supposing.search(text.replace("'", "")))

    def readings(self) -> list[Reading]:
        """Lists the ways in which it may be about the screens, the likeliest first."""
        found = [*self._change(), *self._by_value(), *self._by_look(), *self._by_name()]
        is_shown = self.is_pointing or self.numbers
        if self.is_supposing or (WORDS.general.search(self.text) and not is_shown):
            found = [each._replace(fit=Fit.POSSIBLE) for each in found]
        if self._is_lost:
            found.insert(any(each.seen.kind == "change" for each in found), STEP)
        return sorted(found, key=lambda each: -each.fit)

    def last_resort(self) -> Seen | None:
        """Gives the whole key or the step, for a question that looks to be about what they see."""
        names = self.rest - ENGLISH.everyday - stems_in(words_on(self.screens))
        if not self.screens or self.is_supposing or (len(names) > 1 and not self.is_pointing):
            return None
        is_shown = self.is_pointing or self.looks or self.numbers or WORDS.vague.search(self.text)
        if self.key and is_shown:
            return Seen("key")
        return None if names else Seen("step")

    def _reading(self, seen: Seen, fit: Fit, known: str, *, spare: int = 0) -> Iterator[Reading]:
        """Lowers the fit if the question has more than the `known` words and `spare` names."""
        rest = self.rest - stems_in(known)
        names = rest - ENGLISH.everyday
        if rest:
            is_near = len(names) <= spare or names <= stems_in(words_on(self.screens))
            is_short = len(rest - WORDS.remarks if self._is_anchored(seen) else rest) <= 3
            fit = min(fit, Fit.LIKELY if is_near and is_short else Fit.POSSIBLE)
        if fit or len(names) < 2 or self.is_pointing or self._distinct:
            says_more = bool(seen.says_more or rest or WORDS.why.search(self.text))
            seen = seen._replace(says_more=says_more)
            yield Reading(seen, fit, self._is_covered(seen, rest))

    def _is_covered(self, seen: Seen, rest: frozenset[str]) -> bool:
        """Whether the answer's text has the `rest` of the words, and is of the kind asked for."""
        if seen.kind == "absent" or WORDS.unseen.search(self.text):
            return False
        if seen.kind == "key" and WORDS.why.search(self.text):
            return not rest and bool(WORDS.variety.search(self.text))
        told = [each.origin.simply for each in self.screens[:1]]
        quantities = self.topic & stems_in(". ".join(e.name for age, e in self.figures if not age))
        if seen.kind == "mark":
            meanings = [f"{self.key[row].look}. {self.key[row].meaning}" for row in seen.rows]
            is_other = not quantities & rest <= stems_in(" ".join(meanings))
            if is_other or WORDS.judging.search(self.text) or self._leaves_out(meanings):
                return False
        if seen.kind == "number":
            names = stems_in(". ".join(self.figures[row][1].name for row in seen.rows))
            is_elsewhere = WORDS.which_run.search(self.text) or WORDS.within_a_run.search(self.text)
            if is_elsewhere or not quantities <= names:
                return False
            told += [self.figures[row][1].how for row in seen.rows]
            told += [self.key[row].meaning for row in seen.marks]
        left = rest - WORDS.remarks - stems_in(" ".join(told))
        if left - ENGLISH.everyday - stems_in(words_on(self.screens)):  # an unmentioned name
            return False
        return len(left) <= (max(1, len(self.stems) // 3) if self._is_anchored(seen) else 0)

    def _is_anchored(self, seen: Seen) -> bool:
        """Whether a quoted number or a described look ties the question to this answer."""
        if seen.kind == "mark":
            return any(e.adjectives and marks_like(e, self.key)[1] for e in self.looks)
        return seen.kind in ("number", "change") and bool(self.numbers)

    def _marks(self, rows: Sequence[int], fit: Fit, spare: int = 0) -> Iterator[Reading]:
        known = " ".join(f"{self.key[row].look} {self.key[row].meaning}" for row in rows)
        return self._reading(Seen("mark", tuple(sorted({*rows}))), fit, known, spare=spare)

    def _numbers(self, rows: Sequence[int], fit: Fit, spare: int = 0) -> Iterator[Reading]:
        rows = list(dict.fromkeys(rows))
        if len(rows) > MOST_FIGURES:
            rows, fit = rows[:MOST_FIGURES], Fit.POSSIBLE
        known = " ".join(self.figures[row][1].name for row in rows)
        if len(self._distinct) > 1:  # it may take two different figures for one that moved
            known = " ".join([known, *WORDS.moving])
        seen = Seen("number", tuple(rows), marks=self._named_marks)
        told = [f"{e.shown} {e.how}" for e in (self.figures[row][1] for row in rows)]
        told += [self.key[row].meaning for row in seen.marks]
        if self._leaves_out(told):
            origin = self.screens[0].origin
            seen = seen._replace(says_more=True)
            if self._leaves_out([*told, origin.simply, *origin.lines]):
                fit = Fit.POSSIBLE
        return self._reading(seen, fit, known, spare=spare)

    def _leaves_out(self, told: Sequence[str]) -> bool:
        """Whether the question quotes a number that none of these texts has."""
        return not all(any(is_in(n, e, roughly=True) for e in told) for n in self._distinct)

    @property
    def _named_marks(self) -> tuple[int, ...]:
        """The marks that the question names, unless its words fit too many to tell."""
        drawn = [e for e in self.looks if alike(e.shape, LOOKS.shapes) or e.adjectives]
        found = (marks_like(each, self.key) for each in drawn)
        rows = sorted({row for marks, is_exact in found if is_exact for row in marks})
        return tuple(rows) if len(rows) <= FEW else ()

    @property
    def _is_lost(self) -> bool:
        words = {*words_in(self.text)}
        is_bare = not (self.stems or self.numbers) and WORDS.puzzled.search(self.text)
        others = stems_in(" ".join(words - WORDS.lost - WORDS.around_lost))
        return bool(is_bare or words & WORDS.lost) and not others and not self.symbols

    @property
    def _quotes_unmoved(self) -> bool:
        """Whether it has a figure that an account of the change would leave out."""
        now, age = self.screens[0], earlier_like(self.screens)
        old = {each.name: each.shown for each in self.screens[age].figures} if age else {}
        moved = [e for e in now.figures if old.get(e.name, e.shown) != e.shown]
        told = [f"{e.shown} {old.get(e.name, '')}" for e in (*now.figures[:1], *moved)]
        shown = " ".join(each.shown for _, each in self.figures)
        return any(
            is_in(typed, shown, roughly=True) and not is_in(typed, " ".join(told), roughly=True)
            for typed in self._distinct
        )

    def _change(self) -> Iterator[Reading]:
        if self.screens and any(each.search(self.text) for each in WORDS.changed):
            origin = self.screens[0].origin
            known = [*WORDS.moving, *origin.lines, *(label for label, _ in origin.settings)]
            known += [each.name for age, each in self.figures if not age]
            fit = Fit.PLAIN if earlier_like(self.screens) else Fit.LIKELY
            rows = self._named_marks
            if rows and fit < Fit.PLAIN:  # with nothing to compare, there is only the mark
                return
            told = [each.shown for _, each in self.figures]
            told += [value for each in self.screens for _, value in each.origin.settings]
            is_left_out = self._leaves_out([*told, origin.simply, *origin.lines])
            if self._quotes_unmoved or is_left_out or WORDS.within_a_run.search(self.text):
                fit = Fit.POSSIBLE
            known += [self.key[row].meaning for row in rows]
            yield from self._reading(Seen("change", rows), fit, " ".join(known))
        elif earlier_like(self.screens) and WORDS.lately.search(self.text):
            yield Reading(Seen("change"), Fit.POSSIBLE)

    def _by_value(self) -> Iterator[Reading]:
        """Tries what is shown, then that rounded, then what went into it or is in the key."""
        numbers, is_distinct = self._distinct or self.numbers, self._distinct or "%" in self.text
        shown, within = list[int](), list[int]()
        for typed in numbers:
            ranks = {
                row: (age, -len(self.topic & stems_in(each.name)), not is_in(typed, each.shown))
                for row, (age, each) in enumerate(self.figures)
                if is_in(typed, each.shown, roughly=True)
                and (is_distinct or not age or self.topic & stems_in(each.name))
            }
            shown += [row for row, rank in ranks.items() if rank == min(ranks.values())]
            within += [
                n for n, (age, e) in enumerate(self.figures) if not age and is_in(typed, e.how)
            ]
        marks = [n for n, e in enumerate(self.key) if any(is_in(t, e.meaning) for t in numbers)]
        doubtful = Fit.LIKELY if is_distinct or self.rest <= WORDS.remarks else Fit.POSSIBLE
        named = stems_in(" ".join(self.figures[row][1].name for row in shown))
        is_old = all(self.figures[row][0] for row in shown) and not self.topic & named
        if shown and is_old and within:
            yield from self._numbers(within, doubtful)
        elif shown and is_old and self.screens[0].charts:  # which may have the same number
            yield from self._numbers(shown, Fit.POSSIBLE)
        elif shown:
            fit = Fit.PLAIN if is_distinct or self.rest - WORDS.remarks <= named else Fit.POSSIBLE
            told = [f"{e.shown} {e.how}" for e in (self.figures[row][1] for row in shown)]
            yield from self._numbers([*shown, *within] if self._leaves_out(told) else shown, fit)
        elif marks:
            yield from self._marks(marks, doubtful)
        elif within:
            yield from self._numbers(within, doubtful)
        elif is_distinct and self.figures and not self.rest:
            yield from self._numbers(self._newest, Fit.POSSIBLE)

    @property
    def _newest(self) -> list[int]:
        return [row for row, (age, _) in enumerate(self.figures) if not age]

    def _by_look(self) -> Iterator[Reading]:
        key, fit = self.key, Fit.PLAIN if self.is_pointing else Fit.POSSIBLE
        looks = [e for e in self.looks if e.adjectives or stem(e.shape) not in WORDS.chart]
        described = [each for each in looks if each.adjectives]
        drawn = described or [each for each in looks if alike(each.shape, LOOKS.shapes)]
        is_tinted = any(alike(e, LOOKS.colours) for look in looks for e in look.adjectives)
        if is_tinted or ((described or self.places) and not self.rest):
            fit = Fit.PLAIN
        elif drawn and not self.rest:  # a bare shape may be a verb: "why square it"
            fit = max(fit, Fit.LIKELY)
        elif not drawn and self.rest:
            fit = min(fit, Fit(bool(WORDS.which.match(self.text))))
        if self._distinct:  # it is that number which is asked about
            fit = min(fit, Fit(is_tinted))
        found = [marks_like(each, key) for look in described or looks for each in by_colour(look)]
        rows = [row for marks, is_exact in found if is_exact for row in marks]
        if self.places and (rows or not drawn):
            rows = marks_at(self.places, rows or range(len(key)), key)
        if rows and described:  # any phrase may be what is asked about, and the others landmarks
            bare = [e for e in looks if not e.adjectives and alike(e.shape, LOOKS.shapes)]
            for marks, _ in [*found, *(marks_like(each, key) for each in bare)]:
                rows += [] if {*marks} & {*rows} else marks
        if key and WORDS.variety.search(self.text) and not described:
            yield from self._reading(Seen("key"), fit, words_on(self.screens))
        elif signs := [n for n, e in enumerate(key) if {*self.symbols} & {*e.meaning.casefold()}]:
            yield from self._marks(signs, Fit.PLAIN)
        elif rows:
            yield from self._marks(rows, fit, spare=2 * (is_tinted and self.is_pointing))
        elif drawn:
            nearest = sorted({row for marks, _ in found for row in marks})
            fit = Fit.POSSIBLE if self.rest - stems_in(words_on(self.screens)) else fit
            yield from self._reading(Seen("absent", tuple(nearest)), fit, words_on(self.screens))
        if any(fits(each.shape, ["number"], LOOKS.vague_shapes) for each in looks) and self._newest:
            yield from self._numbers(self._newest, min(fit, Fit(not self.rest)))
        if key and (self.stems & WORDS.chart or drawn):
            fit = Fit.PLAIN if self.is_pointing and not self.topic else Fit.POSSIBLE
            yield from self._reading(Seen("key"), fit, "")

    def _by_name(self) -> Iterator[Reading]:
        """Finds the figures and the marks that have the question's words."""
        names = {row: stems_in(self.figures[row][1].name) for row in self._newest}
        whole = [row for row, name in names.items() if name and name <= self.stems]
        if rows := whole or [row for row, name in names.items() if name & self.topic]:
            most = max(len(names[row] & self.stems) for row in rows)
            rows = [row for row in rows if len(names[row] & self.stems) == most]
            # "Training accuracy" is neither the training loss nor the validation accuracy.
            is_all = self.topic <= frozenset().union(*(names[row] for row in whole or rows[:1]))
            # Whoever asks for "y" doesn't ask for "the gradient of y".
            parts = (self.figures[row][1].name.partition(" of ") for row in rows)
            is_part = all(of and not stems_in(what) & self.stems for what, of, _ in parts)
            if is_part or 2 * most < min(len(names[row]) for row in rows):
                fit = Fit.POSSIBLE
            elif WORDS.own.search(self.text):
                fit = Fit.PLAIN if is_all else Fit(self.topic - ENGLISH.everyday <= names[rows[0]])
            else:
                fit = Fit.PLAIN if is_all and whole and most > 1 else Fit(is_all)
            yield from self._numbers(rows, fit)
        wanted = self.rest - ENGLISH.everyday or self.rest
        rows = [n for n, e in enumerate(self.key) if wanted <= stems_in(f"{e.look} {e.meaning}")]
        if wanted and rows:
            is_label = WORDS.which.match(self.text) and (self.is_pointing or self.stems == wanted)
            yield from self._marks(rows, Fit(bool(is_label) and len(rows) <= FEW))
        labels = {each for each in wanted if re.search(r"\d", each)}  # such as n1
        if rows := [n for n, each in enumerate(self.key) if labels & stems_in(each.meaning)]:
            yield from self._marks(rows, Fit.POSSIBLE)
