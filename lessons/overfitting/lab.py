"""The #overfitting lab."""

from typing import ClassVar

from lessons.kit.lab import Outcome, Turn
from lessons.mlp_lab.data import load_data
from lessons.mlp_lab.lab import network_lab
from lessons.mlp_lab.state import MlpState
from lessons.mlp_lab.views.pictures import examples_picture


class OverfittingState(MlpState):
    without_cures: ClassVar[str] = "plain training"


def show_examples(turn: Turn[MlpState]) -> Outcome:
    state = turn.state
    picture = examples_picture(state, load_data(state, turn.arrays))
    return Outcome(text="Your training examples.", results=state.settings(), pictures=[picture])


LAB = network_lab("overfitting", OverfittingState, first_look=show_examples)
