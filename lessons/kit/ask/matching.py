"""Picks the entry that answers a question, or none. docs/measurements.md has the measurements."""

import hashlib
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from engine.arrays import Array
from lessons.kit.ask import model
from lessons.kit.ask.entries import GENERAL, Course, Entry
from lessons.kit.ask.model import copy_path, sentence_vectors
from lessons.kit.ask.wording import overlap, respelled
from lessons.kit.copies import keep_copy, mapped
from lessons.kit.lab import Host

RELATED = 3


class Likeness(NamedTuple):
    """A cosine for each entry."""

    nearest: Array  # with its nearest phrasing
    overall: Array  # with the mean of its phrasings


def likeness(question: str, entries: Sequence[Entry], course: Course, host: Host) -> Likeness:
    vectors: dict[str, Array] = {}
    for group in course.groups:
        vectors |= _vectors_on_disk(host, group)
    own = tuple(text for entry in entries for text in entry.asked if text not in vectors)
    if own:
        vectors |= _vectors_in_memory(host.data_dir, own)
    wanted = sentence_vectors(host, [question])[0]
    rows = [np.array([vectors[text] for text in entry.asked]) for entry in entries]
    return Likeness(
        np.array([(each @ wanted).max() for each in rows]),
        np.array([each.sum(0) @ wanted / np.linalg.norm(each.sum(0)) for each in rows]),
    )


def _vectors_on_disk(host: Host, group: Sequence[Entry]) -> dict[str, Array]:
    """Returns a built-in lesson's vectors, cached on disk for each version of its phrasings."""
    texts = [text for entry in group for text in entry.asked]
    if not texts:
        return {}
    version = hashlib.sha256("\n".join(texts).encode()).hexdigest()[:16]
    path = copy_path(host).parent / "course" / f"{group[0].lesson}_{version}.npy"
    keep_copy(path, lambda scratch: sentence_vectors(host, texts))
    return dict(zip(texts, mapped(path), strict=True))


@lru_cache(maxsize=8)
def _vectors_in_memory(data_dir: Path, texts: tuple[str, ...]) -> dict[str, Array]:
    """Returns the vectors of a teacher's text. They stay off the disk, so erasing is complete."""
    return dict(zip(texts, sentence_vectors(Host(data_dir), texts), strict=True))


class Tuning(NamedTuple):
    """The weights and thresholds of a match, whose score runs from 0 to about 1.

    They were chosen on scripts/ask_questions/development.txt.
    """

    here: float  # added for this channel's entries, and half of it for the general ones
    term: float  # taken off a glossary's, which says less than a written answer
    foreign: float  # taken off all, times the share of the question's words that no answer has
    enough: float  # to answer
    near: float  # to be offered as a related question


BY_MEANING = Tuning(here=0.07, term=0.05, foreign=0.2, enough=0.53, near=0.4)
BY_WORDS = Tuning(here=0.15, term=0.1, foreign=0.4, enough=0.56, near=0.4)


class Found(NamedTuple):
    best: Entry | None
    related: list[Entry]
    score: float
    by_meaning: bool  # whether the sentence model was there


def find(question: str, course: Course, host: Host) -> Found:
    entries, by_meaning = course.entries, model.is_ready(host)
    if by_meaning:
        tokenizer = model.tokenizer_of(model.copy_path(host))
        text = respelled(question, entries, lambda word: tokenizer.token_to_id(word) is not None)
        words, meaning = overlap(text, entries), likeness(text, entries, course, host)
        tuning, scores = BY_MEANING, 0.4 * (meaning.nearest + meaning.overall) + 0.2 * words.covered
    else:
        words = overlap(respelled(question, entries, lambda word: False), entries)
        tuning, scores = BY_WORDS, 0.6 * words.phrasing + 0.4 * words.covered
    closeness = {GENERAL: 0.5} | ({course.here.name: 1.0} if course.here else {})
    scores = (
        scores
        + [tuning.here * closeness.get(each.lesson, 0) for each in entries]
        - [tuning.term if each.aliases else 0.0 for each in entries]
        - tuning.foreign * words.foreign
    )
    order = np.argsort(-scores, kind="stable")
    first, score = entries[order[0]], float(scores[order[0]])
    best = first if first.answer and score >= tuning.enough else None
    near = (entries[row] for row in order if scores[row] >= tuning.near)
    related = [each for each in near if each != best and each.answer and not each.aliases]
    return Found(best, related[:RELATED] if first.answer else [], score, by_meaning)
