"""A finished run put to use: its answers in the table's own words, at the cutoff chosen for it."""

from dataclasses import dataclass

import numpy as np

from engine.arrays import Array
from engine.data.datasets import Dataset, Split, decode_classes
from engine.data.detection import Counts, Tradeoff
from engine.data.importance import permutation_importance
from lessons.kit.array_store import ArrayStore
from lessons.mlp_lab.cost import rows_seconds
from lessons.mlp_lab.data import size_of
from lessons.mlp_lab.features import add_features
from lessons.mlp_lab.model import Model
from lessons.mlp_lab.recipe import Recipe
from lessons.mlp_lab.runs import model_of
from lessons.mlp_lab.source import Source
from lessons.mlp_lab.state import Cutoff, Run
from lessons.tables.table import input_places

SHUFFLED_ROWS = 2000
FEWEST_SHUFFLES, MOST_SHUFFLES = 3, 20
SHUFFLING_SECONDS = 4


@dataclass(frozen=True)
class Predictor:
    run: Run
    model: Model
    source: Source

    @classmethod
    def of(cls, run: Run, arrays: ArrayStore) -> "Predictor":
        return cls(run, model_of(run, arrays), Source.of(run.recipe, arrays))

    @property
    def data(self) -> Dataset:
        return self.model.data

    def probabilities(self, x: Array) -> Array:
        """Returns a column for each class, also where there are only two."""
        outputs = self.model.predict(x).astype(float)
        return np.hstack([1 - outputs, outputs]) if outputs.shape[1] == 1 else outputs

    def answers(self, x: Array) -> list[str] | list[float]:
        """Returns the classes' names, or amounts in the target's units."""
        if self.data.class_names and (cutoff := self.run.cutoff):
            return self.in_words(cutoff.choose(self.probabilities(x)))
        return self.in_words(self.model.predict(x))

    def in_words(self, y: Array) -> list[str] | list[float]:
        if self.data.class_names:
            return [self.data.class_names[label] for label in decode_classes(y)]
        return [float(amount) for amount in self.data.in_target_units(y[:, 0])]

    def detection(self, split: Split, cutoff: Cutoff) -> tuple[Counts, Tradeoff]:
        probabilities = self.probabilities(split.x)[:, cutoff.positive]
        is_positive = decode_classes(split.y) == cutoff.positive
        counts = Counts.at(cutoff.value, probabilities, is_positive)
        return counts, Tradeoff.of(probabilities, is_positive)

    def mistakes(self) -> Array:
        """Returns places among the validation rows, worst first. Every amount is somewhat off."""
        split = self.data.validation
        order = np.argsort(-self.model.row_losses(split), kind="stable")
        if not self.data.class_names:
            return order
        is_wrong = np.not_equal(self.answers(split.x), self.in_words(split.y))
        return np.asarray(order[is_wrong[order]])

    def importance(self) -> dict[str, Array]:
        """Returns what each shuffle of a column adds to the validation loss, or to the MAE of
        amounts. The most important column comes first."""
        x, y = (each[:SHUFFLED_ROWS] for each in self.data.validation)
        places = input_places(self.source.table.inputs)
        measure = self.model.loss if self.data.class_names else self.model.score

        def error(columns: Array) -> float:
            return measure(Split(add_features(columns, self.source.features), y))

        recipe = self.run.recipe
        rises = permutation_importance(
            error, x[:, : places[-1].stop], places, shuffles_for(recipe), recipe.rng("importance")
        )
        named = zip(self.source.names, np.nan_to_num(rises).clip(-1e100, 1e100), strict=True)
        return dict(sorted(named, key=lambda each: -each[1].mean()))


def rarer_class(data: Dataset) -> int:
    """Returns the one of two classes with fewer training rows, or else the second."""
    return 1 if data.train.y.mean() <= 0.5 else 0


def shuffle_seconds(recipe: Recipe) -> float:
    """Bounds the time to shuffle each column once."""
    size = size_of(recipe)
    return size.inputs * rows_seconds(recipe, min(size.validation, SHUFFLED_ROWS))


def shuffles_for(recipe: Recipe) -> int:
    affordable = int(SHUFFLING_SECONDS / shuffle_seconds(recipe))
    return min(max(affordable, FEWEST_SHUFFLES), MOST_SHUFFLES)
