"""The settings of one training run, and the randomness to train it with."""

import math
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from engine.mlp.parameters import Architecture
from engine.parts.dropout import Scaling

ScheduleName: TypeAlias = Literal["constant", "cosine"]


@dataclass(frozen=True)
class Hyperparameters:
    architecture: Architecture
    epochs: int
    batch_size: int = 32
    optimizer: str = "adam"
    initialization: str = "he"
    scaling: Scaling = "inverted"
    balanced: bool = False  # class weights: a rare class's examples pull harder on the weights
    schedule: ScheduleName = "constant"  # cosine lowers the rate after each epoch, towards 0
    # The runs of one stack may differ in the rest.
    learning_rate: float = 0.01
    dropout: tuple[float, ...] = ()  # a rate for the inputs, then for each hidden layer
    l1: float = 0.0
    l2: float = 0.0
    max_norm: float = math.inf
    jitter: float = 0.0  # augmentation: noise added to the inputs, new in each epoch
    patience: int = 0  # early stopping: epochs to wait for a new best; 0 never stops

    @property
    def stack_key(self) -> "Hyperparameters":
        """The settings that runs must share to train in one stack."""
        return replace(
            self, learning_rate=0, dropout=(), l1=0, l2=0, max_norm=0, jitter=0, patience=0
        )


class Streams(NamedTuple):
    """A generator for each use, so that changing one setting leaves the other draws alone."""

    weights: np.random.Generator
    order: np.random.Generator
    hidden_masks: np.random.Generator
    input_masks: np.random.Generator
    jitter: np.random.Generator
    spare: np.random.Generator  # for a subclass of Trainer that draws something of its own

    @classmethod
    def split(cls, rng: np.random.Generator) -> "Streams":
        return cls(*rng.spawn(len(cls._fields)))
