"""Compares a question with each entry by the words that they share. It needs no download."""

import math
import re
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from engine.arrays import Array
from lessons.kit.ask.english import ENGLISH, SOURCE, stem, stems_in, words_in
from lessons.kit.ask.entries import Course, Entry
from lessons.kit.ask.numbers import is_in, numbers_in

COLOURS = {stem(word) for group in ENGLISH.screen.looks.colours for word in group}
PLAIN = ENGLISH.fillers | ENGLISH.everyday | COLOURS | {"left"}
COMMON = 0.06  # the share of all entries that have a word such as "network", which names no topic
RARE = 4  # entries
PROPER = re.compile(r"(?<=[a-z,] )\**([A-Z]\w+)")


def pairs_in(text: str) -> list[tuple[str, str]]:
    """Lists the words that stand side by side, with no punctuation between them."""
    return [each for part in re.split(r"[,.;:?!()]", text) for each in pairwise(words_in(part))]


def _asked_for(question: str) -> list[tuple[str, ...]]:
    """Gives the X of "what is X", as stems."""
    text = " ".join(words_in(question))
    named = (found[1] for each in ENGLISH.defining if (found := each.fullmatch(text)))
    return [tuple(map(stem, each.split())) for each in named]


def _comparisons(text: str) -> set[tuple[int, str, bool]]:
    """Reads "A is higher than B" as A at one end of a scale, and B at the other."""
    before, _, after = text.casefold().partition(" than ")
    first, second, words = stems_in(before), stems_in(after), {*words_in(before)}
    return {
        (scale, each, bool(top & words) == (each in first))
        for scale, (top, bottom) in enumerate(ENGLISH.scales)
        if after and bool(top & words) != bool(bottom & words)
        for each in first ^ second
    }


def is_opposite(question: str, entry: Entry) -> bool:
    """Tells whether the question takes a side, or supposes a number, that no phrasing does."""
    text, phrasings = question.casefold(), ". ".join(entry.asked).casefold()
    if any(side.search(text) and not side.search(phrasings) for side in ENGLISH.sides):
        return True
    if ENGLISH.what_if.search(text) and not all(is_in(e, phrasings) for e in numbers_in(text)):
        return True
    asked = set[tuple[int, str, bool]]().union(*map(_comparisons, entry.asked))
    return any(
        (scale, subject, not end) in asked and (scale, subject, end) not in asked
        for scale, subject, end in _comparisons(text)
    )


class Words(NamedTuple):
    phrasings: list[frozenset[str]]
    asked: frozenset[str]
    anywhere: frozenset[str]
    shown: frozenset[str]  # in its title and its answer
    pairs: frozenset[tuple[str, str]]


@lru_cache(maxsize=2048)
def words_of(entry: Entry) -> Words:
    """Gives an entry's words as stems."""
    text, phrasings = ". ".join([*entry.asked, entry.answer]), [*map(stems_in, entry.asked)]
    pairs = frozenset((stem(first), stem(second)) for first, second in pairs_in(text))
    shown = stems_in(f"{entry.title}. {entry.answer}" if entry.answer else text)
    return Words(phrasings, frozenset().union(*phrasings), stems_in(text), shown, pairs)


class Overlap(NamedTuple):
    """How well each entry's words match a question's, from 0 to 1. Rare words count more."""

    phrasing: Array  # the cosine between the question and the entry's nearest phrasing
    asked: Array  # the share of the question that is in any of its phrasings
    covered: Array  # and the share that is anywhere in it


class Vocabulary:
    """The words of all the entries that a channel draws on."""

    def __init__(self, entries: list[Entry]) -> None:
        self.entries, self.words = entries, [*map(words_of, entries)]
        self.uses = Counter(each for words in self.words for each in words.anywhere)
        self.stems = {*self.uses, *map(stem, words_in(SOURCE))}
        answers = [words_of(each) for each in entries if each.answer]
        pairs = Counter(pair for each in answers for pair in each.pairs)
        self.pairs = {pair for pair, count in pairs.items() if count > 1}
        self.terms = {
            tuple(map(stem, words_in(alias))): entry
            for entry in reversed(entries)
            for alias in entry.aliases
        }
        # Each is a word such as "normalization", of which the word before it names a kind.
        self._kinds = {term[-1] for term in self.terms if len(term) > 1}
        aliases = (alias.casefold() for each in entries for alias in each.aliases)
        self.long_terms = [each for each in aliases if len(words_in(each)) > 1]
        texts = [text for each in entries for text in (*each.asked, each.answer)]
        self._proper = stems_in(" ".join(PROPER.findall(". ".join(texts))))
        spelled = Counter(word for text in (*texts, SOURCE) for word in words_in(text))
        self.spellings = {word: word for word, _ in spelled.most_common()}
        for term in self.long_terms:
            self.spellings.setdefault("".join(words_in(term)), term)
        self._sizes = [[self._weight(each) for each in words.phrasings] for words in self.words]

    def _weight(self, stems: Iterable[str]) -> float:
        return math.fsum(
            math.log((len(self.words) + 1) / (self.uses[each] + 0.5))
            * (0.5 if each in ENGLISH.everyday else 1)
            for each in stems
        )

    def overlap(self, question: str) -> Overlap:
        wanted = stems_in(question)
        whole, weight = self._weight(wanted) or 1.0, lru_cache(self._weight)
        cosines = [
            max(
                weight(stems & wanted) / math.sqrt(whole * size) if size else 0
                for stems, size in zip(words.phrasings, sizes, strict=True)
            )
            for words, sizes in zip(self.words, self._sizes, strict=True)
        ]
        return Overlap(
            np.array(cosines),
            np.array([weight(each.asked & wanted) / whole for each in self.words]),
            np.array([weight(each.anywhere & wanted) / whole for each in self.words]),
        )

    def defined(self, question: str) -> Entry | None:
        """Finds the glossary's entry, if all that the question asks is what its term means."""
        return next(filter(None, map(self.terms.get, _asked_for(question))), None)

    def _is_name(self, word: str) -> bool:
        if word in self._proper or (word,) in self.terms:
            return self.uses[word] < COMMON * len(self.words)
        return self.uses[word] < RARE

    def unmentioned(self, question: str, words: Words) -> list[str]:
        """Lists the things that the question names, and that these words leave out.

        A name is a term or a proper noun, or a word that neither everyday English nor the course
        has much use for. So are two words side by side that the course seldom puts together, or
        that are all that is asked about, unless one phrasing has them both.
        """
        meant = {each for each in stems_in(question) - PLAIN if not each.isdigit()}
        missing = [each for each in meant - words.anywhere if self._is_name(each)]
        short = [e for e in _asked_for(question) if len(e) <= 3 and ENGLISH.fillers.isdisjoint(e)]
        subject = {pair for each in short for pair in pairwise(each)}
        to_define = meant & {word for each in short for word in each}
        missing += [each for each in to_define - words.shown if self._is_name(each)]
        for first, second in pairs_in(question):
            pair = stem(first), stem(second)
            is_compound = {*pair} <= meant and not ENGLISH.ends_a_term.search(first)
            is_name = (
                pair in self.terms or pair in subject or (is_compound and pair not in self.pairs)
            )
            is_phrased = pair[1] not in self._kinds and any({*pair} <= e for e in words.phrasings)
            if is_name and pair not in words.pairs and not is_phrased:
                missing.append(" ".join(pair))
        return missing


@lru_cache(maxsize=4)
def vocabulary_of(course: Course) -> Vocabulary:
    return Vocabulary(course.entries)
