"""Layer normalization: give each vector mean 0 and variance 1, then a learned gain and bias.

Unlike batch normalization, it looks at one vector at a time: the last axis of x.
"""

from typing import NamedTuple

import numpy as np

from engine.arrays import Array

EPSILON = 1e-5


class Norm(NamedTuple):
    gains: Array  # (width,)
    biases: Array  # (width,)


class Trace(NamedTuple):
    standard: Array  # before the gains and biases
    spread: Array
    outputs: Array


def forward(norm: Norm, x: Array, epsilon: float = EPSILON) -> Trace:
    """(x - mean) / sqrt(variance + epsilon) * gains + biases"""
    centred = x - x.mean(axis=-1, keepdims=True)
    spread = np.sqrt(np.square(centred).mean(axis=-1, keepdims=True) + epsilon)
    standard = centred / spread
    return Trace(standard, spread, standard * norm.gains + norm.biases)


def backward(norm: Norm, trace: Trace, gradient: Array, into: Norm) -> Array:
    """Returns d loss / d x, and writes the gradients of the gains and biases to `into`.

    Each number also moves its vector's mean and variance, hence the two corrections.
    """
    vectors = tuple(range(gradient.ndim - 1))
    into.gains[...] = (gradient * trace.standard).sum(axis=vectors)
    into.biases[...] = gradient.sum(axis=vectors)
    gradient = gradient * norm.gains
    through_mean = gradient.mean(axis=-1, keepdims=True)
    through_variance = (gradient * trace.standard).mean(axis=-1, keepdims=True)
    return (gradient - through_mean - trace.standard * through_variance) / trace.spread
