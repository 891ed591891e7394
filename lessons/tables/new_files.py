"""Finds the rows to predict in a file. The exported predict.py is made with this code too."""

from collections.abc import Sequence
from typing import NamedTuple

from lessons.kit.reply import Refusal
from lessons.kit.text import shorten
from lessons.tables.columns import LONGEST_NAME
from lessons.tables.files.body import TextTable, same_name, table_under
from lessons.tables.files.grid import Grid, tidy_cell
from lessons.tables.new_rows import Encoding, NewRows, encode_rows
from lessons.tables.rows import cells_by_name, column_names, rows_not_to_predict


class FileRows(NamedTuple):
    texts: list[list[str]]
    numbers: list[int]  # in the file
    encoded: NewRows


def inputs_named(header: Sequence[str], inputs: Sequence[str], target: str) -> int:
    """Counts the inputs in a row that may be the header. One with no name goes by its place."""
    cells = [tidy_cell(cell) for cell in header]
    written = {same_name(shorten(cell, LONGEST_NAME)) for cell in cells if cell}
    if written.isdisjoint(map(same_name, [*inputs, target])):
        return 0
    return len({*map(same_name, column_names(cells))} & {*map(same_name, inputs)})


def without_header(grid: Grid, place: int, width: int, target: str) -> TextTable:
    """Takes the rows under that place, with the columns of a table that had no header."""
    names = [f"column {at + 1}" for at in range(width)]
    rows = (row for row in grid.rows[place + 1 :] if any(row))
    found = max((at + 1 for row in rows for at, cell in enumerate(row) if cell.strip()), default=0)
    is_full = any(len(row) == width for row in grid.rows[place + 1 :])
    if found == width - 1 and not is_full:
        names.remove(target)
    elif found != width and not (is_full and found < width):
        raise Refusal(
            f"The table had no header, so each row needs its {width} cells in the same order, or "
            f"all but the target. This file has {found}."
        )
    return table_under(grid, place, names=names)


def rows_to_predict(encoding: Encoding, file: TextTable, dates: str | None) -> FileRows:
    """Encodes the rows, but for notes, units and totals."""
    if not file.rows:
        raise Refusal("The file has a header, but no rows under it.")
    texts, numbers, in_workbook = file.rows, file.row_numbers, bool(file.grid.sheet)
    rows = encode_rows(encoding, cells_by_name(file.header, texts), dates, in_workbook)
    # A row that reads as well as any is predicted, also if it has a category such as "average".
    notes = rows_not_to_predict(file) & {place for each in rows.remarks for place in each.rows}
    if kept := [place for place in range(len(texts)) if notes and place not in notes]:
        texts, numbers = [texts[place] for place in kept], [numbers[place] for place in kept]
        rows = encode_rows(encoding, cells_by_name(file.header, texts), dates, in_workbook)
    return FileRows(texts, numbers, rows)
