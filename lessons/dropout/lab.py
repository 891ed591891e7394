"""The #dropout lab."""

from lessons.dropout.commands import COMMANDS
from lessons.dropout.state import DropoutState
from lessons.dropout.views.thinning import show_network
from lessons.mlp_lab.lab import network_lab

LAB = network_lab("dropout", DropoutState, COMMANDS, first_look=show_network)
