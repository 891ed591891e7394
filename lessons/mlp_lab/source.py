"""The table behind any dataset, so that toy points and pixels have columns and rows too."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from engine.arrays import Array
from engine.data.datasets import Dataset, Scale
from lessons.kit.array_store import ArrayStore
from lessons.mlp_lab.bundled import BUNDLED
from lessons.mlp_lab.data import load_data
from lessons.mlp_lab.features import add_features
from lessons.mlp_lab.recipe import Recipe
from lessons.mlp_lab.tabular.new_rows import NewRows, cell_text, encode_rows
from lessons.mlp_lab.tabular.table import Column, Table, get_table, table_split


@dataclass(frozen=True)
class Source:
    table: Table
    data: Dataset
    train: Array  # places in the table, in the order of the dataset's splits
    validation: Array
    features: tuple[str, ...] = ()  # extra inputs, which are worked out from the columns
    is_table: bool = True  # points and pixels aren't centred, so a missing one counts as 0

    @classmethod
    def of(cls, recipe: Recipe, arrays: ArrayStore) -> "Source":
        data, bundled = load_data(recipe, arrays), BUNDLED.get(recipe.dataset)
        if recipe.table:
            table = get_table(recipe.table.cells, arrays)
        elif bundled and bundled.table:
            table = bundled.table()
        else:
            return cls._of_numbers(data, recipe.extra_inputs)
        train, validation, _ = table_split(table, np.random.default_rng(recipe.sample), recipe.rows)
        return cls(table, data, train, validation)

    @classmethod
    def _of_numbers(cls, data: Dataset, features: tuple[str, ...]) -> "Source":
        data = replace(data, input_scales=data.input_scales or (Scale(),) * data.axes)
        x = np.concatenate([data.train.x, data.validation.x])
        columns = tuple(
            Column(data.input_names[place], (x[:, place] * scale.spread).astype(float).round(4))
            for place, scale in enumerate(data.input_scales)
        )
        target = Column(data.target_name, np.zeros(len(x)), data.class_names)
        train, validation = np.split(np.arange(len(x)), [len(data.train.x)])
        return cls(Table(columns, target), data, train, validation, features, is_table=False)

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.table.inputs]

    def cells(self, row: int) -> dict[str, str]:
        """Writes a row's inputs so that `encode` reads them back."""
        return {each.name: cell_text(each, each.values[row]) for each in self.table.inputs}

    def encode(self, cells: Mapping[str, Sequence[str]]) -> NewRows:
        rows = encode_rows(self.table, self.data, cells)
        return rows._replace(x=add_features(rows.x, self.features))
