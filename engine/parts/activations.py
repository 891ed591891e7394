"""Activation functions, each beside its derivative.

A slope function gets the input z and the output a, and uses whichever is cheaper.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from engine.arrays import Array

LEAK = 0.01
GELU_SCALE = math.sqrt(2 / math.pi)
GELU_CUBIC = 0.044715


class Activation(NamedTuple):
    apply: Callable[[Array], Array]
    slope: Callable[[Array, Array], Array]


def relu(z: Array) -> Array:
    """max(0, z)"""
    return np.maximum(z, 0.0)


def relu_slope(z: Array, a: Array) -> Array:
    """1 where z > 0, otherwise 0"""
    return np.sign(a)


def leaky_relu(z: Array) -> Array:
    """z where z > 0, otherwise 0.01 z"""
    return np.maximum(z, LEAK * z)


def leaky_relu_slope(z: Array, a: Array) -> Array:
    return np.maximum(np.sign(z), LEAK)


def sigmoid(z: Array) -> Array:
    """1 / (1 + exp(-z)), written with tanh so that it can't overflow."""
    return 0.5 + 0.5 * np.tanh(0.5 * z)


def sigmoid_slope(z: Array, a: Array) -> Array:
    return a * (1 - a)


def tanh_slope(z: Array, a: Array) -> Array:
    return 1 - a * a


def gelu(z: Array) -> Array:
    """z times the chance that a standard normal lies below z, in the usual tanh approximation."""
    return 0.5 * z * (1 + np.tanh(GELU_SCALE * z * (1 + GELU_CUBIC * z * z)))


def gelu_slope(z: Array, a: Array) -> Array:
    squashed = np.tanh(GELU_SCALE * z * (1 + GELU_CUBIC * z * z))
    inner_slope = GELU_SCALE * (1 + 3 * GELU_CUBIC * z * z)
    return 0.5 * (1 + squashed) + 0.5 * z * (1 - squashed * squashed) * inner_slope


def linear(z: Array) -> Array:
    return z


def linear_slope(z: Array, a: Array) -> Array:
    return np.ones_like(z)


ACTIVATIONS = {
    "relu": Activation(relu, relu_slope),
    "sigmoid": Activation(sigmoid, sigmoid_slope),
    "tanh": Activation(np.tanh, tanh_slope),
    "leaky-relu": Activation(leaky_relu, leaky_relu_slope),
    "gelu": Activation(gelu, gelu_slope),
    "linear": Activation(linear, linear_slope),
}
