"""Sends new rows through the encoding of the table that a network was trained on.

    table = get_table(recipe.table.cells, arrays)    # or BUNDLED[name].table()
    data = load_data(recipe, arrays)
    rows = encode_rows(table, data, {"Age": ["30", ""], "sex": ["female", "Male"]})
    rows.x          # what the network reads: a row of the training file gives what it gave then
    rows.remarks    # what is missing, unreadable, new or far out of range

Each stored column has a `Notation`, which says how its cells were read: the decimal mark, the unit,
merged spellings, markers such as NA that were real answers, and the order of a date's parts. The
scales come from the dataset, so they are those of the run's own training rows. A date's value is in
years, which `cell_text` writes out, and it may fill several inputs (`input_places`).

Rows that are read with a table, and then held back, need no second reading. `table.only(rows)`
parts them, and `network_inputs(held.inputs, data.input_scales, data.train.x.dtype)` encodes them.
A series in time has `table.times`, and the rows to hold back from it are the latest.
"""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import Literal, NamedTuple

import numpy as np

from engine.arrays import Array
from engine.data.datasets import Dataset
from lessons.kit.uploads.body import same_name
from lessons.kit.uploads.grid import tidy_cell
from lessons.mlp_lab.tabular.categories import spelling_key
from lessons.mlp_lab.tabular.columns import TextColumn
from lessons.mlp_lab.tabular.dates import DAY_FIRST, MONTH_FIRST, date_text
from lessons.mlp_lab.tabular.table import EMPTY, OTHER, Column, Table, network_inputs

# A number is far out when it is beyond the table's range by this share of that range.
FAR = 0.25

Kind = Literal["missing", "unreadable", "new", "far"]


class Remark(NamedTuple):
    """An unreadable cell counts as missing. So does a new category, unless there is OTHER."""

    kind: Kind
    column: str  # the table's name for it
    rows: list[int]  # places among the new rows, from 0
    cell: str  # the first of them, as it was written


class NewRows(NamedTuple):
    x: Array  # (rows, inputs)
    columns: tuple[Column, ...]  # the table's inputs, with the new rows' values
    remarks: list[Remark]
    absent: list[str]  # the table's inputs that weren't given. They are "missing" in every row
    unused: list[str]  # given names that aren't inputs, such as the target's


def encode_rows(table: Table, data: Dataset, cells: Mapping[str, Sequence[str]]) -> NewRows:
    """Encodes raw cells, given by column name in any order. `data` is made from `table`.

    There must be at least one column, and all must be equally long. Names are matched exactly, or
    else whatever their case, spaces, hyphens and underscores. A file's are `column_names(header)`.
    """
    count = len(next(iter(cells.values())))
    names = [column.name for column in table.inputs]
    loose = {same_name(name): name for name in cells if name not in names}
    given = {name: name if name in cells else loose.get(same_name(name)) for name in names}
    columns: list[Column] = []
    remarks: list[Remark] = []
    for column in table.inputs:
        name = given[column.name]
        texts = [""] * count if name is None else cells[name]
        text = TextColumn(column.name, texts, range(count), column.notation.missing)
        values, kinds = (_categories if column.categories else _numbers)(column, text)
        columns.append(column._replace(values=values[text.codes]))
        remarks += _remarks(text, kinds)
    return NewRows(
        network_inputs(columns, data.input_scales, data.train.x.dtype),
        tuple(columns),
        remarks,
        absent=[name for name in names if given[name] is None],
        unused=[name for name in cells if name not in given.values()],
    )


def cell_text(column: Column, value: float) -> str:
    """Writes one of a column's values for people, and so that `encode_rows` reads it back."""
    if np.isnan(value):
        return ""
    if column.categories:
        return column.categories[int(value)]
    if column.notation.dates:
        return date_text(value)
    return f"{value:.15g}".replace(".", "," if column.notation.decimal == "comma" else ".")


def _remarks(text: TextColumn, kinds: dict[Kind, Array]) -> Iterator[Remark]:
    for kind, chosen in kinds.items():
        if rows := np.flatnonzero(chosen[text.codes]).tolist():
            yield Remark(kind, text.name, rows, text.texts[rows[0]])


def _numbers(column: Column, text: TextColumn) -> tuple[Array, dict[Kind, Array]]:
    """Reads the distinct cells. A number may leave out the column's unit, but not have another."""
    # A file that was saved elsewhere may show another decimal mark than the training table's.
    (mark,) = text.decimal_marks if len(text.decimal_marks) == 1 else [column.notation.decimal]
    values, unit = text.numbers(mark), column.notation.unit
    if column.notation.dates:
        is_year = (values >= 1000) & (values < 3000)
        values = np.where(is_year, values, text.dates(_date_order(column, text)))
    elif unit is not None:
        values[(text.units != "") & (text.units != unit)] = np.nan
    known = column.values[~column.missing]
    margin = FAR * np.ptp(known) if len(known) else 0
    low, high = known.min(initial=np.inf) - margin, known.max(initial=-np.inf) + margin
    far = (values < low) | (values > high)
    return values, {"missing": text.blank, "unreadable": np.isnan(values) & ~text.blank, "far": far}


def _date_order(column: Column, text: TextColumn) -> str:
    """Takes the order that the new cells show, as 25/01/2024 does, or else the training table's."""
    day, month = (np.isnan(text.dates(order)) for order in (DAY_FIRST, MONTH_FIRST))
    if (month > day).any() == (day > month).any():
        return column.notation.dates
    return DAY_FIRST if (month > day).any() else MONTH_FIRST


def _categories(column: Column, text: TextColumn) -> tuple[Array, dict[Kind, Array]]:
    places = {name: place for place, name in enumerate(column.categories)}
    places |= {cell: places[name] for cell, name in column.notation.spellings}
    key = partial(spelling_key, case_matters=column.notation.case_matters)
    loose = {key(cell): place for cell, place in places.items()}
    values = np.array(
        [
            places.get(tidy_cell(cell), np.nan if marker else loose.get(key(cell), np.nan))
            for cell, marker in zip(text.distinct, text.no_category, strict=True)
        ],
        float,
    )
    missing, new = np.isnan(values) & text.no_category, np.isnan(values) & ~text.no_category
    values[missing], values[new] = places.get(EMPTY, np.nan), places.get(OTHER, np.nan)
    return values, {"missing": missing & np.isnan(values), "new": new}
