"""The #activation lab."""

from lessons.activation.commands import COMMANDS
from lessons.activation.state import ActivationState
from lessons.mlp_lab.lab import network_lab

LAB = network_lab("activation", ActivationState, COMMANDS)
