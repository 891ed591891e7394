"""A dense layer on the last axis of x, whatever axes come before it."""

from typing import NamedTuple

from engine.arrays import Array


class Dense(NamedTuple):
    weights: Array  # (outputs, inputs)
    biases: Array  # (outputs,)


def rows(x: Array) -> Array:
    """Lists all of x's vectors. One large product is quicker than many small ones."""
    return x.reshape(-1, x.shape[-1])


def scores(weights: Array, x: Array) -> Array:
    """The dot product of each vector of x with each row of weights."""
    return (rows(x) @ weights.T).reshape(*x.shape[:-1], -1)


def forward(layer: Dense, x: Array) -> Array:
    """x @ weights.T + biases"""
    return scores(layer.weights, x) + layer.biases


def backward(layer: Dense, x: Array, gradient: Array, into: Dense) -> Array:
    """Returns d loss / d x, and writes the gradients of the weights and biases to `into`."""
    into.weights[...] = rows(gradient).T @ rows(x)
    into.biases[...] = rows(gradient).sum(axis=0)
    return (rows(gradient) @ layer.weights).reshape(x.shape)
