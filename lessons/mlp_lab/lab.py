"""The commands that every multilayer lesson has."""

from lessons.mlp_lab.commands import COMMANDS

MLP_COMMANDS = COMMANDS
