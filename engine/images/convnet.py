"""A small convolutional network: its forward pass, its backward pass and its training loop.

Each block does:  convolve -> add biases -> ReLU -> max pool.
One ordinary layer then turns the last block's maps into a raw output for each class.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from engine.arrays import Array
from engine.images.convolution import (
    apply_filters,
    filter_gradient,
    image_gradient,
    max_pool,
    max_pool_gradient,
    output_size,
    unfold,
)
from engine.parts.activations import relu
from engine.parts.losses import cross_entropy_gradient, softmax
from engine.parts.optimizers import Adam

# Small first weights leave little of their noise in the learned filters. A deep network would
# need larger ones.
INITIAL_SPREAD = 0.03


class Block(NamedTuple):
    filters: int
    size: int
    stride: int = 1
    padding: int = 0
    pool: int = 1


@dataclass(frozen=True)
class Design:
    side: int  # of the square, one-channel images
    blocks: tuple[Block, ...]
    classes: int

    @property
    def weight_shapes(self) -> list[tuple[int, ...]]:
        """Each block's filters, then the last layer's weights. The last axis is the outputs."""
        side, channels = self.side, 1
        shapes: list[tuple[int, ...]] = []
        for block in self.blocks:
            shapes.append((block.size, block.size, channels, block.filters))
            side = output_size(side, block.size, block.stride, block.padding) // block.pool
            channels = block.filters
        return [*shapes, (side * side * channels, self.classes)]

    @property
    def parameter_count(self) -> int:
        return sum(math.prod(shape) + shape[-1] for shape in self.weight_shapes)


class ConvNet:
    """Holds all parameters in `flat`, for the optimizer. Weights and biases are views of it."""

    def __init__(self, design: Design, flat: Array) -> None:
        self.design, self.flat = design, flat
        self.weights: list[Array] = []
        self.biases: list[Array] = []
        for shape in design.weight_shapes:
            count, outputs = math.prod(shape), shape[-1]
            self.weights.append(flat[:count].reshape(shape))
            self.biases.append(flat[count : count + outputs])
            flat = flat[count + outputs :]


def initialize(design: Design, rng: np.random.Generator, dtype: DTypeLike = float) -> ConvNet:
    """Normally distributed weights, and biases of zero."""
    network = ConvNet(design, np.zeros(design.parameter_count, dtype))
    for weights in network.weights:
        weights[...] = rng.standard_normal(weights.shape) * INITIAL_SPREAD
    return network


class Trace(NamedTuple):
    """What one block computed. The backward pass needs it again."""

    inputs: Array
    unfolded: Array  # every window of the inputs
    maps: Array  # the feature maps, after ReLU
    pooled: Array


def forward(network: ConvNet, images: Array) -> tuple[Array, list[Trace]]:
    """Turns images, (examples, side, side, 1), into raw outputs, (examples, classes)."""
    x, traces = images, []
    for depth, block in enumerate(network.design.blocks):
        unfolded = unfold(x, block.size, block.stride, block.padding)
        z = apply_filters(unfolded, network.weights[depth])
        z += network.biases[depth]
        maps = relu(z)
        traces.append(Trace(x, unfolded, maps, max_pool(maps, block.pool)))
        x = traces[-1].pooled
    return x.reshape(len(x), -1) @ network.weights[-1] + network.biases[-1], traces


def backward(network: ConvNet, traces: Sequence[Trace], gradient: Array) -> Array:
    """Turns d loss / d outputs into d loss / d flat by the chain rule, last layer first."""
    result = ConvNet(network.design, np.zeros_like(network.flat))
    features = traces[-1].pooled
    result.weights[-1][...] = features.reshape(len(features), -1).T @ gradient
    result.biases[-1][...] = gradient.sum(axis=0)
    gradient = (gradient @ network.weights[-1].T).reshape(features.shape)
    for depth in reversed(range(len(traces))):
        inputs, unfolded, maps, pooled = traces[depth]
        _, _, stride, padding, pool = network.design.blocks[depth]
        # ReLU's slope matters only where a value won its block, so it is applied before unpooling.
        gradient = np.multiply(gradient, pooled > 0, out=np.empty_like(pooled))  # laid out alike
        result.biases[depth][...] = gradient.sum(axis=(0, 1, 2))
        gradient = max_pool_gradient(maps, pooled, gradient, pool)
        result.weights[depth][...] = filter_gradient(unfolded, gradient)
        if depth:
            gradient = image_gradient(inputs, gradient, network.weights[depth], stride, padding)
    return result.flat


# Predicting this many images at a time keeps the windows small enough for the processor's cache.
CHUNK = 50


def train(
    network: ConvNet,
    images: Array,
    labels: Array,
    epochs: int,
    rate: float,
    rng: np.random.Generator,
    batch_size: int = 32,
) -> Iterator[int]:
    """Trains in place with Adam, at a rate that falls to zero. Yields each epoch as it ends."""
    targets = np.eye(network.design.classes, dtype=images.dtype)[labels]
    optimizer = Adam(network.flat, rate)
    steps = epochs * math.ceil(len(images) / batch_size)
    for epoch in range(1, epochs + 1):
        order = rng.permutation(len(images))
        for first in range(0, len(images), batch_size):
            batch = order[first : first + batch_size]
            outputs, traces = forward(network, images[batch])
            gradient = backward(network, traces, cross_entropy_gradient(outputs, targets[batch]))
            # Big steps learn fast, and small ones at the end let the weights settle.
            optimizer.rate = rate * (1 - optimizer.steps / steps)
            optimizer.step(gradient)
        yield epoch


def predict(network: ConvNet, images: Array) -> Array:
    """A probability for each class, shape (examples, classes)."""
    chunks = (images[first : first + CHUNK] for first in range(0, len(images), CHUNK))
    return softmax(np.concatenate([forward(network, chunk)[0] for chunk in chunks]))
