"""A learner's settings. The walk isn't saved: it follows from them and the number of steps."""

from functools import lru_cache
from typing import Annotated, Self

import numpy as np
from pydantic import Field, model_validator

from engine.gradients.descent import LOOK_AHEAD, Descent, descend, mini_batches, rate_limits
from engine.parts.optimizers import OPTIMIZERS, Momentum, Optimizer, inverse_decay
from lessons.gradient_descent.terrains import EXAMPLES, TERRAINS, Terrain, own_valley
from lessons.kit.commands.typed import BadValue
from lessons.kit.commands.values import Choice, Number, Rate, Value, Whole
from lessons.kit.lab import LabState
from lessons.kit.reply import Results

MAX_STEPS = 20_000
# With a slower decay, a walk could look safe for LOOK_AHEAD steps and still run away.
LEAST_DECAY = 0.001


class BatchSize(Value):
    """A whole number that is asked for as text, like the other options of /set."""

    def parse(self, raw: object) -> int:
        return Whole(1, EXAMPLES).parse(raw)


class Decay(Number):
    """How fast the learning rate shrinks: 0, or at least LEAST_DECAY."""

    def parse(self, raw: object) -> float:
        if 0 < (decay := super().parse(raw)) < LEAST_DECAY:
            raise BadValue(f"Use a decay of at least {LEAST_DECAY}, or 0 for a constant rate.")
        return decay


SURFACE = Choice(*TERRAINS)
OPTIMIZER = Choice(*OPTIMIZERS)
LEARNING_RATE = Number(1e-6, 100, ("0.001", "0.01", "0.1", "0.2", "0.5", "1"))
MOMENTUM = Number(0, 0.99, ("0.5", "0.8", "0.9", "0.99"))
BATCH = BatchSize()
DECAY = Decay(0, 1, ("0", "0.01", "0.1", "1"))
NAMES = {
    "sgd": "SGD",
    "momentum": "Momentum",
    "adagrad": "AdaGrad",
    "rmsprop": "RMSProp",
    "adam": "Adam",
}


Steepness = Annotated[float, Field(ge=0.01, le=1000)]


class DescentState(LabState):
    subject = ("surface",)

    surface: Annotated[str, SURFACE] = "bowl"
    optimizer: Annotated[str, OPTIMIZER] = "sgd"
    lr: Annotated[float, LEARNING_RATE] = 0.1
    decay: Annotated[float, DECAY] = 0.0
    momentum: Annotated[float, MOMENTUM] = 0.9
    batch: Annotated[int, BATCH] = EXAMPLES
    dropout: Annotated[float, Rate()] = 0.3
    start_x: float | None = None  # None is the surface's own start
    start_y: float | None = None
    steps: Annotated[int, Field(ge=0, le=MAX_STEPS)] = 0
    valley: tuple[Steepness, Steepness] | None = None  # an exercise's surface, a x² + b y²

    @model_validator(mode="after")
    def _starts_on_the_map(self) -> Self:
        if not self.terrain.holds(np.array(self.start)):
            raise ValueError("start_x and start_y must be on the surface's map")
        return self

    @property
    def shareable(self) -> tuple[str, ...]:
        walk = ("decay", "start_x", "start_y", "steps")
        return ("seed", "surface", "optimizer", "lr", "momentum", "batch", "dropout", *walk)

    @property
    def terrain(self) -> Terrain:
        return own_valley(*self.valley) if self.valley else TERRAINS[self.surface]

    @property
    def start(self) -> tuple[float, float]:
        x, y = self.terrain.start
        return (
            x if self.start_x is None else self.start_x,
            y if self.start_y is None else self.start_y,
        )

    @property
    def uses_batches(self) -> bool:
        return self.batch < self.terrain.surface.examples

    @property
    def rate_limit(self) -> float | None:
        """The learning rate above which theory says that it diverges, where theory can say."""
        limits = rate_limits(self.terrain.surface, self._new_optimizer())
        return None if limits is None or self.uses_batches else float(limits.min())

    def descend(self) -> Descent:
        batches = (
            mini_batches(self.rng("batches"), EXAMPLES, self.batch) if self.uses_batches else None
        )
        return descend(self.terrain.surface, self._new_optimizer(), self.steps, batches)

    def constant_twin(self) -> Descent | None:
        """Repeats a noisy walk without its decay, on the same batches. Other walks have no twin."""
        has_twin = self.decay and self.uses_batches and self.steps
        return _remembered_walk(self.changed(decay=0)) if has_twin else None

    def seconds(self, steps: int) -> float:
        """Estimates what a walk of this length costs."""
        one = 2e-4 * steps if self.surface == "network" else 3e-5 * (steps + LOOK_AHEAD)
        return 2 * one if self.decay and self.uses_batches else one

    def settings(self) -> dict[str, object]:
        curvatures = self.terrain.surface.curvatures
        known = {"max_curvature": max(curvatures)} if curvatures else {}
        start = {"start_x": self.start[0], "start_y": self.start[1]}
        return self.model_dump(exclude={"valley"}) | start | known

    def facts(self) -> Results:
        slopes = self.terrain.surface.gradient(*self.start)
        return super().facts() | {
            "own_start": self.start != self.terrain.start,
            "level_start": not slopes.any(),
            "level_y": not slopes[1],
        }

    def _new_optimizer(self) -> Optimizer:
        weights = np.array(self.start, float)
        optimizer = (
            Momentum(weights, self.lr, self.momentum)
            if self.optimizer == "momentum"
            else OPTIMIZERS[self.optimizer](weights, self.lr)
        )
        optimizer.schedule = inverse_decay(self.decay) if self.decay else None
        return optimizer


# A reply's words, numbers and picture all read the same twin.
_remembered_walk = lru_cache(maxsize=1)(DescentState.descend)
