"""A multilayer perceptron: the forward pass, and the backward pass that mirrors it.

Each layer does:  dropout -> multiply by weights -> (normalize) -> add biases -> activation.
The last layer has no activation: the loss turns its raw outputs into predictions.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple, TypeAlias

import numpy as np

from engine.arrays import Array
from engine.mlp.parameters import Layer, Network
from engine.parts import batch_norm, dropout
from engine.parts.activations import ACTIVATIONS

# For each layer, the dropout gate on its inputs, or None. Gate 0 is on the network's inputs.
Gates: TypeAlias = Sequence[Array | None]

VALUES_AT_ONCE = 2**20  # about as many of a layer's values, or of masks, are held for each run
# Matrices are multiplied in blocks of rows. Cuts between blocks leave the rounding as it is.
BLOCK_ROWS = 384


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

    No backward pass follows, so each layer's values can be forgotten as the next takes over, and
    a large table can go through a part at a time.
    """
    outputs = []
    for rows in _row_slices(x.shape[-2], max(network.architecture.sizes[1:])):
        values = x[..., rows, :]
        for trace in _layer_by_layer(
            network, values, _gates_for(gates or (), rows), training=False
        ):
            values = trace.outputs
        outputs.append(values)
    return np.concatenate(outputs, axis=1) if len(outputs) > 1 else outputs[0]


def _gates_for(gates: Gates, rows: slice) -> Gates:
    """The gates of these examples. A gate with a single row is for all examples."""
    return [
        gate if gate is None or gate.ndim < 2 or gate.shape[-2] == 1 else gate[..., rows, :]
        for gate in gates
    ]


def _row_slices(examples: int, width: int) -> list[slice]:
    """Cuts the examples into equal parts. The last one also takes what is left over."""
    rows = BLOCK_ROWS * max(1, VALUES_AT_ONCE // (width * BLOCK_ROWS))
    cuts = [0, *range(rows, examples - rows + 1, rows), examples]
    return [slice(first, end) for first, end in pairwise(cuts)]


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
