"""The builders of the verbs that labs share."""

from typing import Annotated

import pytest

from lessons.kit.commands.declaration import Options, option
from lessons.kit.commands.shared import (
    Part,
    TrainResults,
    inspect_command,
    setting_command,
    shared_command,
)
from lessons.kit.commands.values import Number, Whole
from lessons.kit.cost import Cost
from lessons.kit.lab import Outcome
from lessons.kit.reply import Refusal


class DigitOptions(Options):
    digit: Annotated[int, Whole(0, 9)] = option("Which digit", 3)


def maps(turn, options):
    return Outcome(text="", results={"digit": options.digit})


INSPECT = inspect_command(
    {"plain": Part(lambda turn: Outcome(text="", results={"turn": turn}))}
    | {"maps": Part(maps, lambda state, options: Cost(2), DigitOptions)}
)


def results(command, **raw):
    options = command.parse(raw)
    command.estimate(None, options)
    return command.run("the turn", options).results


def test_inspect_runs_the_chosen_part_with_its_own_options_and_estimate():
    assert INSPECT.usage == "/inspect PART"
    assert results(INSPECT, part="plain") == {"turn": "the turn"}
    assert results(INSPECT, part="maps") == {"digit": 3}
    assert results(INSPECT, part="maps", digit="7") == {"digit": 7}
    costs = [INSPECT.estimate(None, INSPECT.parse({"part": each})) for each in ("plain", "maps")]
    assert costs == [Cost(0.1), Cost(2)]


@pytest.mark.parametrize(
    ("raw", "cause"),
    [
        ({"part": "plain", "digit": "7"}, "`digit` only goes with `/inspect maps`"),
        ({"part": "maps", "digit": "10"}, "9"),
        ({"part": "nothing"}, "plain"),
    ],
)
def test_inspect_refuses_what_no_part_can_show(raw, cause):
    with pytest.raises(Refusal) as refused:
        results(INSPECT, **raw)
    assert cause in refused.value.text


def test_a_setting_is_handed_its_checked_value():
    @setting_command("lr", Number(0, 1))
    def set_rate(turn, rate):
        return Outcome(text="", results={"lr": rate})

    assert results(set_rate, rate="0.25") == {"lr": 0.25}
    with pytest.raises(Refusal):
        results(set_rate, rate="2")


def test_train_has_to_give_the_results_that_scripts_read():
    given = dict.fromkeys(TrainResults.__required_keys__)

    @shared_command("train")
    def train(turn, options: Options):
        return Outcome(text="", results=given)

    assert results(train) == given
    del given["val_loss"]
    with pytest.raises(TypeError, match="val_loss"):
        results(train)
