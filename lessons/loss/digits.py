"""Ten neurons that learn to read digits, and how their answers fare on digits that are new."""

from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from engine.arrays import Array
from engine.data.datasets import Dataset, Split, accuracy, encode_classes
from engine.mlp.hyperparameters import Hyperparameters, Streams
from engine.mlp.network import raw_outputs
from engine.mlp.parameters import Architecture, Network
from engine.mlp.training import Result, Trainer
from engine.parts.calibration import Group, group_by_confidence
from engine.parts.losses import cross_entropy, softmax
from lessons.kit.data import mnist
from lessons.loss.state import LossState

# So few that the network soon knows them all, and then only grows surer.
TRAINING_DIGITS = 200
NEW_DIGITS = 2000
LEARNING_RATE = 0.1
# Confidence is rounded to the nearest tenth, so group 9 is "about 90% sure".
BORDERS = tuple(np.arange(0.05, 1, 0.1))


class Run(NamedTuple):
    result: Result
    train_accuracy: float
    rows: Array  # which of the bundled digits are the new ones
    logits: Array  # (new digits, 10)


@cache
def _inputs() -> Array:
    """Shrinks each digit to 14 × 14 pixels, from 0 to 1."""
    blocks = mnist().images.reshape(-1, 14, 2, 14, 2)
    return blocks.mean(axis=(2, 4), dtype=np.float32).reshape(len(blocks), -1) / 255


@lru_cache(maxsize=8)
def run_of(seed: int, epochs: int) -> Run:
    """Trains from weights of 0, which give each digit the same chance."""
    rng = LossState(seed=seed).rng("digits")
    order = rng.permutation(len(_inputs()))
    seen, rows = order[:TRAINING_DIGITS], order[-NEW_DIGITS:]
    train, new = (
        Split(_inputs()[each], encode_classes(mnist().labels[each], 10).astype(np.float32))
        for each in (seen, rows)
    )
    architecture = Architecture((train.x.shape[1], 10), "linear")
    settings = Hyperparameters(architecture, epochs, TRAINING_DIGITS, learning_rate=LEARNING_RATE)
    data = Dataset("many-class", train, new, new, input_names=())
    start = Network.zeros(architecture, 1, np.float32)
    (result,) = Trainer([settings], [Streams.split(rng)], data, start).train()
    on_train, on_new = (raw_outputs(result.network, each.x)[0] for each in (train, new))
    return Run(result, float(accuracy(on_train, train.y)), rows, on_new.astype(float))


def training_seconds(epochs: int) -> float:
    return 0.2 + 0.002 * epochs


@dataclass(frozen=True)
class Answers:
    """What the network says of each new digit."""

    rows: Array
    logits: Array  # after the temperature

    @classmethod
    def of(cls, state: LossState) -> "Answers":
        run = run_of(state.seed, state.epochs)
        return cls(run.rows, run.logits / state.temperature)

    @cached_property
    def labels(self) -> Array:
        return np.asarray(mnist().labels[self.rows])

    @cached_property
    def said(self) -> Array:
        return np.asarray(self.logits.argmax(axis=1))

    @cached_property
    def is_right(self) -> Array:
        return np.asarray(self.said == self.labels)

    @cached_property
    def confidence(self) -> Array:
        return np.asarray(softmax(self.logits).max(axis=1))

    @cached_property
    def losses(self) -> Array:
        return cross_entropy(self.logits[:, None], encode_classes(self.labels, 10)[:, None])

    @cached_property
    def groups(self) -> dict[int, Group]:
        return group_by_confidence(self.confidence, self.is_right, BORDERS)

    def costliest(self, count: int) -> Array:
        return np.argsort(-self.losses, kind="stable")[:count]

    def picture(self, place: int) -> Array:
        """Gives dark ink on white, from 0 to 1."""
        return np.asarray(1 - mnist().images[self.rows[place]] / 255)
