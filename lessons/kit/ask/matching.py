"""Picks the answer to a question, or the nearest few. docs/measurements.md has the measurements."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from engine.arrays import Array
from lessons.kit.ask import model
from lessons.kit.ask.english import ENGLISH, stems_in, words_in
from lessons.kit.ask.entries import GENERAL, SCREEN, Course, Entry
from lessons.kit.ask.looks import describes_a_chart, looks_in, speaks_of_a_picture
from lessons.kit.ask.meaning import likeness
from lessons.kit.ask.screen import Fit, Question
from lessons.kit.ask.seen import Seen, words_on
from lessons.kit.ask.spelling import respelled
from lessons.kit.ask.wording import is_opposite, vocabulary_of, words_of
from lessons.kit.explained import Screen
from lessons.kit.lab import Host

RELATED = 4
RANKED = 20
NEARLY = 0.66  # the share of their words that a question and a phrasing have in common
CLEARLY = 0.12  # so far above `close`, with twice that lead, it might as well be a phrasing
Answer = Entry | Seen


class Tuning(NamedTuple):
    """The weights and thresholds of a match, whose score runs from 0 to about 1.

    They were chosen on the questions in scripts/ask_questions.
    """

    here: float  # added for this channel's entries, and half of it for the general ones
    term: float  # taken off a glossary's, which says less than a written answer
    lead: float  # how many times its lead over the next written answer is added, to be sure
    sure: float
    margin: float  # the least lead of a sure answer, unless the question is nearly its phrasing
    close: float  # the least score of a sure answer, however far it leads
    near: float  # to be offered


BY_MEANING = Tuning(here=0.05, term=0.05, lead=2, sure=0.85, margin=0.04, close=0.67, near=0.42)
BY_WORDS = Tuning(here=0.1, term=0.1, lead=1, sure=1.22, margin=0.06, close=0.65, near=0.35)


class Found(NamedTuple):
    best: Answer | None  # only a sure one
    related: list[Answer]
    score: float  # of the nearest entry


def find(question: str, course: Course, screens: Sequence[Screen], host: Host | None) -> Found:
    """Looks at the screens, the newest first, and the course. Without a host it compares words."""
    vocabulary, tuning = vocabulary_of(course), BY_MEANING if host else BY_WORDS
    tokenizer = model.tokenizer_of(model.copy_path(host)) if host else None
    text = respelled(
        question,
        vocabulary.spellings,
        vocabulary.stems | stems_in(words_on(screens)),
        lambda word: tokenizer is not None and tokenizer.token_to_id(word) is not None,
    )
    asked = Question(text, vocabulary.long_terms, screens)
    readings, scores = asked.readings(), _scores(text, course, host, tuning)
    ranked = [(vocabulary.entries[n], float(scores[n])) for n in np.argsort(-scores)[:RANKED]]
    own = (GENERAL, course.here and course.here.name)
    is_on_screen = asked.is_pointing or any(each.fit for each in readings)
    if is_on_screen or ENGLISH.screen.vague.search(text):
        ranked = [e for e in ranked if e[0].lesson in own or not _is_about_a_chart(e[0])]
    # Where an entry is very near, a mere word in common with the screen counts for less.
    is_topic = not asked.is_pointing and any(score >= tuning.close for _, score in ranked)

    stored, is_for_this = _sure_entry(text, ranked, course, tuning)
    best = _as_answer(stored) if stored else None
    is_written = isinstance(best, Entry) and (is_for_this or not asked.numbers)
    first: list[Answer] = []
    if readings and readings[0].fit and not vocabulary.defined(text):
        reading = readings[0]
        if reading.fit >= (Fit.PLAIN if is_written or (is_topic and not best) else Fit.LIKELY):
            first = [reading.seen]
            # A mark's meaning seldom says why, and an answer that was written for this does.
            only_names = reading.seen.kind == "mark" and ENGLISH.screen.why.search(text)
            if not (is_written and is_for_this and (only_names or not reading.is_whole)):
                best = reading.seen if reading.is_whole else None
        elif not (is_topic or is_for_this):
            best = None  # both have a claim

    near = tuning.close - 0.1 if best else tuning.near
    if isinstance(best, Seen) or Seen("absent") in first:
        ranked = [each for each in ranked if each[0].lesson in (*own, SCREEN)]
    ranked = [e for e in ranked if e[1] >= near and not _is_shadowed(e[0], course)]
    ranked.sort(key=lambda each: is_opposite(text, each[0]))
    if is_on_screen or any(each.lesson == SCREEN for each, _ in ranked):
        ranked = [e for e in ranked if e[0].lesson in own or not speaks_of_a_picture(e[0].answer)]
    entries = [_as_answer(each) for each, _ in ranked if _has_answer(each)]
    last_resort = None if best else asked.last_resort()
    seen = [each.seen for each in readings if each.fit or not best]
    seen = seen[: 1 if last_resort and not is_on_screen else 2]
    answers = [*first, *entries[: 2 * is_topic], *seen, *entries[2 * is_topic :]]
    if last_resort:
        answers.insert(RELATED - 1, last_resort)
    if screens and not best:
        answers += [Seen("step"), Seen("key")] if asked.key else [Seen("step")]
    related = _distinct(answers, best, RELATED if is_on_screen else RELATED // 2)
    return Found(best, related[:RELATED], float(scores.max()))


def _distinct(answers: list[Answer], best: Answer | None, most_seen: int) -> list[Answer]:
    """Drops repeats, and those of the screen's answers that come after `most_seen` others."""
    kept: dict[str, Answer] = {}
    for each in answers:
        is_full = sum(isinstance(other, Seen) for other in kept.values()) >= most_seen
        is_key = isinstance(each, Seen) and each.kind == "absent" and not each.rows
        answer = Seen("key") if is_key else each
        if not (best and best.key == answer.key) and not (is_full and isinstance(each, Seen)):
            kept.setdefault(answer.key, answer)
    return list(kept.values())


def _is_shadowed(entry: Entry, course: Course) -> bool:
    """Tells whether another lesson's term is part of one of this lesson's, as in "causal mask"."""
    if not (entry.aliases and course.here) or entry.lesson in (course.here.name, GENERAL):
        return False
    return any(f" {entry.name} " in f" {term} " for term in course.here.script.glossary)


def _scores(text: str, course: Course, host: Host | None, tuning: Tuning) -> Array:
    vocabulary = vocabulary_of(course)
    words, entries = vocabulary.overlap(text), vocabulary.entries
    if host:
        meaning = likeness(text, entries, course, host)
        scores = 0.4 * (meaning.nearest + meaning.overall) + 0.2 * words.covered
    else:
        scores = 0.3 * (words.phrasing + words.asked) + 0.4 * words.covered
    closeness = {GENERAL: 0.5, SCREEN: 0.5} | ({course.here.name: 1.0} if course.here else {})
    return scores + [
        tuning.here * closeness.get(each.lesson, 0) - tuning.term * bool(each.aliases)
        for each in entries
    ]


def _sure_entry(
    text: str, ranked: list[tuple[Entry, float]], course: Course, tuning: Tuning
) -> tuple[Entry | None, bool]:
    """Gives the sure entry, if any, and whether it was written for just this question."""
    vocabulary, here = vocabulary_of(course), course.here and course.here.name
    term = vocabulary.defined(text)
    written = [each for each in ranked if not (each[0].aliases or is_opposite(text, each[0]))]
    if len(written) < 2:
        return term, False
    stems = stems_in(text)
    # Where two lessons are asked the same, as about "weights", this one's sense is meant.
    written.sort(key=lambda e: not (e[0].lesson == here and stems in words_of(e[0]).phrasings))
    (first, score), (next_best, _) = written[:2]
    lead = score - max(other for each, other in ranked if not each.aliases and each != first)
    phrasings = words_of(first).phrasings
    is_phrasing = stems in phrasings and stems not in words_of(next_best).phrasings
    if term:  # a written answer says more, unless the term means something else in this lesson
        is_better = first.answer and is_phrasing and (first.lesson == here or term.lesson != here)
        return first if is_better else term, False
    is_for_this = any(len(stems & e) >= NEARLY * len(stems | e) for e in phrasings)
    is_for_this = is_for_this or (score >= tuning.close + CLEARLY and lead >= 2 * CLEARLY)
    is_clear = lead >= tuning.margin and not ENGLISH.screen.seen.search(text.casefold())
    is_high = score >= tuning.close and score + tuning.lead * lead >= tuning.sure
    is_sure = (is_high and (is_for_this or is_clear)) or (is_phrasing and len(stems) > 2)
    # "What is the orange line" asks for less than "why does the orange line rise" answers.
    is_sure = is_sure and not (_only_points(text) and first.answer)
    is_sure = is_sure and ENGLISH.quantities.intersection(*phrasings) <= stems
    # A bare number means whatever it stands for in this lesson.
    is_sure = is_sure and (first.lesson == here or not all(map(str.isdigit, stems)))
    is_sure = is_sure and not ENGLISH.screen.own_fact.search(text.casefold())
    is_sure = is_sure or words_in(text) in map(words_in, first.asked)
    if is_sure and _has_answer(first) and not vocabulary.unmentioned(text, words_of(first)):
        return first, is_for_this
    return None, False


def _only_points(text: str) -> bool:
    looks = looks_in(words_in(text))
    named = stems_in(" ".join(word for e in looks for word in (*e.adjectives, e.shape)))
    return any(each.adjectives for each in looks) and stems_in(text) <= named


def _is_about_a_chart(entry: Entry) -> bool:
    is_asked_so = entry.answer and sum(map(describes_a_chart, entry.asked)) > 1
    return bool(is_asked_so) or describes_a_chart(entry.answer)


def _has_answer(entry: Entry) -> bool:
    return bool(entry.answer) or entry.lesson == SCREEN


def _as_answer(entry: Entry) -> Answer:
    return Seen(entry.name) if entry.lesson == SCREEN else entry
