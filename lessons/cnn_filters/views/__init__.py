"""The replies of #cnn-filters: each turns a state into text, results and a picture."""

from lessons.cnn_filters.state import CnnState
from lessons.cnn_filters.views import filtering, network, picture
from lessons.kit.lab import Outcome, Turn


def show(turn: Turn[CnnState]) -> Outcome:
    """Shows whatever the learner last changed."""
    state = turn.state
    if state.puzzle:
        return filtering.attempt(state, state.puzzle)
    if state.view == "training" and state.run:
        return network.training(turn)
    if state.view == "output" and state.layers:
        return filtering.output(turn)
    return picture.zoomed(turn)
