"""The #neuron lab."""

from lessons.kit.lab import Lab
from lessons.neuron.commands import COMMANDS
from lessons.neuron.state import NeuronState
from lessons.neuron.views import opening, show

LAB = Lab(name="neuron", state=NeuronState, commands=COMMANDS, show=show, opening=opening)
