"""The challenge "make it overfit, then fix it": a learner's own points, and how a fix is scored."""

import hashlib
import math
from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from engine.data.datasets import Split
from engine.data.shapes import SHAPES, make_points
from lessons.kit.array_store import ArrayStore
from lessons.kit.challenge import Challenge, ChallengeRun
from lessons.kit.cost import expect
from lessons.kit.reply import Reply
from lessons.kit.text import number, percent
from lessons.mlp_lab.cost import holding_cost
from lessons.mlp_lab.data import load_data
from lessons.mlp_lab.features import add_features
from lessons.mlp_lab.model import Model
from lessons.mlp_lab.recipe import DATA_SETTINGS, Recipe
from lessons.mlp_lab.runs import train_run
from lessons.mlp_lab.state import MlpState, Run
from lessons.mlp_lab.wording import describe_changes

PATTERNS = ("moons", "circles", "xor")
POINTS, NOISE = 60, 0.35
FIRST_LAYERS = (2,)  # too few neurons to overfit with
DATA_COMMANDS = ("dataset", "upload", "load", "reset", "undo")  # each may change the points
HIDDEN_POINTS = 4000
GUESSING_LOSS = math.log(2)
OFTEN_RIGHT = 0.65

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
    """Returns the settings that a learner starts from."""
    pattern = PATTERNS[number % len(PATTERNS)]
    return Recipe(dataset=pattern, points=POINTS, noise=NOISE, sample=number, layers=FIRST_LAYERS)


class NetworkChallenge(Challenge[MlpState]):
    settings = (*DATA_SETTINGS, "layers")

    @property
    def start(self) -> Recipe:
        return variant(self.variant)

    @property
    def points(self) -> str:
        return f"{self.start.points} {self.start.dataset} points"

    @property
    def data_key(self) -> str:
        return self.start.data_key

    def is_loaded(self, state: MlpState) -> bool:
        return state.has_data_of(self.start)

    def load(self, state: MlpState, *, afresh: bool) -> MlpState:
        first = self.start.settings()
        return state.changed(**(first if afresh else {name: first[name] for name in DATA_SETTINGS}))

    def describe_changes(self, before: MlpState, after: MlpState) -> str:
        return describe_changes(before, after, most=8)

    def keeps_points(self, command: str, options: Collection[str]) -> bool:
        return command not in DATA_COMMANDS and set(options).isdisjoint(DATA_SETTINGS)

    def runs(self, state: MlpState) -> list[ChallengeRun]:
        start, current = self.start, state.current_run
        return [
            for_homework(
                run,
                counts=all(stage.recipe.has_data_of(start) for stage in run.stages),
                is_current=run is current,
            )
            for run in state.runs
        ]

    def score(self, saved: str, arrays: ArrayStore, secret: int) -> Reply:
        score = judge(Run.model_validate_json(saved), arrays, self.start, secret)
        text = (
            f"On {HIDDEN_POINTS:,} hidden points your loss is **{number(score.loss)}**, with "
            f"{percent(score.accuracy)} right. Tossing a coin gives {number(GUESSING_LOSS)}, and "
            f"a good standard fix gives {number(score.reference_loss)} on your points. You got "
            f"**{percent(score.gain)}** of the way there."
        )
        if not score.gain and score.accuracy > OFTEN_RIGHT:
            text += " It is often right, but the loss punishes it for being so sure when wrong."
        results = {f"hidden_{name}": value for name, value in score._asdict().items()}
        return Reply(text=text, results=results | {"gain": score.gain})


def for_homework(run: Run, *, counts: bool, is_current: bool) -> ChallengeRun:
    finished, losses = run.diverged_at is None, None
    if finished and {"train_loss", "val_loss", "best_val_loss"} <= run.scores.keys():
        losses = run.scores["train_loss"], run.scores["val_loss"], run.scores["best_val_loss"]
    key = hashlib.sha256(f"{run.weights}{run.recipe.model_dump_json()}".encode()).hexdigest()[:20]
    saved = run.model_dump_json() if finished and run.weights else None
    return ChallengeRun(run.number, counts, is_current, losses, key, saved)


def hidden_points(start: Recipe, secret: int) -> Split:
    """Draws more of the pattern. A secret of 256 bits is beyond any seed that can be typed."""
    rngs = np.random.default_rng([secret, start.sample]).spawn(3)
    return make_points(SHAPES[start.dataset], rngs, HIDDEN_POINTS, start.noise).train


def reference_run(start: Recipe, arrays: ArrayStore) -> Run:
    state = MlpState.model_validate(start.settings()).changed(layers=CURE_LAYERS)
    data = load_data(start, arrays)
    runs = [train_run(state.changed(**cure), CURE_EPOCHS, data, arrays) for cure in CURES]
    return min(runs, key=lambda run: run.scores.get("val_loss", math.inf))


def judge(run: Run, arrays: ArrayStore, start: Recipe, secret: int) -> Score:
    expect(holding_cost(run.recipe))
    hidden = hidden_points(start, secret)
    reference_loss, _ = _measure(reference_run(start, arrays), arrays, hidden)
    return Score(*_measure(run, arrays, hidden), reference_loss)


def _measure(run: Run, arrays: ArrayStore, hidden: Split) -> tuple[float, float]:
    model = Model.saved(run, load_data(run.recipe, arrays), arrays)
    chance_of_one = model.predict(add_features(hidden.x, run.recipe.features)).astype(float)
    chance_of_truth = np.where(hidden.y == 1, chance_of_one, 1 - chance_of_one)
    loss = -np.log(np.maximum(chance_of_truth, 1e-12)).mean()
    return float(loss), float((chance_of_truth > 0.5).mean())
