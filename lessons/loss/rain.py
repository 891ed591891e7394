"""Ten made-up days, and a sigmoid neuron that forecasts rain from the clouds."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from engine.arrays import Array
from engine.parts.losses import binary_cross_entropy

CLOUDS = np.arange(1.0, 11)  # tenths of the sky
# Wet and dry days overlap, so ever larger weights don't lower the loss.
RAINED = np.array([0, 0, 0, 1, 0, 1, 0, 1, 1, 1], bool)


class Scores(NamedTuple):
    """The neuron's results, with one entry for each bias."""

    loss: Array
    is_right: Array  # (biases, days)

    @property
    def accuracy(self) -> Array:
        return np.asarray(self.is_right.mean(axis=-1))


def scores_of(weight: float, biases: ArrayLike) -> Scores:
    # Rounded, so that a sum which is 0 on paper is a no here too.
    sums = (weight * CLOUDS + np.reshape(biases, (-1, 1))).round(9)
    return Scores(binary_cross_entropy(sums[..., None], RAINED[:, None]), (sums > 0) == RAINED)
