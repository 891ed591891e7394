"""Tests whether a difference is more than luck, by comparing two settings on the same seeds."""

import math
from typing import NamedTuple

import numpy as np

from engine.arrays import Array

CONFIDENCE = 0.95


class Difference(NamedTuple):
    """second - first"""

    mean: float
    spread: float  # the standard deviation of the pairs' differences
    low: float  # the confidence interval of the mean
    high: float

    @property
    def is_clear(self) -> bool:
        return self.low > 0 or self.high < 0


def paired_difference(first: Array, second: Array, comparisons: int = 1) -> Difference:
    """Student's interval, mean ± t * spread / sqrt(pairs), for two or more pairs.

    Among many comparisons, luck wins one more easily. So they share the 5% risk of a false
    alarm between them (Bonferroni), which widens each interval.
    """
    differences = np.asarray(second, float) - np.asarray(first, float)
    pairs = len(differences)
    mean, spread = float(differences.mean()), float(differences.std(ddof=1))
    reach = t_limit(1 - (1 - CONFIDENCE) / comparisons, pairs - 1) * spread / math.sqrt(pairs)
    return Difference(mean, spread, mean - reach, mean + reach)


def t_limit(confidence: float, freedom: int) -> float:
    """The t for which Student's distribution has this share between -t and t.

    With t = sqrt(freedom) * tan(angle), the density is proportional to cos(angle)^(freedom - 1)
    on a finite range, so the share can simply be summed up.
    """
    angles = np.linspace(0, np.pi / 2, 20_001)
    density = np.cos((angles[:-1] + angles[1:]) / 2) ** (freedom - 1)
    shares = np.append(0, density.cumsum() / density.sum())
    return math.sqrt(freedom) * math.tan(np.interp(confidence, shares, angles))


def mean_by_groups(values: Array, groups: Array) -> Difference | None:
    """Gives the mean's interval, with each group as one draw. One group gives none."""
    codes = np.unique(groups, return_inverse=True)[1]
    sums = np.bincount(codes, values - values.mean())
    draws = values.mean() + sums * len(sums) / len(values)
    return paired_difference(np.zeros(len(draws)), draws) if len(draws) > 1 else None
