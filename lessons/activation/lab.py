"""The #activation lab."""

from lessons.activation.commands import extended, gradients, looks
from lessons.activation.state import ActivationState
from lessons.kit.lab import Lab
from lessons.mlp_lab.lab import MLP_COMMANDS
from lessons.mlp_lab.views.runs import show

OWN = (extended.set_activation, extended.train, gradients.gradients, looks.inspect)
COMMANDS = {each.name: each for each in (*MLP_COMMANDS, *OWN)}

LAB = Lab(name="activation", state=ActivationState, commands=tuple(COMMANDS.values()), show=show)
