"""Every setting that decides how a run comes out."""

import math
from typing import Annotated, NamedTuple, Self

from pydantic import model_validator

from engine.data.shapes import SHAPES
from engine.mlp.hyperparameters import Hyperparameters, Streams
from engine.mlp.parameters import Architecture
from engine.parts.dropout import Scaling
from lessons.kit.lab import SEED, LabState
from lessons.kit.values import Choice, Rate, Whole, YesNo
from lessons.mlp_lab import values
from lessons.mlp_lab.bundled import BUNDLED
from lessons.mlp_lab.planted_bugs import Mistake

TOYS = (*SHAPES, "curve")
UPLOAD = "upload"
TRAINING_STREAM = "training"
DATASET = Choice(*TOYS, *BUNDLED, UPLOAD)
DATA_SETTINGS = ("dataset", "points", "noise", "sample", "rows", "table")


class UploadedTable(NamedTuple):
    cells: str  # a reference to the learner's arrays
    rows: int
    inputs: int
    outputs: int


class Recipe(LabState):
    dataset: Annotated[str, DATASET] = "moons"
    points: Annotated[int, values.POINTS] = 40
    noise: Annotated[float, values.NOISE] = 0.3
    sample: Annotated[int, SEED] = 0  # 0 is the draw that the lessons were written for
    # Points, noise and features are for the toy datasets. These two are for the others.
    rows: Annotated[int, Whole(0, values.POINTS.high)] = 0  # the most to train on; 0 is all
    table: UploadedTable | None = None
    features: Annotated[tuple[str, ...], values.Features()] = ()
    layers: Annotated[tuple[int, ...], values.Widths()] = (8, 8)
    activation: Annotated[str, values.ACTIVATION] = "relu"
    init: Annotated[str, values.INITIALIZATION] = "he"
    batch_norm: Annotated[bool, YesNo()] = False
    optimizer: Annotated[str, values.OPTIMIZER] = "adam"
    lr: Annotated[float, values.LEARNING_RATE] = 0.03
    batch: Annotated[int, values.BATCH] = 8
    dropout: Annotated[float, Rate()] = 0.0
    layer_dropout: Annotated[tuple[float, ...], values.Rates()] = ()  # replaces dropout
    input_dropout: Annotated[float, Rate()] = 0.0
    scaling: Annotated[Scaling, values.SCALING] = "inverted"
    mistake: Mistake = "none"
    l1: Annotated[float, values.PENALTY] = 0.0
    l2: Annotated[float, values.PENALTY] = 0.0
    max_norm: Annotated[float, values.MAX_NORM] = 0.0  # 0 is no limit
    patience: Annotated[int, values.PATIENCE] = 0  # 0 never stops early
    augment: Annotated[float, values.NOISE] = 0.0

    @model_validator(mode="after")
    def _has_a_rate_for_each_layer(self) -> Self:
        if self.layer_dropout and len(self.layer_dropout) != len(self.layers):
            raise ValueError("layer_dropout needs one rate for each hidden layer")
        return self

    @property
    def is_toy(self) -> bool:
        return self.dataset in TOYS

    @property
    def extra_inputs(self) -> tuple[str, ...]:
        return self.features if self.is_toy else ()

    @property
    def hidden_rates(self) -> tuple[float, ...]:
        return self.layer_dropout or (self.dropout,) * len(self.layers)

    @property
    def drops(self) -> bool:
        return any((self.input_dropout, *self.hidden_rates))

    def settings(self) -> dict[str, object]:
        return {name: getattr(self, name) for name in Recipe.model_fields}

    def differences(self, other: "Recipe") -> list[str]:
        return [name for name, value in self.settings().items() if value != getattr(other, name)]

    def has_data_of(self, other: "Recipe") -> bool:
        return not set(self.differences(other)) & set(DATA_SETTINGS)

    def architecture(self, inputs: int, outputs: int) -> Architecture:
        return Architecture((inputs, *self.layers, outputs), self.activation, self.batch_norm)

    def hyperparameters(self, inputs: int, outputs: int, epochs: int) -> Hyperparameters:
        return Hyperparameters(
            self.architecture(inputs, outputs),
            epochs,
            batch_size=self.batch,
            optimizer=self.optimizer,
            initialization=self.init,
            scaling=self.scaling,
            learning_rate=self.lr,
            dropout=(self.input_dropout, *self.hidden_rates),
            l1=self.l1,
            l2=self.l2,
            max_norm=self.max_norm or math.inf,
            jitter=self.augment,
            patience=self.patience,
        )

    def streams(self, leg: int = 0) -> Streams:
        """Going on from the last weights is a new leg, with new shuffles and masks."""
        return Streams.split(self.rng(TRAINING_STREAM, leg))
