"""The #backpropagation lab."""

from lessons.backpropagation.commands import COMMANDS
from lessons.backpropagation.state import GraphState
from lessons.backpropagation.views import show
from lessons.kit.lab import Lab

LAB = Lab(name="backpropagation", state=GraphState, commands=COMMANDS, show=show)
