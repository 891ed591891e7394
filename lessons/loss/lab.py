"""The #loss lab."""

from collections.abc import Callable

from lessons.kit.lab import Lab, Setting
from lessons.kit.reply import Button
from lessons.loss.commands import COMMANDS
from lessons.loss.state import LossState, View
from lessons.loss.views import shown

DIGITS: tuple[View, ...] = ("training", "mistakes", "calibration")


def _shown_in(field: str, *views: View) -> Callable[[LossState], object]:
    """Makes a reader of a setting, which hides it outside these views."""
    return lambda state: getattr(state, field) if state.view in views else None


SETTINGS = (
    Setting("guess", "Your guess", _shown_in("guess", "guess")),
    Setting(
        "examples", "The numbers to guess", _shown_in("examples", "guess"), via="guess examples"
    ),
    Setting("chance", "Chance of rain", _shown_in("chance", "chance")),
    Setting("answer", "Did it rain?", _shown_in("answer", "chance"), via="chance right"),
    Setting("logits", "Logits", _shown_in("logits", "logits")),
    Setting("right", "Right answer", _shown_in("right_for_logits", "logits"), via="logits right"),
    Setting("w1", "Weight on the clouds (w1)", _shown_in("w1", "rain")),
    Setting("bias", "Bias", _shown_in("bias", "rain")),
    Setting("epochs", "Epochs of training", _shown_in("epochs", *DIGITS), via="train epochs"),
    Setting("temperature", "Temperature", _shown_in("temperature", *DIGITS)),
    Setting("seed", "Seed (the luck)", _shown_in("seed", *DIGITS)),
)
TOOLS = (
    Button.asking("Set the rain neuron's weight and bias", "/set", "w1", "bias"),
    Button.asking("Make the digit network more or less sure", "/tune", "temperature"),
)

LAB = Lab(
    name="loss",
    state=LossState,
    commands=COMMANDS,
    show=lambda turn: shown(turn.state),
    settings=SETTINGS,
    tools=TOOLS,
)
