"""How well probabilities pick out one class, the positive one: at a cutoff, and at every cutoff."""

import math
from typing import NamedTuple

import numpy as np

from engine.arrays import Array


class Counts(NamedTuple):
    """An example is flagged when its probability is at least the cutoff."""

    found: int  # positive, and flagged
    missed: int  # positive, and not flagged
    false_alarms: int  # negative, and flagged
    cleared: int  # negative, and not flagged

    @classmethod
    def at(cls, cutoff: float, probabilities: Array, is_positive: Array) -> "Counts":
        flagged = probabilities >= cutoff
        cells = np.bincount(2 * ~is_positive + ~flagged, minlength=4)
        return cls(*cells.tolist())

    @property
    def precision(self) -> float:
        """found / flagged, or 0 where nothing is flagged"""
        return self.found / max(1, self.found + self.false_alarms)

    @property
    def recall(self) -> float:
        """found / positives"""
        return self.found / max(1, self.found + self.missed)

    @property
    def false_alarm_rate(self) -> float:
        """false alarms / negatives"""
        return self.false_alarms / max(1, self.false_alarms + self.cleared)

    @property
    def accuracy(self) -> float:
        return (self.found + self.cleared) / sum(self)


class Tradeoff(NamedTuple):
    """A point for each distinct probability as the cutoff, from the highest down."""

    precision: Array
    recall: Array
    false_alarm_rate: Array

    @classmethod
    def of(cls, probabilities: Array, is_positive: Array) -> "Tradeoff":
        order = np.argsort(-probabilities)
        # Equal probabilities are flagged together, so only the last of them ends a step.
        ends = np.flatnonzero(np.diff(probabilities[order], append=-1))
        found = is_positive[order].cumsum()[ends]
        false_alarms = ends + 1 - found
        return cls(
            found / (ends + 1), found / max(1, found[-1]), false_alarms / max(1, false_alarms[-1])
        )

    @property
    def auc(self) -> float:
        """The area under the ROC curve, which is recall against the false alarm rate.

        It is the chance that a positive gets a higher probability than a negative, so it is NaN
        unless there are both.
        """
        if not self.recall[-1] or not self.false_alarm_rate[-1]:
            return math.nan
        return float(np.trapezoid(np.append(0, self.recall), np.append(0, self.false_alarm_rate)))
