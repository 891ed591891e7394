"""The table behind any dataset, so that toy points and pixels have columns and rows too."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from engine.arrays import Array
from engine.data.datasets import Dataset, Scale, Split
from lessons.kit.array_store import ArrayStore
from lessons.mlp_lab.data import load_data, stored_table, use_of
from lessons.mlp_lab.features import add_features
from lessons.mlp_lab.recipe import Recipe
from lessons.tables.new_rows import Encoding, NewRows, cell_text, encode_rows
from lessons.tables.stored import Layout
from lessons.tables.table import Column, Table, table_split


@dataclass(frozen=True)
class Source:
    table: Table
    data: Dataset
    train: Array  # places in the table, in the order of the dataset's splits
    validation: Array
    features: tuple[str, ...] = ()  # extra inputs, which are worked out from the columns
    is_table: bool = True  # points and pixels aren't centred, so a missing one counts as 0
    test: Array | None = None
    layout: Layout = field(default_factory=Layout)
    related: str = ""  # the rows of one group in words, with {name} for its column
    all_names: tuple[str, ...] = ()  # also of the columns that are no input

    @classmethod
    def of(cls, recipe: Recipe, arrays: ArrayStore) -> "Source":
        data, stored = load_data(recipe, arrays), stored_table(recipe, arrays)
        if stored is None:
            return cls._of_numbers(data, recipe.extra_inputs)
        table = stored.table(use_of(recipe, stored))
        train, validation, test = table_split(
            table, np.random.default_rng(recipe.sample), recipe.rows
        )
        layout = stored.origin.layout if stored.origin else Layout()
        related = stored.rows_sharing(table.group or "", "{name}")
        names = tuple(column.name for column in stored.columns)
        source = cls(table, data, train, validation, test=test, layout=layout, related=related)
        return replace(source, all_names=names)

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

    def groups_in(self, split: Split) -> Array:
        """Numbers the validation or test rows so that related ones share a number."""
        rows = self.test if split is self.data.test else self.validation
        groups = self.table.groups
        return np.arange(len(split.x)) if groups is None or rows is None else groups[rows]

    def with_features(self, rows: NewRows) -> NewRows:
        return rows._replace(x=add_features(rows.x, self.features))

    @property
    def encoding(self) -> Encoding:
        table, data = self.table, self.data
        return Encoding(table.inputs, data.input_scales, data.train.x.dtype)

    def encode(self, cells: Mapping[str, Sequence[str]], dates: str | None = None) -> NewRows:
        return self.with_features(encode_rows(self.encoding, cells, dates, is_typed=True))
