"""Scripts read the same fields from /train in each lesson."""

from typing import get_type_hints

import pytest

from lessons.kit.commands.shared import TrainResults
from lessons.kit.reply import Refusal
from lessons.kit.script.perform import results_of
from lessons.kit.script.walk import Walker
from tests.support.example import LESSONS


def run(walker, line):
    """Where the line is refused, this taps the button on offer and tries again."""
    try:
        return walker.run(line)
    except Refusal as refusal:
        walker.run(refusal.buttons[0].line.replace("/train 3", "/train 1"))
        return walker.run(line)


@pytest.mark.parametrize("name", [name for name in LESSONS if "train" in LESSONS[name].commands])
def test_train_gives_the_fixed_fields(name, ready, host):
    results = results_of(run(Walker(ready(LESSONS[name]), host), "/train 1"))
    for field, kind in get_type_hints(TrainResults).items():
        assert isinstance(results[field], kind), field
    assert results["diverged"] is False
    assert results["train_loss"] > 0
    assert 0 <= results["train_accuracy"] <= 1
