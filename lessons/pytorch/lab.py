"""The #pytorch lab. It borrows the network lab's data, and trains with the learner's own loop."""

from lessons.kit.lab import Lab
from lessons.kit.reply import Button
from lessons.mlp_lab.cost import overhead
from lessons.mlp_lab.lab import SETTINGS
from lessons.pytorch.commands import COMMANDS
from lessons.pytorch.state import HONOURED, TorchState
from lessons.pytorch.views import opening, show
from lessons.pytorch.views.layer import OTHER_SHAPES

# This lab's /tune has no options for these, and /dataset sets them.
SET_WITH_THE_DATA = ("points", "noise")

LAB = Lab(
    name="pytorch",
    state=TorchState,
    commands=COMMANDS,
    show=show,
    opening=opening,
    settings=[
        each for each in SETTINGS if each.name in HONOURED and each.name not in SET_WITH_THE_DATA
    ],
    runs_with="train",
    tools=(
        OTHER_SHAPES.model_copy(update={"label": "Send a tensor through one layer"}),
        Button(label="Build your training loop", line="/loop"),
        Button(label="Find the bugs behind four curves", line="/diagnose"),
        Button(label="Get your notebook", line="/export"),
        Button.asking("Set the batch size", "/tune", "batch"),
        Button.asking("Learn from a table of your own", "/upload", "file"),
        Button(label="Choose the table's columns", line="/columns"),
    ),
    overhead=overhead,
)
