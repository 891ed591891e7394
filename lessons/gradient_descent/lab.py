"""The #gradient-descent lab."""

from lessons.gradient_descent.commands import COMMANDS
from lessons.gradient_descent.state import DescentState
from lessons.gradient_descent.views import show
from lessons.kit.lab import SEED_SETTING, Lab, Setting

SETTINGS = (
    Setting("surface", "Landscape", lambda s: None if s.valley else s.surface),
    Setting("lr", "Learning rate"),
    Setting("optimizer", "Optimizer"),
    Setting("start_x", "Starting point, across", lambda s: s.start[0]),
    Setting("start_y", "Starting point, upwards", lambda s: s.start[1]),
    Setting("momentum", "Momentum"),
    Setting("batch", "Batch size", lambda s: s.batch if s.terrain.surface.examples else None),
    Setting("decay", "Decay of the learning rate"),
    Setting("dropout", "Dropout rate"),
    SEED_SETTING,
)

LAB = Lab(
    name="gradient-descent",
    state=DescentState,
    commands=COMMANDS,
    show=show,
    settings=SETTINGS,
    runs_with="step",
)
