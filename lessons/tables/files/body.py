"""Takes the rows under a header, and refuses those that don't fit it."""

import re
from itertools import zip_longest
from typing import NamedTuple

from lessons.kit.reply import Refusal
from lessons.kit.text import counted, listed, quoted
from lessons.tables.files.delimited import unclosed_quote
from lessons.tables.files.grid import (
    MOST_COLUMNS,
    MOST_ROWS,
    Grid,
    fold,
    tidy_cell,
    too_many_columns,
    too_many_rows,
)


class TextTable(NamedTuple):
    grid: Grid
    header_row: int  # counted from 1, as in a spreadsheet. With no header, the row above the table
    header: list[str]  # tidied; a name may be empty or repeated
    column: int  # the place of the column that was asked for
    rows: list[list[str]]  # as saved, but as wide as the header, and none of them blank
    row_numbers: list[int]
    short_rows: list[int]  # the numbers of those that were filled up with empty cells
    is_numbered: bool = False  # the file has no header


def same_name(name: str) -> str:
    """Equal for `Body mass`, `body_mass` and `BodyMass`."""
    return re.sub(r"[\s_-]", "", fold(name)) or fold(name)


def table_under(
    grid: Grid, place: int, column: str | None = None, names: list[str] | None = None
) -> TextTable:
    """Takes the rows under this one, which is the header unless `names` stands in for one."""
    written = names or grid.rows[place]
    header = list(map(tidy_cell, written))
    if not names and _has_row_names(grid, place):
        header.insert(0, "")
    width = len(header)
    asked = _place_of(column, header) if column else 0
    table = TextTable(grid, place + 1, header, asked, [], [], [], is_numbered=bool(names))
    for number, row in enumerate(grid.rows[place + 1 :], place + 2):
        if not (text := "".join(row).strip()) or _repeats(row, written):
            continue
        if grid.separator and ("\n" in text or "\r" in text) and _swallows_rows(row, grid, width):
            raise unclosed_quote(number)
        if "".join(row[width:]).strip() and not text.startswith("#"):
            raise Refusal(
                f"Row {number:,} has {counted(len(row), 'cell')}, and the header has {width}. "
                f"Name every column, and put double quotes around a cell that has "
                f"{quoted(grid.separator)} in it."
            )
        if len(row) < width:
            table.short_rows.append(number)
        table.rows.append(row if len(row) == width else (row + [""] * width)[:width])
        table.row_numbers.append(number)
    if len(table.rows) > MOST_ROWS:
        raise too_many_rows()
    if width > MOST_COLUMNS and sum(map(any, zip(header, *table.rows, strict=True))) > MOST_COLUMNS:
        raise too_many_columns()
    return table


def _repeats(row: list[str], header: list[str]) -> bool:
    """Files that were joined have the header again."""
    pairs = zip_longest(row, header, fillvalue="")
    return all(fold(cell) == fold(name) for cell, name in pairs)


def _has_row_names(grid: Grid, place: int) -> bool:
    """R's write.table starts each row with its name, and gives those no cell in the header.

    With commas between the cells, one cell too many could also be a decimal comma.
    """
    header, *rows = filter(any, grid.rows[place:])
    return (
        grid.separator in (" ", "\t")
        and all(len(row) == len(header) + 1 and row[-1] for row in rows)
        and len({row[0] for row in rows}) == len(rows) > 1
        and all(row[0].isdigit() for row in rows)
    )


def _swallows_rows(row: list[str], grid: Grid, width: int) -> bool:
    """Whether a cell with line breaks is really the rest of the table, after a stray quote."""
    inner = max((cell.splitlines()[1:-1] for cell in row), key=len)
    like_rows = len(inner) > 1 and all(line.count(grid.separator) >= width - 1 for line in inner)
    return like_rows or len(row) < width


def _place_of(column: str, header: list[str]) -> int:
    alike = [place for place, name in enumerate(header) if same_name(name) == same_name(column)]
    exact = [place for place in alike if header[place] == tidy_cell(column)]
    if len(places := exact or alike) > 1:
        raise Refusal(
            f"Columns {listed([str(place + 1) for place in places[:8]])} are each named "
            f"{quoted(column)}. Give them different names."
        )
    return places[0]
