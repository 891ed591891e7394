"""The experiment behind /why: every remedy on a few seeds, then the best of them on more.

A seed gives a remedy and the learner's own settings the same luck, so they are compared in pairs.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import takewhile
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
from lessons.mlp_lab.remedies import EARLY_STOPPING, SHORT_RUN, Remedy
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
# In the ranking, a loss counts as this many times itself. To find the fault is worth more than to
# treat its symptom, and one change is simpler than two.
FOR_FINDING_A_FAULT, FOR_A_SECOND_CHANGE = 0.7, 1.1
AS_GOOD_AS_GONE = 0.1  # remedies that leave less of the loss than this rank alike
# A best remedy that leaves this share of a blind guess's loss has mended little.
STILL_POOR = 0.8
# Under this share of a blind guess's loss, nothing worth having is left to gain.
SOLVED_CLASSES, SOLVED_AMOUNTS = 0.02, 0.001


@dataclass(eq=False)
class Trial:
    """Final losses, one for each seed so far. They are infinite where it diverged."""

    stage: Stage
    train_losses: list[float] = field(default_factory=list)
    val_losses: list[float] = field(default_factory=list)
    is_own: bool = False
    has_diverged: bool = False  # on any seed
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
    # False where the run is too long to repeat. Then it stands for every seed.
    repeated: bool
    blind_loss: float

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

    def fits_better(self, trial: Trial) -> bool:
        """Tells whether it lowers the training loss too."""
        own = np.resize(self.own.train_losses, trial.seeds)
        return 2 * int((own >= trial.train_losses).sum()) >= trial.seeds

    def finds_fault(self, remedy: Remedy) -> bool:
        """Tells whether a repair gains by mending something, and not just by overfitting less."""
        trial, stopped = self.trials[remedy], self.trials.get(EARLY_STOPPING)
        if not remedy.is_repair or not (remedy.adds_stopping or stopped):
            return remedy.is_repair and self.fits_better(trial)
        seeds = min(trial.seeds, stopped.seeds) if stopped else 0
        rival = np.mean(stopped.val_losses[:seeds]) if stopped else math.inf
        beats_stopping = np.mean(trial.val_losses[: seeds or None]) < (1 - LEAST_GAIN) * rival
        return bool(beats_stopping or (not remedy.adds_stopping and self.fits_better(trial)))

    @property
    def ranked(self) -> list[Remedy]:
        """Best first. It leaves out repairs that owe their gain to the early stopping with them."""

        def worth(remedy: Remedy) -> float:
            trial = self.trials[remedy]
            # Beside a loss that has blown up, even a broken network would seem a full cure.
            to_beat = min(self.own_losses(trial).mean(), self.blind_loss)
            left = max(1 + float(relative(np.mean(trial.val_losses), to_beat)), AS_GOOD_AS_GONE)
            left *= FOR_FINDING_A_FAULT if self.finds_fault(remedy) and self.gain(trial) > 0 else 1
            return left * (FOR_A_SECOND_CHANGE if len(remedy.changes) > 1 else 1)

        kept = (each for each in self.trials if not each.adds_stopping or self.finds_fault(each))
        return sorted(kept, key=worth)

    @property
    def best(self) -> Remedy | None:
        """The remedy that helped most, if any did."""
        return next((each for each in self.ranked if self.helps(self.trials[each])), None)


def relative(losses: Array | np.floating, own: Array | float) -> Array:
    with np.errstate(all="ignore"):
        return np.where(np.isfinite(losses), losses / np.maximum(own, 1e-12) - 1, np.inf)


def aimed_seconds(run: Run) -> float:
    epochs = max(run.epochs, SHORT_RUN)  # a short run is set against longer ones
    return min(TIMES_THE_RUN * training_seconds(run.recipe, epochs), MOST_SECONDS)


def affordable_stage(run: Run) -> Stage:
    """Returns the run as one stage, cut short where the smallest experiment wouldn't fit."""
    an_epoch = Stage(recipe=run.recipe, epochs=1)
    rounds = FEWEST_REMEDIES, 2 * FEWEST_MORE_SEEDS
    most = int(MOST_SECONDS / sum(stacked_seconds([an_epoch] * runs) for runs in rounds))
    return Stage(recipe=run.recipe, epochs=max(1, min(run.epochs, EPOCHS.high, most)))


def experiment(
    run: Run,
    remedies: Sequence[Remedy],
    plain: Remedy | None,
    model: Model,
    report: Callable[[float], None],
) -> Findings:
    """Tries the remedies and, where none mends the run, the `plain` network."""
    data = model.data
    stage, seeds = affordable_stage(run), paired_seeds(run.recipe, MOST_SEEDS)
    train_loss, val_loss = (run.scores.get(name, math.inf) for name in ("train_loss", "val_loss"))
    repeated, own = stage.epochs == run.epochs, Trial(stage, is_own=True)
    if run.stages == (stage,) or not repeated:  # a resumed run is trained anew, as the copies are
        own.train_losses, own.val_losses = [train_loss], [val_loss]
        own.has_diverged = run.diverged_at is not None
    control = [own] if repeated else []

    trials, first = _first_round(run, {each: Trial(each.applied(stage)) for each in remedies}, own)
    spent = _cost([*trials.values(), *control], first)
    _extend([*trials.values(), *control], seeds[:first], data)
    report(FIRST_ROUND_SHARE)
    blind = baseline_loss(data)
    floor = (SOLVED_CLASSES if data.class_names else SOLVED_AMOUNTS) * blind
    untried, linear = len(remedies) - len(trials), linear_beside(model)
    found = Findings(own, trials, untried, linear, own.val_losses[0] < floor, repeated, blind)

    spent += _confirm(found, control, first, aimed_seconds(run) - spent, MOST_SECONDS - spent, data)
    left = np.mean(trials[best].val_losses) if (best := found.best) else math.inf
    if plain and not found.is_solved and left > STILL_POOR * blind:
        trial, total = Trial(plain.applied(stage)), 1 + FEWEST_MORE_SEEDS
        if spent + _cost([trial], 1) + _cost([trial, *control], total) <= MOST_SECONDS:
            trials[plain] = trial
            _extend([trial], seeds[:1], data)
            if found.is_promising(trial) and trial.val_losses[0] < (1 - LEAST_GAIN) * left:
                _extend([trial, *control], seeds[:total], data)
                trial.is_confirmed = True
    return found


def _confirm(
    found: Findings, control: list[Trial], first: int, aim: float, most: float, data: Dataset
) -> float:
    """Tries the most promising remedies on more seeds, until one helps. Returns the seconds.

    The first, and any that found a fault, may go past the seconds that it aims at.
    """
    seeds, spent = paired_seeds(found.own.stage.recipe, MOST_SEEDS), 0.0
    while True:
        ahead = takewhile(lambda each: not found.helps(found.trials[each]), found.ranked)
        trials = {each: found.trials[each] for each in ahead}
        waiting = [
            r for r, each in trials.items() if found.is_promising(each) and not each.is_confirmed
        ]
        if not waiting:
            return spent
        plans = [
            ([*(trials[each] for each in waiting[:count]), *control], total)
            for count in range(FINALISTS, 0, -1)
            for total in range(MOST_SEEDS, first + FEWEST_MORE_SEEDS - 1, -1)
        ]
        fitting = [plan for plan in plans if spent + _cost(*plan) <= aim]
        is_owed = found.finds_fault(waiting[0]) and spent + _cost(*plans[-1]) <= most
        if spent and not (fitting or is_owed):
            return spent
        finalists, total = fitting[0] if fitting else plans[-1]
        spent += _cost(finalists, total)
        _extend(finalists, seeds[:total], data)
        for each in finalists:
            each.is_confirmed = True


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
        is_spare = (
            len(chosen) >= FEWEST_REMEDIES and not remedy.is_repair and remedy != EARLY_STOPPING
        )
        if fits([*chosen.values(), trial], 1, hurried=is_spare):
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
        trial.has_diverged |= result.diverged_at is not None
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
