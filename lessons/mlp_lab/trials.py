"""The experiment behind /why: every remedy on a few seeds, then the best of them on more.

A seed gives a remedy and the learner's own settings the same luck, so they are compared in pairs.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

import numpy as np

from engine.arrays import Array
from engine.data.datasets import Dataset
from engine.data.paired import paired_difference
from lessons.kit.script.perform import BUDGET_SECONDS
from lessons.mlp_lab.cost import stacked_seconds, training_seconds
from lessons.mlp_lab.data import size_of
from lessons.mlp_lab.model import Model, baseline_loss
from lessons.mlp_lab.recipe import BATCH, DATA_SETTINGS, EPOCHS, Recipe
from lessons.mlp_lab.remedies import Remedy
from lessons.mlp_lab.repeats import paired_seeds, train_stacked
from lessons.mlp_lab.state import Run, Stage

MOST_SEEDS, MOST_FIRST_SEEDS, FEWEST_MORE_SEEDS = 6, 3, 2
FEWEST_REMEDIES, FINALISTS = 4, 2
# The experiment aims at this many times the run's cost, and the first round at a share of that.
TIMES_THE_RUN, FIRST_ROUND_SHARE = 10, 0.6
LINEAR_EPOCHS, LINEAR_SECONDS = 100, 2
MOST_SECONDS = BUDGET_SECONDS - LINEAR_SECONDS - 2  # the rest is for loading and drawing
# To help is to lower validation loss by these shares: on average, and on every seed.
LEAST_GAIN, LEAST_GAIN_ON_A_SEED = 0.05, 0.02
# Under this share of a blind guess's loss, nothing worth having is left to gain.
SOLVED_CLASSES, SOLVED_AMOUNTS = 0.02, 0.001


@dataclass(eq=False)
class Trial:
    """Final losses, one for each seed so far. They are infinite where it diverged."""

    stage: Stage
    train_losses: list[float] = field(default_factory=list)
    val_losses: list[float] = field(default_factory=list)
    is_own: bool = False
    is_confirmed: bool = False  # it has been tried on seeds that played no part in choosing it

    @property
    def seeds(self) -> int:
        return len(self.val_losses)


class Linear(NamedTuple):
    """How a model with no hidden layer does."""

    val_loss: float
    differs: bool  # from the run, by more than the luck of which examples are for validation


Trials: TypeAlias = dict[Remedy, Trial]


@dataclass(frozen=True)
class Findings:
    own: Trial  # the learner's settings
    trials: Trials
    untried: int  # remedies for which there was no time
    linear: Linear
    is_solved: bool
    # False where the run was resumed or is too long to repeat. Then it stands for every seed.
    repeated: bool

    def own_losses(self, trial: Trial) -> Array:
        """Returns the validation losses of the learner's settings on the trial's seeds."""
        return np.resize(self.own.val_losses, trial.seeds)

    def changes(self, trial: Trial) -> Array:
        """Returns how validation loss moved on each seed: −0.1 is a tenth lower."""
        return relative(np.array(trial.val_losses), self.own_losses(trial))

    def gain(self, trial: Trial) -> float:
        """Returns the share by which the average validation loss fell."""
        return -float(relative(np.mean(trial.val_losses), self.own_losses(trial).mean()))

    def is_promising(self, trial: Trial) -> bool:
        return self.gain(trial) >= LEAST_GAIN and not self.is_solved

    def helps(self, trial: Trial) -> bool:
        steady = bool((self.changes(trial) < -LEAST_GAIN_ON_A_SEED).all())
        return trial.is_confirmed and steady and self.is_promising(trial)

    @property
    def ranked(self) -> list[Remedy]:
        return sorted(self.trials, key=lambda remedy: -self.gain(self.trials[remedy]))

    @property
    def best(self) -> Remedy | None:
        """The remedy that helped most, if any did."""
        return next((each for each in self.ranked if self.helps(self.trials[each])), None)


def relative(losses: Array | np.floating, own: Array | float) -> Array:
    with np.errstate(all="ignore"):
        return np.where(np.isfinite(losses), losses / np.maximum(own, 1e-12) - 1, np.inf)


def aimed_seconds(run: Run) -> float:
    return min(TIMES_THE_RUN * training_seconds(run.recipe, run.epochs), MOST_SECONDS)


def affordable_stage(run: Run) -> Stage:
    """Returns the run as one stage, cut short where the smallest experiment wouldn't fit."""
    an_epoch = Stage(recipe=run.recipe, epochs=1)
    rounds = FEWEST_REMEDIES, 2 * FEWEST_MORE_SEEDS
    most = int(MOST_SECONDS / sum(stacked_seconds([an_epoch] * runs) for runs in rounds))
    return Stage(recipe=run.recipe, epochs=max(1, min(run.epochs, EPOCHS.high, most)))


def experiment(
    run: Run, remedies: Sequence[Remedy], model: Model, report: Callable[[float], None]
) -> Findings:
    data = model.data
    stage, seeds = affordable_stage(run), paired_seeds(run.recipe, MOST_SEEDS)
    train_loss, val_loss = (run.scores.get(name, math.inf) for name in ("train_loss", "val_loss"))
    own, repeated = Trial(stage, [train_loss], [val_loss], is_own=True), run.stages == (stage,)
    control = [own] if repeated else []

    trials, first = _first_round(run, {each: Trial(each.applied(stage)) for each in remedies}, own)
    spent = _cost([*trials.values(), *control], first)
    _extend([*trials.values(), *control], seeds[:first], data)
    report(FIRST_ROUND_SHARE)
    floor = (SOLVED_CLASSES if data.class_names else SOLVED_AMOUNTS) * baseline_loss(data)
    untried, linear = len(remedies) - len(trials), linear_beside(model)
    found = Findings(own, trials, untried, linear, val_loss < floor, repeated)

    # The first finalist is always tried. Others follow while time is left and none has helped.
    waiting = [trials[each] for each in found.ranked if found.is_promising(trials[each])]
    is_first = True
    while waiting and not found.best:
        plans = [
            ([*waiting[:count], *control], total)
            for count in range(FINALISTS, 0, -1)
            for total in range(MOST_SEEDS, first + FEWEST_MORE_SEEDS - 1, -1)
        ]
        fitting = [plan for plan in plans if spent + _cost(*plan) <= aimed_seconds(run)]
        if not fitting and not is_first:
            break
        finalists, total = fitting[0] if fitting else plans[-1]
        spent, is_first = spent + _cost(finalists, total), False
        _extend(finalists, seeds[:total], data)
        for each in finalists:
            each.is_confirmed = True
        waiting = [each for each in waiting if not each.is_confirmed]
    return found


def _first_round(run: Run, trials: Trials, own: Trial) -> tuple[Trials, int]:
    """Chooses the remedies and the number of seeds, and leaves time to confirm any winner."""
    aim = FIRST_ROUND_SHARE * aimed_seconds(run)

    def fits(tried: Sequence[Trial], seeds: int, *, hurried: bool) -> bool:
        first = _cost([*tried, own], seeds)
        second = max(stacked_seconds([each.stage, own.stage] * FEWEST_MORE_SEEDS) for each in tried)
        return first + second <= MOST_SECONDS and (first <= aim or not hurried)

    for seeds in range(MOST_FIRST_SEEDS, 1, -1):
        if trials and fits(list(trials.values()), seeds, hurried=True):
            return trials, seeds
    chosen: Trials = {}
    for remedy, trial in trials.items():
        if fits([*chosen.values(), trial], 1, hurried=len(chosen) >= FEWEST_REMEDIES):
            chosen[remedy] = trial
    return chosen, 1


def _cost(trials: Sequence[Trial], seeds: int) -> float:
    return stacked_seconds([each.stage for each in trials for _ in range(each.seeds, seeds)])


def _extend(trials: Sequence[Trial], seeds: Sequence[int], data: Dataset) -> None:
    """Trains each trial on the seeds that it hasn't been trained on yet."""
    wanted = [(trial, seed) for trial in trials for seed in seeds[trial.seeds :]]
    stages = [trial.stage.on_seed(seed) for trial, seed in wanted]
    for place, result in train_stacked(stages, data, val_curve=False):
        trial, kept = wanted[place][0], result.kept_epoch
        # The learner's own settings are credited with what they reached before any divergence.
        counts = (result.diverged_at is None or trial.is_own) and np.isfinite(result.val_loss[kept])
        trial.train_losses.append(float(result.train_loss[kept]) if counts else math.inf)
        trial.val_losses.append(float(result.val_loss[kept]) if counts else math.inf)


def linear_stage(recipe: Recipe) -> Stage:
    """Returns a model with no hidden layer, and settings that bring it near its best."""
    rate = 0.3 / math.sqrt(size_of(recipe).inputs)
    linear = Recipe(layers=(), init="small", lr=rate, batch=BATCH.high, l2=1e-3, patience=20)
    data = {name: getattr(recipe, name) for name in (*DATA_SETTINGS, "features")}
    linear = linear.changed(**data)
    most = int(LINEAR_SECONDS / stacked_seconds([Stage(recipe=linear, epochs=1)]))
    return Stage(recipe=linear, epochs=min(LINEAR_EPOCHS, most))


def linear_model(recipe: Recipe, data: Dataset) -> Model:
    stage = linear_stage(recipe)
    ((_, result),) = train_stacked([stage], data)
    return Model(stage.recipe, data, result.network)


@np.errstate(all="ignore")
def linear_beside(model: Model) -> Linear:
    data = model.data
    losses = linear_model(model.recipe, data).row_losses(data.validation)
    own = model.row_losses(data.validation)
    differs = not np.isfinite(own).all() or paired_difference(own, losses).is_clear
    return Linear(float(losses.mean()), differs)
