"""The #backpropagation lab."""

from lessons.backpropagation.commands import COMMANDS
from lessons.backpropagation.reading import write_values
from lessons.backpropagation.state import GraphState
from lessons.backpropagation.views import show
from lessons.kit.lab import Lab, Setting

SETTINGS = (
    Setting("values", "The variables' values", lambda s: write_values(s.values)),
    Setting("fixed", "Variables that updates leave alone", lambda s: " ".join(s.fixed) or "none"),
    Setting("lr", "Learning rate"),
)

LAB = Lab(name="backpropagation", state=GraphState, commands=COMMANDS, show=show, settings=SETTINGS)
