"""A multilayer perceptron: the forward pass, and the backward pass that mirrors it.

Each layer does:  dropout -> multiply by weights -> (normalize) -> add biases -> activation.
The last layer has no activation: the loss turns its raw outputs into predictions.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np

from engine.arrays import Array
from engine.mlp.parameters import Layer, Network
from engine.parts import batch_norm, dropout
from engine.parts.activations import ACTIVATIONS

# For each layer, the dropout gate on its inputs, or None. Gate 0 is on the network's inputs.
Gates: TypeAlias = Sequence[Array | None]


class Trace(NamedTuple):
    """What one layer computed. The backward pass needs it again."""

    inputs: Array  # after dropout
    normalized: batch_norm.Normalized | None
    z: Array  # before the activation
    outputs: Array


def forward(
    network: Network, x: Array, gates: Gates | None = None, *, training: bool = False
) -> list[Trace]:
    """Passes x, shape (runs, examples, inputs) or (examples, inputs), through every layer."""
    return list(_layer_by_layer(network, x, gates, training))


def raw_outputs(network: Network, x: Array, gates: Gates | None = None) -> Array:
    """The last layer's values at test time, shape (runs, examples, outputs).

    No backward pass follows, so each layer's values can be forgotten as the next takes over.
    """
    for trace in _layer_by_layer(network, x, gates, training=False):
        x = trace.outputs
    return x


def _layer_by_layer(
    network: Network, x: Array, gates: Gates | None, training: bool
) -> Iterator[Trace]:
    activation = ACTIVATIONS[network.architecture.activation]
    normalize = batch_norm.normalize_batch if training else batch_norm.normalize_for_testing
    last = len(network.layers) - 1
    for depth, (weights, biases, gains) in enumerate(network.layers):
        if gates and (gate := gates[depth]) is not None:
            x = dropout.forward(x, gate)
        z = x @ weights
        normalized = None
        if gains is not None:
            normalized = normalize(z, network.running[depth])
            z = normalized.values * gains
        z += biases
        outputs = z if depth == last else activation.apply(z)
        yield Trace(x, normalized, z, outputs)
        x = outputs


def backward(
    network: Network,
    traces: Sequence[Trace],
    gradient: Array,
    into: Sequence[Layer],
    gates: Gates | None = None,
) -> None:
    """Applies the chain rule, last layer first, after a forward pass in training.

    gradient starts as d loss / d outputs. The gradient of each parameter is written to `into`,
    which has the shape of network.layers.
    """
    activation = ACTIVATIONS[network.architecture.activation]
    for depth in reversed(range(len(traces))):
        layer, trace, result = network.layers[depth], traces[depth], into[depth]
        np.add.reduce(gradient, axis=1, keepdims=True, out=result.biases)
        if trace.normalized is not None:
            np.sum(gradient * trace.normalized.values, axis=1, keepdims=True, out=result.gains)
            gradient = batch_norm.backward(gradient * layer.gains, trace.normalized)
        np.matmul(trace.inputs.mT, gradient, out=result.weights)
        if depth == 0:
            return
        gradient = gradient @ layer.weights.mT
        if gates and (gate := gates[depth]) is not None:
            gradient = dropout.backward(gradient, gate)
        below = traces[depth - 1]
        gradient *= activation.slope(below.z, below.outputs)
