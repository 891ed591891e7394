"""A table whose columns are understood: its split, and the dataset made from it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from engine.arrays import Array
from engine.data.datasets import (
    Dataset,
    Scale,
    Split,
    encode_classes,
    split_groups,
    split_rows,
    split_sizes,
    task_for,
)
from lessons.kit.reply import Refusal
from lessons.kit.text import number, quoted
from lessons.tables.dates import CYCLE_DAYS, DAYS_A_YEAR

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
    digits: int = 0  # codes such as 08028 have zeros in front, up to this many digits
    coded: bool = False  # its categories are numbers, however they are written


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


def code_name(column: Column, value: float) -> str:
    return f"{value:.15g}".zfill(column.notation.digits)


def coded_like(model: Column, column: Column) -> Column:
    """Turns a column of numbers into the model's categories, if those were made from numbers."""
    if not model.notation.coded:
        return column
    places = {name: place for place, name in enumerate(model.categories)}
    rare = places.get(OTHER, np.nan)
    coded = [places.get(code_name(model, value), rare) for value in column.values.tolist()]
    return model._replace(values=np.where(column.missing, np.nan, coded))


class Table(NamedTuple):
    inputs: tuple[Column, ...]
    target: Column  # with no missing cells
    times: Array | None = None  # in a series, numbers that put the rows in order of time
    groups: Array | None = None  # rows with the same number are related, and stay together
    group: str | None = None  # the column that relates them, besides their being copies

    def only(self, rows: Array) -> "Table":
        """Takes these rows. Each column keeps its categories, so the network's inputs stay."""
        *inputs, target = (
            column._replace(values=column.values[rows]) for column in (*self.inputs, self.target)
        )
        times, groups = (None if each is None else each[rows] for each in (self.times, self.groups))
        return Table(tuple(inputs), target, times, groups, self.group)


def table_split(
    table: Table, rng: np.random.Generator, most_rows: int = 0
) -> tuple[Array, Array, Array]:
    """Returns the places of the training, validation and test rows, in the dataset's order."""
    target, groups = table.target, table.groups
    labels = target.values.astype(int) if target.categories else np.zeros(len(target.values), int)
    if table.times is None and groups is None:
        return split_rows(labels, rng, most_rows)
    if table.times is not None:
        order = table.times.argsort(kind="stable")
    else:
        order = _groups_in_turn(np.asarray(groups), labels, rng)
    if groups is None:
        parts = np.split(order, np.cumsum(split_sizes(len(order)))[:2])
    else:
        parts = list(split_groups(order, groups))
    train, validation, test = map(rng.permutation, parts)
    return train[: most_rows or None], validation, test


def _groups_in_turn(groups: Array, labels: Array, rng: np.random.Generator) -> Array:
    """Orders the rows by their groups, which come at random but with the classes evenly spread."""
    _, first, codes, sizes = np.unique(groups, True, True, True)
    turns = np.concatenate(split_rows(labels[first], rng)).argsort()
    turns[sizes > len(groups) / 4] = -1  # it would be all of the test, so it is for training
    return np.asarray(turns[codes].argsort(kind="stable"))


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
