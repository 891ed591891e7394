"""Regularizes a stack of networks: dropout gates for every layer, and ways to keep weights small.

Penalties and limits leave the biases alone. Their strengths have the shape (runs, 1, 1).
"""

from collections.abc import Sequence
from itertools import accumulate, pairwise

import numpy as np

from engine.arrays import Array
from engine.mlp.hyperparameters import Hyperparameters
from engine.mlp.parameters import Layer
from engine.parts import dropout


class GateMaker:
    def __init__(self, runs: Sequence[Hyperparameters], dtype: np.dtype[np.generic]) -> None:
        widths = runs[0].architecture.sizes[:-1]
        by_layer = np.array([run.dropout or [0] * len(widths) for run in runs], dtype)
        by_neuron = np.repeat(by_layer, widths, axis=1)
        self.input_rates, self.hidden_rates = np.split(by_neuron, [widths[0]], axis=1)
        self.hidden_columns = [slice(*ends) for ends in pairwise(accumulate([0, *widths[1:]]))]
        self.scaling = runs[0].scaling

    def for_training(
        self,
        examples: int,
        input_rngs: Sequence[np.random.Generator],
        hidden_rngs: Sequence[np.random.Generator],
    ) -> list[Array | None]:
        """A new mask for each example, shape (runs, examples, neurons) in each layer."""
        return self._by_layer(
            self._draw(self.input_rates, examples, input_rngs),
            self._draw(self.hidden_rates, examples, hidden_rngs),
        )

    def for_testing(self) -> list[Array | None]:
        return self._by_layer(
            dropout.testing_gate(self.input_rates[:, None], self.scaling),
            dropout.testing_gate(self.hidden_rates[:, None], self.scaling),
        )

    def _draw(
        self, rates: Array, examples: int, rngs: Sequence[np.random.Generator]
    ) -> Array | None:
        if not rates.any():
            return None
        masks = [dropout.draw_mask(rng, examples, p) for rng, p in zip(rngs, rates, strict=True)]
        return dropout.training_gate(np.array(masks), rates[:, None], self.scaling)

    def _by_layer(self, inputs: Array | None, hidden: Array | None) -> list[Array | None]:
        if hidden is None:
            return [inputs, *[None] * len(self.hidden_columns)]
        # Arithmetic on a copy is quicker than on a view with gaps in it.
        return [inputs, *(hidden[..., columns].copy() for columns in self.hidden_columns)]


def add_penalty_gradients(
    layers: Sequence[Layer], gradients: Sequence[Layer], l1: Array, l2: Array
) -> None:
    """Adds the gradient of  l1 * sum(|w|) + l2 / 2 * sum(w^2).  l2 is torch's weight_decay."""
    has_l1 = np.count_nonzero(l1)
    for layer, gradient in zip(layers, gradients, strict=True):
        pull = l2 * layer.weights
        gradient.weights[...] += l1 * np.sign(layer.weights) + pull if has_l1 else pull


def limit_norms(layers: Sequence[Layer], max_norm: Array) -> None:
    """Shrinks each neuron's incoming weights until their length is at most max_norm."""
    for layer in layers:
        lengths = np.linalg.norm(layer.weights, axis=1, keepdims=True)
        layer.weights[...] /= np.maximum(1, lengths / max_norm)
