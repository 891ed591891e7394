"""What a neuron works out, with every in-between number kept for showing."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from engine.arrays import Array
from engine.parts.activations import ACTIVATIONS

BENDS = {"step": lambda z: np.heaviside(z, 0.0)} | {
    name: activation.apply for name, activation in ACTIVATIONS.items()
}


class Neuron(NamedTuple):
    weights: tuple[float, ...]
    bias: float


class Working(NamedTuple):
    """For one example or many: inputs and products have one more axis than total and output."""

    neuron: Neuron
    activation: str
    inputs: Array
    products: Array
    total: Array
    output: Array

    @property
    def says_yes(self) -> Array:
        return self.total > 0


def work_out(neuron: Neuron, activation: str, inputs: Array) -> Working:
    products = inputs * neuron.weights
    # As on paper, 0.1 + 0.2 - 0.3 must be 0, and not the hair above it that would tip a step.
    total = np.round(products.sum(axis=-1) + neuron.bias, 10)
    return Working(neuron, activation, inputs, products, total, BENDS[activation](total))


def work_through(neurons: Sequence[Neuron], activation: str, inputs: Array) -> list[Working]:
    """The last neuron gives the answer. It reads any others, which read the inputs."""
    *hidden, last = neurons
    if not hidden:
        return [work_out(last, activation, inputs)]
    workings = [work_out(neuron, activation, inputs) for neuron in hidden]
    outputs = np.stack([working.output for working in workings], axis=-1)
    return [*workings, work_out(last, "step" if activation == "step" else "sigmoid", outputs)]
