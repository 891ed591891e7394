"""Trains several recipes on the same seeds, so that each meets the same luck."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from math import comb
from typing import Any

import numpy as np

from engine.arrays import Array
from engine.data.datasets import Dataset
from engine.data.paired import Difference, paired_difference
from engine.mlp.training import Result, stacks_of, train_many
from lessons.kit.commands.values import Whole
from lessons.kit.lab import SEED, Turn
from lessons.mlp_lab.data import load_data, size_of
from lessons.mlp_lab.model import Model, baseline_score, hyperparameters_for, score_name
from lessons.mlp_lab.planted_bugs import TRAINERS
from lessons.mlp_lab.recipe import Recipe
from lessons.mlp_lab.state import Stage

MOST_SEEDS = 20
SEEDS = Whole(1, MOST_SEEDS)


@dataclass(frozen=True, eq=False)
class Repeats:
    """One recipe's final numbers, one for each seed. NaN marks a seed on which it diverged."""

    label: str
    train_loss: Array
    val_loss: Array
    val_score: Array
    score_name: str  # accuracy or mae
    baseline: float

    @property
    def finished(self) -> Array:
        return np.isfinite(self.val_loss)

    @property
    def diverged(self) -> int:
        return int((~self.finished).sum())

    def mean(self, values: Array) -> float:
        return float(values[self.finished].mean()) if self.finished.any() else np.nan

    @property
    def mean_val_loss(self) -> float:
        return self.mean(self.val_loss)

    def results(self) -> dict[str, object]:
        return {
            "label": self.label,
            "train_losses": self.train_loss,
            "val_losses": self.val_loss,
            "val_loss": self.mean_val_loss,
            f"val_{self.score_name}": self.mean(self.val_score),
            "diverged": self.diverged,
        }


def paired_seeds(recipe: Recipe, count: int) -> list[int]:
    """Draws seeds. The recipe's own comes first, so that the learner's run is among them."""
    others = recipe.rng("repeats").integers(SEED.high, size=MOST_SEEDS - 1)
    return [recipe.seed, *map(int, others)][:count]


def repeat(
    turn: Turn[Any],
    stages: dict[str, Stage],
    seeds: Sequence[int],
    watch: Callable[[Result], None] = lambda result: None,
) -> list[Repeats]:
    """Trains each labelled recipe. A seed gives all the same first weights, order and masks."""
    # A table's target is scaled by its training rows, so fewer rows would change the loss's unit.
    unit = load_data(list(stages.values())[-1].recipe, turn.arrays).target_scale
    found = []
    for label, stage in stages.items():
        data = load_data(stage.recipe, turn.arrays)
        numbers = np.full((len(seeds), 3), np.nan)
        for row, result in train_stacked([stage.on_seed(seed) for seed in seeds], data):
            watch(result)
            if result.diverged_at is None:
                score = Model(stage.recipe, data, result.network).score(data.validation)
                kept = result.kept_epoch
                numbers[row] = result.train_loss[kept], result.val_loss[kept], score
        train, val = numbers.T[:2] * (data.target_scale / unit) ** 2
        scores = numbers[:, 2]
        found.append(Repeats(label, train, val, scores, score_name(data), baseline_score(data)))
        turn.report(len(found) / len(stages))
    return found


def stacks_for(stages: Sequence[Stage]) -> Iterator[list[int]]:
    """Groups the places of stages on one dataset that can train together."""
    if stages:
        size = size_of(stages[0].recipe)
        runs = [
            each.recipe.hyperparameters(size.inputs, size.outputs, each.epochs) for each in stages
        ]
        yield from stacks_of(runs, size.train + size.validation)


def train_stacked(
    stages: Sequence[Stage], data: Dataset, *, val_curve: bool = True
) -> Iterator[tuple[int, Result]]:
    """Yields places and results a stack at a time, so that not all networks are in memory."""
    for places in stacks_for(stages):
        stack = [stages[place] for place in places]
        runs = [hyperparameters_for(each.recipe, data, each.epochs) for each in stack]
        streams = [each.recipe.streams() for each in stack]
        trainer = TRAINERS[stack[0].recipe.mistake]
        results = train_many(runs, streams, data, trainer, val_curve=val_curve)
        yield from zip(places, results, strict=True)


def difference(first: Repeats, second: Repeats, comparisons: int = 1) -> Difference | None:
    """Compares validation losses on the seeds where both finished. It takes two of those."""
    both = first.finished & second.finished
    if both.sum() < 2:
        return None
    return paired_difference(first.val_loss[both], second.val_loss[both], comparisons)


def best_of(swept: Sequence[Repeats]) -> Repeats | None:
    """Picks the lowest mean loss among those that diverged least, as survivors look too good."""
    usable = [each for each in swept if each.finished.any()]
    return min(usable, key=lambda each: (each.diverged, each.mean_val_loss), default=None)


def tied_with(best: Repeats, swept: Sequence[Repeats]) -> list[Repeats]:
    """Lists those that aren't clearly worse than the best.

    The best was picked after the results were in, so the test allows for every pair.
    """
    pairs = comb(len(swept), 2)
    return [
        each
        for each in swept
        if each is not best
        and each.diverged == best.diverged
        and not ((found := difference(best, each, pairs)) and found.is_clear)
    ]
