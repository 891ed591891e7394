"""What holds for the course's exercises. `make soak` deals far more of each."""

import os

import numpy as np
import pytest

from lessons.catalog import built_in
from lessons.kit.lab import fetch_missing
from lessons.kit.script.conditions import names_in
from lessons.kit.script.perform import render
from lessons.kit.script.practice import deal, exercise_downloads, worked_solution
from tests.support.exercise_players import (
    GUESSERS,
    copies_any,
    deals_of,
    gives_up_twice,
    play,
    verdict,
)

VARIANTS = int(os.environ.get("EXERCISE_VARIANTS", "3"))
LEARNERS, DEALS = (10, 50) if VARIANTS >= 100 else (1, 20)
EXERCISES = [
    (name, each) for name, lesson in built_in().lessons.items() for each in lesson.script.exercises
]


def idle_lines(dealing):
    """Each button, and each form with what it asks for left as it is or as the task words it."""
    exercise, lesson = dealing.variant.exercise, dealing.variant.lesson
    bare = [f"/{name}" for name in exercise.allowed if not lesson.commands[name].options]
    runs = [line for line in dealing.solution[1:] if line.startswith(("/train", "/step"))]
    return [*bare, *runs]


@pytest.mark.parametrize(("name", "exercise"), EXERCISES, ids=[f"{n}/{e.id}" for n, e in EXERCISES])
def test_only_ones_own_solution_passes(name, exercise, host, ready):
    lesson = ready(built_in().lessons[name])
    fetch_missing(exercise_downloads(lesson, [exercise]), host)
    dealt = []
    for number in range(VARIANTS):
        given_up = [each.variant.fingerprint for each in dealt[-1:]]
        dealt.append(deal(lesson, exercise, f"learner {number}", host, seen=given_up))
    assert all(verdict(each, each.solution) for each in dealt)
    for walker in (dealt[0].start, dealt[0].solved):
        render(lesson, walker.outcome)
    assert len(worked_solution(dealt[0])) < 1500

    idle = sum(any(verdict(each, [line]) for line in idle_lines(each)) for each in dealt)
    borrowed = sum(bool(verdict(each, dealt[at - 1].solution)) for at, each in enumerate(dealt))
    print(f"\n{name}/{exercise.id}: of {VARIANTS}, idle {idle}, borrowed {borrowed}")
    is_choice = is_among_variants(exercise)
    if VARIANTS >= 100:
        assert idle <= 0.05 * VARIANTS
        assert borrowed <= (1 / 3 if is_choice else 0.05) * VARIANTS
    else:
        assert idle < VARIANTS and borrowed < VARIANTS


def is_among_variants(exercise):
    """Whether the solution is one of a listed few, as opposed to numbers that are drawn."""
    return set(names_in(" ".join(exercise.solution))) <= exercise.variants[0].keys()


def earned_in(lesson, exercise, host):
    """Gives each guesser's Earned, as a mean over the learners."""
    earned = []
    for learner in (f"pupil {number}/{exercise.id}" for number in range(LEARNERS)):
        deals = deals_of(lesson, exercise, learner, host, DEALS)
        assert play(gives_up_twice, deals[:3], learner).credit >= 0.8
        earned.append([play(each, deals, learner) for each in GUESSERS])
    return np.mean(earned, axis=0)


def test_copying_and_guessing_earn_little(host, ready):
    lessons = {name: ready(each) for name, each in built_in().lessons.items()}
    earned = np.array([earned_in(lessons[name], each, host) for name, each in EXERCISES])
    names = np.array([name for name, _ in EXERCISES])
    by_lesson = {str(name): earned[names == name].mean(axis=0) for name in dict.fromkeys(names)}
    rows = {f"{name}/{each.id}": row for (name, each), row in zip(EXERCISES, earned, strict=True)}
    print("\nCredit, solved at all, deals solved:", *(each.__name__ for each in GUESSERS))
    for name, row in (rows | by_lesson | {"all": earned.mean(axis=0)}).items():
        print(f"{name:33}", *("{:4.0%} {:4.0%} {:4.0%} |".format(*each) for each in row))
    assert earned[..., 0].mean(axis=0).max() <= 0.25
    assert not [name for name, row in by_lesson.items() if row[:, 0].max() > 0.5]
    # A cure is a choice among a few faults, so there only the cost of giving up stops a copier.
    copied = {name: row[GUESSERS.index(copies_any), 2] for name, row in rows.items()}
    assert not [name for name, rate in copied.items() if rate > 0.2 and not name.endswith("/cure")]


def test_each_listed_variant_can_be_dealt(host, ready):
    for name, exercise in EXERCISES:
        lesson = ready(built_in().lessons[name])
        for variant in exercise.variants:
            deal(lesson, exercise.model_copy(update={"variants": [variant]}), "learner", host)
