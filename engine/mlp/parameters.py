"""Where a network keeps its numbers: one flat row for each run, seen as layers.

The optimizer updates the whole row at once. The layers are views of it, so they follow.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from engine.arrays import Array
from engine.parts.batch_norm import RunningStatistics

# The standard deviation of the first weights, from a layer's inputs and outputs.
INITIAL_SPREADS = {
    "he": lambda inputs, outputs: math.sqrt(2 / inputs),
    "xavier": lambda inputs, outputs: math.sqrt(2 / (inputs + outputs)),
    "small": lambda inputs, outputs: 0.01,
    "large": lambda inputs, outputs: 1.0,
    "zero": lambda inputs, outputs: 0.0,
}


@dataclass(frozen=True)
class Architecture:
    sizes: tuple[int, ...]  # inputs, each hidden layer, outputs
    activation: str = "relu"
    batch_norm: bool = False

    @property
    def hidden(self) -> tuple[int, ...]:
        return self.sizes[1:-1]

    @property
    def parameter_count(self) -> int:
        gains = sum(self.hidden) if self.batch_norm else 0
        return gains + sum((inputs + 1) * outputs for inputs, outputs in pairwise(self.sizes))


class Layer(NamedTuple):
    weights: Array  # (runs, inputs, outputs)
    biases: Array  # (runs, 1, outputs)
    gains: Array | None  # (runs, 1, outputs), with batch normalization only


def split_into_layers(architecture: Architecture, flat: Array) -> list[Layer]:
    """Splits flat, shape (runs, parameters), into a Layer of views for each layer."""
    used = 0

    def take(rows: int, columns: int) -> Array:
        nonlocal used
        used += rows * columns
        return flat[:, used - rows * columns : used].reshape(len(flat), rows, columns)

    layers = []
    for depth, (inputs, outputs) in enumerate(pairwise(architecture.sizes)):
        normalized = architecture.batch_norm and depth < len(architecture.hidden)
        weights, biases = take(inputs, outputs), take(1, outputs)
        layers.append(Layer(weights, biases, take(1, outputs) if normalized else None))
    return layers


class Network:
    """A stack of networks with one architecture."""

    def __init__(self, architecture: Architecture, flat: Array, statistics: Array) -> None:
        self.architecture = architecture
        self.flat = flat  # (runs, parameters)
        self.statistics = statistics  # (runs, 2, hidden neurons): running mean and variance
        self.layers = split_into_layers(architecture, flat)
        by_layer = np.split(statistics, np.cumsum(architecture.hidden, dtype=int), axis=2)[:-1]
        self.running = [RunningStatistics(part[:, :1], part[:, 1:]) for part in by_layer]

    @classmethod
    def zeros(cls, architecture: Architecture, runs: int, dtype: DTypeLike = float) -> "Network":
        statistics = np.zeros((runs, 2, sum(architecture.hidden)), dtype)
        statistics[:, 1] = 1
        return cls(architecture, np.zeros((runs, architecture.parameter_count), dtype), statistics)

    def select(self, runs: Sequence[int]) -> "Network":
        """A copy that holds only these runs."""
        return Network(self.architecture, self.flat[list(runs)], self.statistics[list(runs)])


def initialize(
    architecture: Architecture,
    rngs: Sequence[np.random.Generator],
    scheme: str = "he",
    dtype: DTypeLike = float,
) -> Network:
    """One network for each generator: normally distributed weights, and biases of zero."""
    network = Network.zeros(architecture, len(rngs), dtype)
    for layer in network.layers:
        shape = layer.weights.shape[1:]
        for run, rng in enumerate(rngs):
            layer.weights[run] = rng.standard_normal(shape) * INITIAL_SPREADS[scheme](*shape)
        if layer.gains is not None:
            layer.gains[...] = 1
    return network
