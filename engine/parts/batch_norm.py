"""Batch normalization: give each neuron's input mean 0 and variance 1 across the batch.

z has the shape (runs, examples, neurons). The statistics have the shape (runs, 1, neurons).
"""

from typing import NamedTuple

import numpy as np

from engine.arrays import Array

EPSILON = 1e-5
MOMENTUM = 0.1


class Normalized(NamedTuple):
    values: Array
    spread: Array


class RunningStatistics(NamedTuple):
    """Slow averages of the batches' statistics. They stand in for a batch at test time."""

    mean: Array
    variance: Array


def normalize_batch(z: Array, running: RunningStatistics) -> Normalized:
    """(z - mean) / sqrt(variance + epsilon). Moves the running statistics towards this batch."""
    examples = z.shape[1]
    mean = z.mean(axis=1, keepdims=True)
    variance = z.var(axis=1, keepdims=True)
    # One example says nothing about the variance.
    if examples > 1:
        unbiased = variance * examples / (examples - 1)
        running.mean[...] += MOMENTUM * (mean - running.mean)
        running.variance[...] += MOMENTUM * (unbiased - running.variance)
    spread = np.sqrt(variance + EPSILON)
    return Normalized((z - mean) / spread, spread)


def normalize_for_testing(z: Array, running: RunningStatistics) -> Normalized:
    spread = np.sqrt(running.variance + EPSILON)
    return Normalized((z - running.mean) / spread, spread)


def backward(gradient: Array, normalized: Normalized) -> Array:
    """d loss / d z = (g - mean(g) - values * mean(g * values)) / spread, for the gradient g.

    Each example also moves the batch's mean and variance, hence the two corrections.
    """
    through_mean = gradient.mean(axis=1, keepdims=True)
    through_variance = (gradient * normalized.values).mean(axis=1, keepdims=True)
    return (gradient - through_mean - normalized.values * through_variance) / normalized.spread
