"""Does each step with other numbers.

`python -m tests.support.own_numbers LESSON [DRAWS] [STEP-ID...]` prints the replies, for reading.
"""

import random
import sys
from contextlib import suppress
from copy import copy
from typing import NamedTuple

from bot.settings import Settings
from bot.work.process import prepare_to_compute
from lessons.catalog import built_in
from lessons.kit.reply import Refusal
from lessons.kit.script.format import Step
from lessons.kit.script.notes import NoteWriter
from lessons.kit.script.perform import cost_of
from lessons.kit.script.walk import Walker
from tests.support.wanderer import any_line, with_own_numbers

QUICK_SECONDS = 0.3


def fork(walker, step):
    """Copies a learner, and puts the copy at the start of a step."""
    other = copy(walker)
    other.tracker = NoteWriter(
        walker.lesson, walker.tracker.progress.model_copy(deep=True), walker.state
    )
    other.tracker.progress.started = True
    other.tracker.go_to(walker.lesson.script.steps.index(step))
    return other


def along_the_path(lesson, host):
    """Yields each step, with a learner who has done those before it as written."""
    walker = Walker(lesson, host)
    for step in lesson.script.steps:
        walker.tracker.go_to(lesson.script.steps.index(step))
        walker.set_up(step)
        if step.do:
            yield step, fork(walker, step)
        list(walker.do_step(step, step.do))


class Draw(NamedTuple):
    learner: Walker
    lines: list[str]
    is_as_written: bool  # after the other settings, the step's own commands followed
    was_warned: bool  # by the step's card, before them
    refusal: Refusal | None


def run_step(learner: Walker, step: Step, lines: list[str], before=()) -> Draw:
    tracker = learner.tracker
    warned = bool(tracker.goal.to_set_up(learner.state.facts()))
    for count, line in enumerate(lines, 1):
        try:
            learner.run(line)
        except Refusal as refusal:
            return Draw(learner, [*before, *lines[:count]], lines == step.do, warned, refusal)
        if tracker.is_done(step):
            break
    return Draw(learner, [*before, *lines[:count]], lines == step.do, warned, None)


def draw(start: Walker, step: Step, rng: random.Random) -> Draw:
    """Changes up to two things, then runs the step's lines, mostly with other numbers."""
    lesson, changed, before = start.lesson, fork(start, step), []
    taught = [line for each in lesson.script.steps for line in each.do]
    for _ in range(rng.randint(0, 2)):
        line = rng.choice([any_line(lesson, rng), with_own_numbers(rng.choice(taught), rng)])
        with suppress(Refusal):
            if cost_of(lesson, changed.state, lesson.read(line)).seconds < QUICK_SECONDS:
                changed.run(line)
                before.append(line)
    learner = fork(start, step)
    learner.state = learner.tracker.state = changed.state
    lines = [with_own_numbers(line, rng) for line in step.do] if rng.random() < 0.7 else step.do
    return run_step(learner, step, lines, before)


def main(name, draws="10", *only):
    prepare_to_compute()
    for step, start in along_the_path(built_in().lessons[name], Settings().host):
        rng = random.Random(f"{name}/{step.id}")
        for _ in range(int(draws) if step.id in (only or [step.id]) else 0):
            found = draw(start, step, rng)
            print(f"\n=== {step.id}: {'; '.join(found.lines)}")
            if found.refusal:
                print(f"REFUSED: {found.refusal.text}")
            else:
                print(
                    found.learner.outcome.text,
                    found.learner.note and found.learner.note.around(""),
                    sep="\n--- ",
                )


if __name__ == "__main__":
    main(*sys.argv[1:])
