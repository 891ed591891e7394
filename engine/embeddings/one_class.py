"""Learning from one class alone: a head says how far an example lies from those that it knows.

Examples have the shape (examples, numbers).
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from engine.arrays import Array
from engine.data.datasets import Dataset, Split
from engine.mlp.hyperparameters import Hyperparameters, Streams
from engine.mlp.network import raw_outputs
from engine.mlp.parameters import Architecture, Network
from engine.mlp.training import Trainer

CODE_SIZE = 2


class Head(NamedTuple):
    """A model of one class: its examples' mean and, optionally, an autoencoder of how they vary."""

    mean: Array
    autoencoder: Network | None = None

    def expected(self, x: Array) -> Array:
        """Reconstructs x from what was learned: the mean, or the autoencoder's output."""
        if self.autoencoder is None:
            return np.broadcast_to(self.mean, x.shape)
        return self.mean + raw_outputs(self.autoencoder, x - self.mean)[0]

    def distances(self, x: Array) -> Array:
        """sqrt(sum((x - expected)^2)), for each example."""
        return np.linalg.norm(x - self.expected(x), axis=-1)


def fit_mean(examples: Array) -> Head:
    return Head(examples.mean(axis=0))


def autoencoder_for(examples: Array) -> Architecture:
    return Architecture((examples.shape[1], CODE_SIZE, examples.shape[1]), "linear")


def fit_autoencoder(examples: Array, epochs: int, rng: np.random.Generator) -> Head:
    """Trains a network to squeeze each example into two numbers, and rebuild it from those."""
    mean = examples.mean(axis=0)
    # At a spread of 1, one learning rate suits any examples.
    spread = np.linalg.norm(examples - mean) / len(examples) ** 0.5 or 1.0
    own = Split((examples - mean) / spread, (examples - mean) / spread)
    architecture = autoencoder_for(examples)
    run = Hyperparameters(architecture, epochs, len(own.x), "momentum", "small", learning_rate=0.05)
    trainer = Trainer([run], [Streams.split(rng)], Dataset("regression", own, own, own, ()))
    network = trainer.train()[0].network
    for layer in network.layers:
        layer.biases[...] *= spread  # the network is linear, so this undoes the scaling
    return Head(mean, network)


def leave_one_out(examples: Array, fit: Callable[[Array], Head]) -> Array:
    """Each example's distance from a head that learned from all the others."""
    return np.array(
        [
            fit(np.delete(examples, left_out, axis=0)).distances(example[None])[0]
            for left_out, example in enumerate(examples)
        ]
    )


def threshold_from(left_out: Array) -> float:
    """Returns mean + 2 standard deviations. Most new examples of the class are within that."""
    return float(left_out.mean() + 2 * left_out.std())
