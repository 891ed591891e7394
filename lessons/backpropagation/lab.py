"""The #backpropagation lab."""

from lessons.backpropagation.commands import COMMANDS
from lessons.backpropagation.state import GraphState
from lessons.backpropagation.views import show
from lessons.kit.lab import Lab, Setting


def _numbers(state: GraphState) -> str:
    return " ".join(f"{name}={value:.12g}" for name, value in state.values.items())


SETTINGS = (
    Setting("values", "The variables' values", _numbers),
    Setting("fixed", "Variables that updates leave alone", lambda s: " ".join(s.fixed) or "none"),
    Setting("lr", "Learning rate"),
)

LAB = Lab(name="backpropagation", state=GraphState, commands=COMMANDS, show=show, settings=SETTINGS)
