"""Learners skip steps and come back to them, and scripts read the same fields in each lesson."""

from typing import get_type_hints

import pytest

from lessons.kit.commands.shared import TrainResults
from lessons.kit.reply import Refusal
from lessons.kit.script.perform import results_of
from lessons.kit.script.walk import Walker
from tests.support.example import LESSONS

TRAINING = ["neuron", "cnn-filters", "is-it-einstein", "embeddings-3d"]
# It joins the two neurons that the step before it sets, and its hint says so.
BUILDS_ON_ANOTHER = ("neuron", "combine")
WAYS_BACK = ("`/reset`", "`/layers 0`", "`/start step:")


def run(walker, line):
    """Where the line is refused, this taps the button on offer and tries again."""
    try:
        return walker.run(line)
    except Refusal as refusal:
        walker.run(refusal.buttons[0].line.replace("/train 3", "/train 1"))
        return walker.run(line)


@pytest.mark.parametrize("name", [*TRAINING, "gradient-descent", "backpropagation", "line-fit"])
def test_each_step_can_be_done_straight_after_a_reset(name, ready, host):
    lesson, stuck = ready(LESSONS[name]), []
    for position, step in enumerate(lesson.script.steps):
        walker = Walker(lesson, host)
        walker.tracker.go_to(position)
        for line in step.do:
            run(walker, line)
        if not walker.tracker.is_done(step) and (name, step.id) != BUILDS_ON_ANOTHER:
            stuck.append(step.id)
    assert stuck == []


@pytest.mark.parametrize("name", ["neuron", "gradient-descent", "backpropagation", "line-fit"])
def test_a_step_that_is_left_until_last_can_be_done_or_says_how(name, host):
    lesson, stuck = LESSONS[name], []
    finisher = Walker(lesson, host)
    for step in lesson.script.steps:
        list(finisher.do_step(step, step.do))
    for position, step in enumerate(lesson.script.steps):
        walker, advice = Walker(lesson, host), step.hint
        walker.state = finisher.state
        walker.tracker.go_to(position)
        try:
            for line in step.do:
                walker.run(line)
        except Refusal as refusal:
            advice = refusal.text
        if not walker.tracker.is_done(step) and not any(way in advice for way in WAYS_BACK):
            stuck.append(step.id)
    assert stuck == []


@pytest.mark.parametrize("name", [name for name in LESSONS if "train" in LESSONS[name].commands])
def test_train_gives_the_fixed_fields(name, ready, host):
    results = results_of(run(Walker(ready(LESSONS[name]), host), "/train 1"))
    for field, kind in get_type_hints(TrainResults).items():
        assert isinstance(results[field], kind), field
    assert results["diverged"] is False
    assert results["train_loss"] > 0
    assert 0 <= results["train_accuracy"] <= 1
