"""The #overfitting lab."""

from typing import ClassVar

from lessons.kit.lab import Lab, Outcome, Turn
from lessons.mlp_lab.data import load_data
from lessons.mlp_lab.lab import MLP_COMMANDS
from lessons.mlp_lab.state import MlpState
from lessons.mlp_lab.views.pictures import examples_picture
from lessons.mlp_lab.views.runs import show


class OverfittingState(MlpState):
    without_cures: ClassVar[str] = "plain training"


def opening(turn: Turn[OverfittingState]) -> Outcome:
    """The points alone for a newcomer. After a run, the full picture means something."""
    state = turn.state
    if state.runs:
        return show(turn)
    picture = examples_picture(state, load_data(state, turn.arrays))
    return Outcome(text="Your training examples.", results=state.settings(), pictures=[picture])


LAB = Lab(
    name="overfitting", state=OverfittingState, commands=MLP_COMMANDS, show=show, opening=opening
)
