"""A table whose columns are understood: its stored form, and the dataset made from it."""

import json
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from engine.arrays import Array
from engine.data.datasets import (
    Dataset,
    Scale,
    Split,
    encode_classes,
    split_rows,
    split_sizes,
    task_for,
)
from lessons.kit.array_store import ArrayStore
from lessons.kit.reply import Refusal
from lessons.kit.text import number, quoted
from lessons.mlp_lab.tabular.dates import CYCLE_DAYS, DAYS_A_YEAR

# Tables with more numbers than this use float32, which halves their memory and time.
WIDE = 100_000
# In standard deviations. One mistyped cell shouldn't swamp the loss of all the other rows.
FARTHEST_INPUT = 10
FARTHEST_TARGET = 1e9
MOST_CLASSES_DRAWN = 3
# Two categories that no cell spells out: the rare ones together, and a box that isn't ticked.
OTHER, EMPTY = "(other)", "(empty)"


class Notation(NamedTuple):
    """How a column's cells were written, so that new ones are read in the same way."""

    decimal: str = "point"  # or "comma". The other mark groups thousands
    unit: str | None = None  # such as "$" or "kg". None where that wasn't recorded
    spellings: Sequence[Sequence[str]] = ()  # pairs: a cell, and the category that it counts as
    case_matters: bool = False
    missing: Sequence[str] = ()  # folded cells that mean "missing", besides the usual ones
    dates: str = ""  # the order of a date's parts, as in dates.py. Such values are in years
    cycles: Sequence[str] = ()  # those of CYCLE_DAYS in which the network is told a date's place


class Column(NamedTuple):
    name: str
    values: Array  # numbers, or positions in `categories`. NaN is a missing cell
    categories: tuple[str, ...] = ()
    notation: Notation = Notation()

    @property
    def missing(self) -> Array:
        return np.isnan(self.values)

    @property
    def width(self) -> int:
        """How many of a network's inputs or outputs it takes."""
        return (
            len(self.categories) if len(self.categories) > 2 else 1 + 2 * len(self.notation.cycles)
        )

    def recoded(self, values: Array, categories: Sequence[str]) -> "Column":
        """Has other categories, and forgets the spellings of those that are gone."""
        kept = set(categories)
        spellings = [pair for pair in self.notation.spellings if pair[1] in kept]
        return Column(
            self.name, values, tuple(categories), self.notation._replace(spellings=spellings)
        )


class Table(NamedTuple):
    inputs: tuple[Column, ...]
    target: Column  # with no missing cells
    times: Array | None = None  # in a series, numbers that put the rows in order of time

    def only(self, rows: Array) -> "Table":
        """Takes these rows. Each column keeps its categories, so the network's inputs stay."""
        *inputs, target = (
            column._replace(values=column.values[rows]) for column in (*self.inputs, self.target)
        )
        return Table(tuple(inputs), target, None if self.times is None else self.times[rows])


def put_table(table: Table, arrays: ArrayStore) -> str:
    """Stores each distinct value once, so a cell takes one or two bytes and loses no digits."""
    columns = (*table.inputs, table.target)
    words = json.dumps([[each.name, each.categories, each.notation._asdict()] for each in columns])
    parts: dict[str, Array] = {"words": np.frombuffer(words.encode(), np.uint8)}
    for place, column in enumerate(columns):
        distinct, codes = np.unique(column.values, return_inverse=True)
        parts[f"distinct{place}"] = distinct
        parts[f"codes{place}"] = codes.astype(np.min_scalar_type(len(distinct)))
    if table.times is not None:
        parts["times"] = np.unique(table.times, return_inverse=True)[1].astype(np.uint16)
    return arrays.put(**parts)


def get_table(reference: str, arrays: ArrayStore) -> Table:
    parts = arrays.get(reference)
    columns = []
    for place, (name, categories, *written) in enumerate(json.loads(parts["words"].tobytes())):
        values = parts[f"distinct{place}"][parts[f"codes{place}"]]
        notation = Notation(**written[0]) if written else Notation()  # 0.1.0 stored none
        columns.append(Column(name, values, tuple(categories), notation))
    return Table(tuple(columns[:-1]), columns[-1], parts.get("times"))


def table_split(
    table: Table, rng: np.random.Generator, most_rows: int = 0
) -> tuple[Array, Array, Array]:
    """Returns the places of the training, validation and test rows, in the dataset's order."""
    if table.times is not None:
        ends = np.cumsum(split_sizes(len(table.times)))[:2]
        in_order = table.times.argsort(kind="stable")
        train, validation, test = map(rng.permutation, np.split(in_order, ends))
        return train[: most_rows or None], validation, test
    target = table.target
    labels = target.values.astype(int) if target.categories else np.zeros(len(target.values), int)
    return split_rows(labels, rng, most_rows)


def table_dataset(table: Table, rng: np.random.Generator, most_rows: int = 0) -> Dataset:
    target, classes = table.target, len(table.target.categories)
    rows = table_split(table, rng, most_rows)
    scales = tuple(
        scale
        for column in table.inputs
        for scale in (_scale(column, rows[0]), *[Scale()] * (column.width - 1))
    )
    dtype = np.float32 if len(target.values) * len(scales) > WIDE else np.float64
    x = network_inputs(table.inputs, scales, np.dtype(dtype))
    target_scale = _scale(target, rows[0])
    if classes:
        y = encode_classes(target.values.astype(int), classes)
    else:
        y = _scaled_target(target, target_scale)
    train, validation, test = (Split(x[chosen], y[chosen].astype(dtype)) for chosen in rows)
    return Dataset(
        task_for(classes),
        train,
        validation,
        test,
        input_names=tuple(name for column in table.inputs for name in _input_names(column)),
        class_names=target.categories,
        target_mean=target_scale.mean,
        target_scale=target_scale.spread,
        target_name=target.name,
        input_scales=scales,
        axes=_axes(table),
    )


def input_places(columns: Sequence[Column]) -> list[slice]:
    """Returns which of the network's inputs each column fills."""
    ends = np.cumsum([column.width for column in columns]).tolist()
    return [slice(end - column.width, end) for column, end in zip(columns, ends, strict=True)]


def network_inputs(columns: Sequence[Column], scales: Sequence[Scale], dtype: np.dtype) -> Array:
    """Encodes the columns, shape (rows, inputs). `scales` are a dataset's `input_scales`."""
    placed = zip(columns, input_places(columns), strict=True)
    return np.hstack([_inputs(column, scales[at.start]).astype(dtype) for column, at in placed])


def _scale(column: Column, training_rows: Array) -> Scale:
    known = column.values[training_rows]
    known = known[~np.isnan(known)]
    if column.categories or not len(known):
        return Scale()
    spread = float(known.std()) if np.ptp(known) else 0
    return Scale(float(known.mean()), spread or 1.0)


def _inputs(column: Column, scale: Scale) -> Array:
    """Encodes a column. A missing number is the training mean, and a missing category none."""
    values = column.values[:, None]
    if len(column.categories) > 2:
        return values == np.arange(column.width)
    if column.categories:
        return np.nan_to_num(values, nan=0.5)
    scaled = (values - scale.mean) / scale.spread
    # A place in a cycle is a point on a circle, so that December lies next to January.
    days = (values - 1970) * DAYS_A_YEAR
    angles = [2 * np.pi * days / CYCLE_DAYS[cycle] for cycle in column.notation.cycles]
    waves = [wave(angle) for angle in angles for wave in (np.sin, np.cos)]
    return np.nan_to_num(np.hstack([scaled, *waves])).clip(-FARTHEST_INPUT, FARTHEST_INPUT)


def _input_names(column: Column) -> list[str]:
    chosen = column.categories[-column.width :]
    waves = [
        f"{column.name}: {wave} of the {cycle}"
        for cycle in column.notation.cycles
        for wave in ("sine", "cosine")
    ]
    return [f"{column.name} = {category}" for category in chosen] or [column.name, *waves]


def _scaled_target(target: Column, scale: Scale) -> Array:
    distances = np.abs(target.values - scale.mean)
    if distances.max() > FARTHEST_TARGET * scale.spread:
        raise Refusal(
            f"In {quoted(target.name)}, {number(target.values[distances.argmax()])} is so far from "
            "the other values that it would be all that the loss measures. Correct or remove it."
        )
    return (target.values[:, None] - scale.mean) / scale.spread


def _axes(table: Table) -> int:
    classes = len(table.target.categories)
    wanted = 2 if classes else 1
    plain = not any(each.categories or each.notation.cycles for each in table.inputs)
    drawable = classes <= MOST_CLASSES_DRAWN and plain
    return wanted if drawable and len(table.inputs) == wanted else 0
