"""A step is judged by what the run shows. `make soak` draws 30 runs for each step."""

import os
import random
import tomllib
from pathlib import Path

import pytest

from lessons.catalog import built_in
from lessons.kit.script.conditions import names_in
from tests.support.own_numbers import along_the_path, draw, fork, run_step

DRAWS = int(os.environ.get("STEP_DRAWS", "1"))
# For each step, lines that show its effect and lines that don't. They are model-labelled.
OWN_WAYS = Path(__file__).with_name("own_ways")


def problems_in(found, step):
    learner, lesson = found.learner, found.learner.lesson
    goal, known, is_done = lesson.goals[step.id], learner.known, learner.tracker.is_done(step)
    if found.is_as_written and not is_done and not found.was_warned:
        yield f"its own commands didn't finish it: {found.refusal or learner.note}"
    if found.refusal or learner.note is None:
        return
    if is_done and not step.also_when:
        is_explained = "went against" not in learner.note.around(
            ""
        ) and "comparing" not in learner.note.around("")
        if goal.unseen(known) and learner.call != lesson.read(step.do[-1]):
            yield "it was accepted without its effect"
        holds = all(claim.is_true(known) for claim in step.claims)
        shown = step.explain if holds else step.otherwise or ""
        if is_explained and any(known.get(name) is None for name in names_in(shown)):
            yield f"its text lacks a number: {learner.note.around('')}"
    elif (
        not is_done
        and not step.also_when
        and learner.call.command is lesson.read(step.do[-1]).command
    ):
        bears_out = (
            step.effect and not goal.unseen(known) and not goal.off_topic(learner.state.facts())
        )
        if (
            bears_out
            and not goal.missed(step.done_when, known)
            and "comparing" not in learner.note.around("")
        ):
            yield "it showed the effect, and was refused"


@pytest.mark.parametrize("name", built_in().lessons)
def test_each_step_is_judged_by_its_run_and_the_next_builds_on_it(name, ready, host):
    lesson, problems = ready(built_in().lessons[name]), []
    steps, file = lesson.script.steps, OWN_WAYS / f"{name}.toml"
    ways = tomllib.loads(file.read_text(encoding="utf-8")) if file.exists() else {}
    assert ways.keys() <= {step.id for step in steps}
    for step, start in along_the_path(lesson, host):
        rng = random.Random(f"{name}/{step.id}")
        tried = [draw(start, step, rng) for _ in range(DRAWS)]
        for verdict, cases in ways.get(step.id, {}).items():
            for lines in cases:
                tried.append(found := run_step(fork(start, step), step, lines.split("; ")))
                if found.refusal or found.learner.tracker.is_done(step) != (verdict == "finish"):
                    problems.append(
                        (step.id, lines, f"should {verdict}", found.refusal or found.learner.note)
                    )
        following = next(iter(steps[steps.index(step) + 1 :]), None)
        for found in tried:
            problems += [(step.id, found.lines, each) for each in problems_in(found, step)]
            if following and following.do and found.learner.tracker.is_done(step):
                onward = run_step(
                    fork(found.learner, following), following, following.do, found.lines
                )
                problems += [
                    (following.id, onward.lines, each) for each in problems_in(onward, following)
                ]
    assert not problems, "\n".join(map(str, problems))
