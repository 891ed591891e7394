"""Where a transformer keeps its numbers: one flat row, seen as embeddings and blocks.

An optimizer updates the whole row at once, and a file of it can be mapped into memory.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from engine.arrays import Array
from engine.parts.dense import Dense
from engine.parts.layer_norm import Norm

EXPANSION = 4  # a block's hidden layer is this many times as wide as a token's vector


@dataclass(frozen=True)
class Architecture:
    vocabulary: int  # how many different tokens there are
    context: int  # the most tokens that it can read
    width: int  # the numbers in a token's vector. The heads share them equally
    heads: int
    layers: int

    @property
    def parameter_count(self) -> int:
        width, hidden = self.width, EXPANSION * self.width
        norm, attention = 2 * width, 4 * width * (width + 1)
        mlp = hidden * (width + 1) + width * (hidden + 1)
        embeddings = (self.vocabulary + self.context) * width
        return embeddings + self.layers * (norm + attention + norm + mlp) + norm


class Block(NamedTuple):
    """One layer: attention, then a small MLP."""

    attention_norm: Norm
    to_heads: Dense  # makes the queries, keys and values, side by side
    from_heads: Dense
    mlp_norm: Norm
    expand: Dense
    contract: Dense


class Transformer:
    def __init__(self, architecture: Architecture, flat: Array) -> None:
        self.architecture, self.flat = architecture, flat
        width, used = architecture.width, 0

        def take(*shape: int) -> Array:
            nonlocal used
            start, used = used, used + math.prod(shape)
            return flat[start:used].reshape(shape)

        def norm() -> Norm:
            return Norm(take(width), take(width))

        def dense(inputs: int, outputs: int) -> Dense:
            return Dense(take(outputs, inputs), take(outputs))

        self.token_vectors = take(architecture.vocabulary, width)
        self.position_vectors = take(architecture.context, width)
        self.blocks = [
            Block(
                attention_norm=norm(),
                to_heads=dense(width, 3 * width),
                from_heads=dense(width, width),
                mlp_norm=norm(),
                expand=dense(width, EXPANSION * width),
                contract=dense(EXPANSION * width, width),
            )
            for _ in range(architecture.layers)
        ]
        self.final_norm = norm()

    @classmethod
    def zeros(cls, architecture: Architecture, dtype: DTypeLike = np.float32) -> "Transformer":
        return cls(architecture, np.zeros(architecture.parameter_count, dtype))


def initialize(
    architecture: Architecture, rng: np.random.Generator, dtype: DTypeLike = np.float32
) -> Transformer:
    """Small random weights, gains of one and biases of zero."""
    model = Transformer.zeros(architecture, dtype)
    matrices, norms = [model.token_vectors, model.position_vectors], [model.final_norm]
    for block in model.blocks:
        matrices += [part.weights for part in block if isinstance(part, Dense)]
        norms += [part for part in block if isinstance(part, Norm)]
    for matrix in matrices:
        matrix[...] = rng.normal(0, 0.5 / math.sqrt(matrix.shape[1]), matrix.shape)
    for norm in norms:
        norm.gains[...] = 1
    return model
