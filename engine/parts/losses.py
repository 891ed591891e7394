"""Losses, each beside its gradient.

All take the network's raw outputs z, shape (runs, examples, outputs), and targets y that
broadcast against them. A loss is the mean over the examples: one number for each run.
"""

from collections.abc import Callable
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from engine.arrays import Array
from engine.parts.activations import linear, sigmoid

Task: TypeAlias = Literal["two-class", "many-class", "regression"]


class Loss(NamedTuple):
    value: Callable[[Array, Array], Array]
    gradient: Callable[[Array, Array], Array]
    predict: Callable[[Array], Array]


def _mean_over_examples(losses: Array) -> Array:
    total: Array = losses.sum(axis=(-2, -1))
    return total / int(losses.shape[-2])


def binary_cross_entropy(z: Array, y: Array) -> Array:
    """-y log(p) - (1 - y) log(1 - p) with p = sigmoid(z), arranged so that exp can't overflow."""
    return _mean_over_examples(np.maximum(z, 0.0) - y * z + np.log1p(np.exp(-np.abs(z))))


def binary_cross_entropy_gradient(z: Array, y: Array) -> Array:
    """(p - y) / examples"""
    return (sigmoid(z) - y) / z.shape[-2]


def log_softmax(z: Array) -> Array:
    # Subtracting the largest output changes nothing but keeps exp from overflowing.
    shifted = z - z.max(axis=-1, keepdims=True)
    return shifted - np.log(np.exp(shifted).sum(axis=-1, keepdims=True))


def softmax(z: Array) -> Array:
    """exp(z) / sum(exp(z)): one probability for each class."""
    return np.exp(log_softmax(z))


def cross_entropy(z: Array, y: Array) -> Array:
    """-log of the probability given to the right class. y is 1 there and 0 elsewhere."""
    return _mean_over_examples(-y * log_softmax(z))


def cross_entropy_gradient(z: Array, y: Array) -> Array:
    """(softmax(z) - y) / examples"""
    return (softmax(z) - y) / z.shape[-2]


def squared_error(z: Array, y: Array) -> Array:
    """(z - y)^2"""
    return _mean_over_examples(np.square(z - y))


def squared_error_gradient(z: Array, y: Array) -> Array:
    """2 (z - y) / examples"""
    return 2 * (z - y) / z.shape[-2]


LOSSES: dict[Task, Loss] = {
    "two-class": Loss(binary_cross_entropy, binary_cross_entropy_gradient, sigmoid),
    "many-class": Loss(cross_entropy, cross_entropy_gradient, softmax),
    "regression": Loss(squared_error, squared_error_gradient, linear),
}
