"""The #cnn-filters lab."""

from lessons.cnn_filters.commands import COMMANDS
from lessons.cnn_filters.state import CnnState
from lessons.cnn_filters.views import show
from lessons.kit.lab import Lab

LAB = Lab(name="cnn-filters", state=CnnState, commands=COMMANDS, show=show)
