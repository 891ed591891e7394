"""Calibration: whether a classifier that is 90% sure is right 90% of the time."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from engine.arrays import Array


class Group(NamedTuple):
    """Answers that were given with about the same confidence."""

    answers: int
    confidence: float  # their mean
    accuracy: float


def group_by_confidence(
    confidence: Array, is_right: Array, borders: Sequence[float]
) -> dict[int, Group]:
    """Sorts answers into groups: 0 is up to the first border, and so on. Leaves out empty ones."""
    places = np.searchsorted(borders, confidence)
    members = {int(place): places == place for place in np.unique(places)}
    return {
        place: Group(int(inside.sum()), confidence[inside].mean(), is_right[inside].mean())
        for place, inside in members.items()
    }


def calibration_error(groups: Sequence[Group]) -> float:
    """The mean of |confidence - accuracy| over the groups, each counted by its size."""
    gaps = [abs(each.confidence - each.accuracy) for each in groups]
    return float(np.average(gaps, weights=[each.answers for each in groups]))
