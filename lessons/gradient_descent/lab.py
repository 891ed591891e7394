"""The #gradient-descent lab."""

from lessons.gradient_descent.commands import COMMANDS
from lessons.gradient_descent.state import DescentState
from lessons.gradient_descent.views import show
from lessons.kit.lab import Lab

LAB = Lab(name="gradient-descent", state=DescentState, commands=COMMANDS, show=show)
