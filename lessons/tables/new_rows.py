"""Sends new rows through the encoding of the table that a network was trained on.

    rows = encode_rows(source.encoding, {"Age": ["30", ""], "sex": ["female", "Male"]})
    rows.x          # what the network reads: a row of the training file gives what it gave then
    rows.remarks    # what is missing, unreadable, new or far out of range

Each stored column has a `Notation`, which says how its cells were read: the decimal mark, the unit,
merged spellings, markers such as NA that were real answers, and the order of a date's parts. The
scales come from the dataset, so they are those of the run's own training rows. A date's value is in
years, which `cell_text` writes out, and it may fill several inputs (`input_places`).
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import Literal, NamedTuple

import numpy as np

from engine.arrays import Array
from engine.data.datasets import Scale
from lessons.kit.commands.answers import answer
from lessons.kit.reply import Refusal
from lessons.kit.text import quoted
from lessons.tables.categories import spelling_key
from lessons.tables.columns import CURRENCY, TextColumn
from lessons.tables.dates import DAY_FIRST, MONTH_FIRST, YEAR_FIRST, date_text
from lessons.tables.files.body import same_name
from lessons.tables.files.grid import tidy_cell
from lessons.tables.table import EMPTY, OTHER, Column, code_name, network_inputs

# A number is far out when it is beyond the table's range by this share of that range.
FAR = 0.25

Kind = Literal["missing", "unreadable", "new", "far"]


class Remark(NamedTuple):
    """An unreadable cell counts as missing. So does a new category, unless there is OTHER."""

    kind: Kind
    column: str  # the table's name for it
    rows: list[int]  # places among the new rows, from 0
    cell: str  # the first of them, as it was written


class Encoding(NamedTuple):
    inputs: tuple[Column, ...]  # of their values, only the range counts
    scales: Sequence[Scale]
    dtype: np.dtype


class NewRows(NamedTuple):
    x: Array  # (rows, inputs)
    columns: tuple[Column, ...]  # the table's inputs, with the new rows' values
    remarks: list[Remark]
    absent: list[str]  # the table's inputs that weren't given. They are "missing" in every row
    unused: list[str]  # given names that aren't inputs, such as the target's


def encode_rows(
    table: Encoding,
    cells: Mapping[str, Sequence[str]],
    dates: str | None = None,
    in_workbook: bool = False,
    is_typed: bool = False,  # by hand, so perhaps with mixed decimal marks
) -> NewRows:
    """Encodes raw cells, given by column name in any order. It asks where a date could be two.

    There must be at least one column, and all must be equally long. Names are matched exactly, or
    else whatever their case, spaces, hyphens and underscores. A file's are `column_names(header)`.
    """
    count = len(next(iter(cells.values())))
    names = [column.name for column in table.inputs]
    loose = {same_name(name): name for name in cells if name not in names}
    given = {name: name if name in cells else loose.get(same_name(name)) for name in names}
    columns: list[Column] = []
    remarks: list[Remark] = []
    texts = [
        TextColumn(
            each.name, cells.get(name or "", [""] * count), range(count), each.notation.missing
        )
        for each, name in zip(table.inputs, given.values(), strict=True)
    ]
    other_mark = None if in_workbook else _other_decimal_mark(table.inputs, texts)
    for column, text in zip(table.inputs, texts, strict=True):
        own, known = column.notation.decimal, column.values
        fits = is_typed and np.nanmin(known) <= text.numbers(own)[0] <= np.nanmax(known)
        decimal = own if fits else other_mark or own
        written = column._replace(notation=column.notation._replace(decimal=decimal))
        if column.categories:
            values, kinds = _categories(written, text)
        else:
            values, kinds = _numbers(written, text, dates, in_workbook)
        columns.append(column._replace(values=values[text.codes]))
        remarks += _remarks(text, kinds)
    return NewRows(
        network_inputs(columns, table.scales, table.dtype),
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


def _other_decimal_mark(columns: Sequence[Column], texts: Sequence[TextColumn]) -> str | None:
    """Gives the file's decimal mark, if each column that shows one has another than in training."""
    shown = {
        (mark, column.notation.decimal)
        for column, text in zip(columns, texts, strict=True)
        if not (column.categories or column.notation.dates)
        for mark in text.decimal_marks
    }
    return next((new for new, old in shown if new != old), None) if len(shown) == 1 else None


def _as_written(column: Column, text: TextColumn) -> Array:
    # A file that was saved elsewhere may show another decimal mark than the training table's.
    (mark,) = text.decimal_marks if len(text.decimal_marks) == 1 else [column.notation.decimal]
    return text.numbers(mark)


def _numbers(
    column: Column, text: TextColumn, dates: str | None, in_workbook: bool
) -> tuple[Array, dict[Kind, Array]]:
    """Reads the distinct cells."""
    values, known = _as_written(column, text), column.values[~column.missing]
    if column.notation.dates:
        is_year = (values >= 1000) & (values < 3000)
        values = np.where(is_year, values, text.dates(_date_order(column, text, dates)))
    elif column.notation.unit is not None:
        values = _in_unit(column.notation.unit, known, text, values, in_workbook)
    margin = FAR * np.ptp(known) if len(known) else 0
    low, high = known.min(initial=np.inf) - margin, known.max(initial=-np.inf) + margin
    far = (values < low) | (values > high)
    return values, {"missing": text.blank, "unreadable": np.isnan(values) & ~text.blank, "far": far}


def _in_unit(unit: str, known: Array, text: TextColumn, values: Array, in_workbook: bool) -> Array:
    """A number may leave out the column's unit, but not have another.

    A workbook holds bare numbers where it shows money, and holds 0.55 where it shows 55%.
    """
    largest, is_bare = np.abs(known).max(initial=0), text.units == ""
    factors = np.where(is_bare | (text.units == unit), 1, np.nan)
    if not unit:
        factors[[bool(re.fullmatch(CURRENCY, each)) for each in text.units]] = 1
        if (is_percent := text.units == "%").any():
            factors[is_percent] = _percent_factor(largest, np.abs(values[is_percent]).max())
    elif unit == "%" and in_workbook and (is_bare := is_bare & ~np.isnan(values)).any():
        factors[is_bare] = 1 / _percent_factor(np.abs(values[is_bare]).max(), largest)
    return np.asarray(values * factors)


def _percent_factor(bare: float, percent: float) -> float:
    """Tells from the largest of each whether bare numbers are fractions, or percentages too."""
    if bare <= 1 or percent > 10 * bare:
        return 0.01
    return 1 if bare > 5 else np.nan


def _date_order(column: Column, text: TextColumn, told: str | None) -> str:
    """Takes the order that the new cells show, as 25/01/2024 does, or else the training table's."""
    day, month = (text.dates(order) for order in (DAY_FIRST, MONTH_FIRST))
    needs_day, needs_month = np.isnan(month) > np.isnan(day), np.isnan(day) > np.isnan(month)
    if needs_day.any() != needs_month.any():
        return DAY_FIRST if needs_day.any() else MONTH_FIRST
    order = told or column.notation.dates
    if order != YEAR_FIRST or not (differ := np.abs(day - month) > 0).any():
        return order
    cell = text.distinct[place := int(differ.argmax())]
    if re.match(r"\s*\d+\.", cell):  # nobody puts the month first with points
        return DAY_FIRST
    one, other = date_text(day[place])[:10], date_text(month[place])[:10]
    raise Refusal(
        f"In {quoted(text.name)}, {quoted(cell)} could be {one} (`dates:{DAY_FIRST}`) or {other} "
        f"(`dates:{MONTH_FIRST}`). Which comes first?",
        answer("The day", dates=DAY_FIRST),
        answer("The month", dates=MONTH_FIRST),
    )


def _categories(column: Column, text: TextColumn) -> tuple[Array, dict[Kind, Array]]:
    places = {name: place for place, name in enumerate(column.categories)}
    places |= {cell: places[name] for cell, name in column.notation.spellings}
    key = partial(spelling_key, case_matters=column.notation.case_matters)
    loose = {key(cell): place for cell, place in places.items()}
    cells = text.distinct
    if column.notation.coded:
        numbers = zip(cells, _as_written(column, text).tolist(), strict=True)
        cells = [cell if np.isnan(each) else code_name(column, each) for cell, each in numbers]
    values = np.array(
        [
            places.get(tidy_cell(cell), np.nan if marker else loose.get(key(cell), np.nan))
            for cell, marker in zip(cells, text.no_category, strict=True)
        ],
        float,
    )
    missing, new = np.isnan(values) & text.no_category, np.isnan(values) & ~text.no_category
    values[missing], values[new] = places.get(EMPTY, np.nan), places.get(OTHER, np.nan)
    return values, {"missing": missing & np.isnan(values), "new": new}
