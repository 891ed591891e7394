"""The #project lab."""

from lessons.mlp_lab.lab import network_lab
from lessons.project.commands import COMMANDS
from lessons.project.state import ProjectState
from lessons.project.views.table import other_tables, show_table

LAB = network_lab("project", ProjectState, COMMANDS, first_look=show_table, choices=other_tables)
