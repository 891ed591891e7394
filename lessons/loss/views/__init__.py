"""Picks the reply for the part of the lesson that the learner last used."""

from collections.abc import Callable

from lessons.kit.lab import Outcome
from lessons.loss.state import LossState, View
from lessons.loss.views import by_hand, digits

VIEWS: dict[View, Callable[[LossState], Outcome]] = {
    "guess": by_hand.guess,
    "chance": by_hand.chance,
    "logits": by_hand.logits,
    "rain": by_hand.rain_neuron,
    "training": digits.training,
    "mistakes": digits.mistakes,
    "calibration": digits.calibration,
}


def shown(state: LossState) -> Outcome:
    return VIEWS[state.view](state)
