"""Dropout: in training, each example sees the network with some neurons switched off.

p is the probability of dropping a neuron. A gate is a mask with its scale multiplied in.
"""

from typing import Literal, TypeAlias

import numpy as np

from engine.arrays import Array

Scaling: TypeAlias = Literal["inverted", "classic", "none"]


def draw_mask(rng: np.random.Generator, examples: int, p: Array) -> Array:
    """True where a neuron is kept. p has one rate a neuron; each example gets its own row."""
    return rng.random((examples, len(p)), dtype=np.float32) >= p


def training_gate(mask: Array, p: Array, scaling: Scaling = "inverted") -> Array:
    """mask / (1 - p) in inverted dropout, which keeps the layer's mean. Otherwise the mask."""
    if scaling == "inverted":
        return mask / (1 - p)
    return mask.astype(p.dtype)


def testing_gate(p: Array, scaling: Scaling = "inverted") -> Array | None:
    """1 - p in classic dropout, which scales at test time. Otherwise there is no gate."""
    return 1 - p if scaling == "classic" else None


def forward(values: Array, gate: Array) -> Array:
    return values * gate


def backward(gradient: Array, gate: Array) -> Array:
    """Applies the forward pass's gate: a dropped neuron had no say, so it gets no blame."""
    return gradient * gate


def plain_loss(x: Array, y: Array, weights: Array) -> float:
    return float(np.mean((x @ weights - y) ** 2))


def penalty(x: Array, weights: Array, p: float) -> float:
    """What dropout adds to linear regression's loss: L2, each weight counted by its input.

    A gated input has the mean x and the variance x^2 p / (1 - p). The mean of a squared error is
    the square of its mean plus its variance, so averaged over all masks

        loss with dropout = plain loss + p / (1 - p) * sum(weight^2 * mean(x^2))

    x has the shape (examples, inputs), weights (inputs,) and y (examples,).
    """
    return p / (1 - p) * float(weights**2 @ np.mean(x**2, axis=0))


def sampled_losses(
    rng: np.random.Generator, x: Array, y: Array, weights: Array, p: float, passes: int
) -> Array:
    """The loss of each pass over the examples. Every example gets a new mask on every pass."""
    rates = np.full(len(weights), p)
    masks = draw_mask(rng, passes * len(x), rates).reshape(passes, *x.shape)
    thinned = forward(x, training_gate(masks, rates))
    return np.mean((thinned @ weights - y) ** 2, axis=1)
