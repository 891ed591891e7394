"""The #dropout lab."""

from lessons.dropout.commands.bug import bug
from lessons.dropout.commands.ensemble import ensemble
from lessons.dropout.commands.inspect import inspect
from lessons.dropout.state import DropoutState
from lessons.kit.lab import Lab, Outcome, Picture, Turn
from lessons.mlp_lab.charts import layouts
from lessons.mlp_lab.lab import MLP_COMMANDS
from lessons.mlp_lab.model import current_model, shown_masks
from lessons.mlp_lab.state import MlpState
from lessons.mlp_lab.views.pictures import shape_of
from lessons.mlp_lab.views.runs import show


def opening(turn: Turn[MlpState]) -> Outcome:
    """The network alone for a newcomer. After a run, the full picture means something."""
    if turn.state.runs:
        return show(turn)
    model = current_model(turn)
    masks = shown_masks(model, turn.state.mask_draw)
    alt = f"A {shape_of(model)} network: circles in columns, joined by lines from left to right."
    picture = Picture(alt, lambda: layouts.network_alone(model, masks))
    return Outcome(text="Your network.", results=turn.state.settings(), pictures=[picture])


LAB = Lab(
    name="dropout",
    state=DropoutState,
    commands=(*MLP_COMMANDS, ensemble, bug, inspect),
    show=show,
    opening=opening,
)
