"""What the #pytorch lab says."""

from lessons.kit.lab import Outcome, Turn
from lessons.pytorch.state import TorchState
from lessons.pytorch.views.layer import layer_outcome, unsolved_outcome
from lessons.pytorch.views.network import network_outcome
from lessons.pytorch.views.puzzle import puzzle_outcome


def show(turn: Turn[TorchState]) -> Outcome:
    """Shows whichever part of the lesson the learner last worked on."""
    views = {"layer": layer_outcome, "network": network_outcome, "puzzle": puzzle_outcome}
    return views[turn.state.view](turn, turn.state)


def opening(turn: Turn[TorchState]) -> Outcome:
    return unsolved_outcome(turn.state) if turn.state.view == "layer" else show(turn)
