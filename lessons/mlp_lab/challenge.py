"""The challenge "make it overfit, then fix it": a learner's own points, and how a fix is scored."""

import math
from typing import NamedTuple

import numpy as np

from engine.data.datasets import Split
from engine.data.shapes import SHAPES, make_points
from lessons.kit.array_store import ArrayStore
from lessons.kit.lesson import Call
from lessons.mlp_lab.data import load_data
from lessons.mlp_lab.features import add_features
from lessons.mlp_lab.model import Model
from lessons.mlp_lab.recipe import DATA_SETTINGS, Recipe
from lessons.mlp_lab.runs import train_run
from lessons.mlp_lab.state import MlpState, Run

PATTERNS = ("moons", "circles", "xor")
POINTS, NOISE = 60, 0.35
FIRST_LAYERS = (2,)  # too few neurons to overfit with
DATA_COMMANDS = ("dataset", "upload", "load", "reset", "undo")  # each may change the points
HIDDEN_POINTS = 4000
GUESSING_LOSS = math.log(2)
# Overfitting: validation loss ends at these multiples of its own best, and of the training loss.
OVERFIT_RISE, OVERFIT_GAP = 1.5, 2

# The reference is whichever of these has the lowest validation loss, as a learner would choose.
CURES: tuple[dict[str, object], ...] = (
    {"dropout": 0.3},
    {"l2": 0.01},
    {"patience": 10},
    {"augment": 0.3},
)
CURE_LAYERS, CURE_EPOCHS = (16, 16), 60


class Score(NamedTuple):
    loss: float
    accuracy: float
    reference_loss: float

    @property
    def gain(self) -> float:
        """0 is no better than tossing a coin, and 1 is as good as the reference."""
        room = max(GUESSING_LOSS - self.reference_loss, 0.05)
        return max(0.0, (GUESSING_LOSS - self.loss) / room)


def variant(number: int) -> Recipe:
    """Where a learner starts. `number` is from 1 to 2^31 - 1."""
    pattern = PATTERNS[number % len(PATTERNS)]
    return Recipe(dataset=pattern, points=POINTS, noise=NOISE, sample=number, layers=FIRST_LAYERS)


def fixed_settings() -> set[str]:
    """Those that a lesson must leave unlocked."""
    return {*DATA_SETTINGS, "layers"}


def is_on(run: Run, start: Recipe) -> bool:
    """Whether it learned from the learner's own points, and from nothing else."""
    return all(leg.recipe.has_data_of(start) for leg in run.legs)


def overfits(run: Run) -> bool:
    scores = run.scores
    return (
        run.diverged_at is None
        and scores.get("val_loss", 0) >= OVERFIT_GAP * scores.get("train_loss", math.inf)
        and scores.get("val_loss", 0) >= OVERFIT_RISE * scores.get("best_val_loss", math.inf)
    )


def overfit_run(state: MlpState, start: Recipe) -> Run | None:
    """The latest that overfits the learner's own points."""
    return next((run for run in reversed(state.runs) if is_on(run, start) and overfits(run)), None)


def back_on(state: MlpState, start: Recipe) -> MlpState:
    """The learner's own points, with the network and its settings as they are."""
    return state.changed(**{name: getattr(start, name) for name in DATA_SETTINGS})


def keeps_data(call: Call) -> bool:
    return (
        call.command.name not in DATA_COMMANDS and not call.options.given().keys() & DATA_SETTINGS
    )


def hidden_points(start: Recipe, secret: int) -> Split:
    """The same pattern and noise. A secret of 256 bits is far beyond any seed that can be typed."""
    rngs = np.random.default_rng([secret, start.sample]).spawn(3)
    return make_points(SHAPES[start.dataset], rngs, HIDDEN_POINTS, start.noise).train


def reference_run(start: Recipe, arrays: ArrayStore) -> Run:
    state = MlpState.model_validate(start.settings()).changed(layers=CURE_LAYERS)
    data = load_data(start, arrays)
    runs = [train_run(state.changed(**cure), CURE_EPOCHS, data, arrays) for cure in CURES]
    return min(runs, key=lambda run: run.scores.get("val_loss", math.inf))


def judge(run: Run, arrays: ArrayStore, start: Recipe, secret: int) -> Score:
    hidden = hidden_points(start, secret)
    reference_loss, _ = _measure(reference_run(start, arrays), arrays, hidden)
    return Score(*_measure(run, arrays, hidden), reference_loss)


def _measure(run: Run, arrays: ArrayStore, hidden: Split) -> tuple[float, float]:
    model = Model.saved(run, load_data(run.recipe, arrays), arrays)
    chance_of_one = model.predict(add_features(hidden.x, run.recipe.features)).astype(float)
    chance_of_truth = np.where(hidden.y == 1, chance_of_one, 1 - chance_of_one)
    loss = -np.log(np.maximum(chance_of_truth, 1e-12)).mean()
    return float(loss), float((chance_of_truth > 0.5).mean())
