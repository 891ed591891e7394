"""What holds for each exercise of the course. `make soak` deals 100 variants of each."""

import os
from contextlib import suppress
from copy import copy

import pytest

from lessons.catalog import built_in
from lessons.kit.lab import fetch_missing
from lessons.kit.reply import Refusal
from lessons.kit.script.conditions import names_in
from lessons.kit.script.perform import render, results_of
from lessons.kit.script.practice import deal, exercise_downloads, worked_solution

VARIANTS = int(os.environ.get("EXERCISE_VARIANTS", "3"))
EXERCISES = [
    (name, each) for name, lesson in built_in().lessons.items() for each in lesson.script.exercises
]


def passes(dealing, lines):
    """Whether any judged command meets the goal, when these are typed from the start."""
    variant, walker = dealing.variant, copy(dealing.start)
    for line in lines:
        with suppress(Refusal):
            variant.check(call := variant.lesson.read(line))
            results = results_of(walker.run(line))
            if variant.judges(call) and not variant.missed(results, dealing.known):
                return True
    return False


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
    dealt = [deal(lesson, exercise, f"learner {number}", host) for number in range(VARIANTS)]
    assert all(passes(each, each.solution) for each in dealt)
    for walker in (dealt[0].start, dealt[0].solved):
        render(lesson, walker.outcome)
    assert len(worked_solution(dealt[0])) < 1500

    idle = sum(passes(each, idle_lines(each)) for each in dealt)
    borrowed = sum(passes(each, dealt[at - 1].solution) for at, each in enumerate(dealt))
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
