"""A sheet's cells, and the limits on their number."""

import re
import unicodedata
from collections.abc import Iterable
from typing import NamedTuple

from lessons.kit.reply import Refusal

MOST_MEGABYTES = 10
MOST_ROWS = 50_000
MOST_COLUMNS = 200
# A file may also have a title, a header and a margin, which don't count towards the limits.
SPARE_ROWS = 50
SPARE_COLUMNS = 20
# As many as a table at the limit with a blank line after each row.
MOST_LINES = 2 * (MOST_ROWS + SPARE_ROWS)

COLOUR_CODE = re.compile(r"\x1b\[[\d;]*m")
INVISIBLE = re.compile("[\0\u00ad\u200b\u200e\u200f\u2060\ufeff]")


class Grid(NamedTuple):
    """Blank rows are kept, so that rows[0] is what a spreadsheet calls row 1."""

    rows: list[list[str]]
    sheet: str = ""  # in a workbook
    separator: str = ""  # in delimited text
    encoding: str = ""
    code_page: str = ""  # one of CODE_PAGES, where the text is neither Unicode nor plain ASCII


def tidy_cell(cell: str) -> str:
    """Without stray spaces and invisible characters."""
    if not (cell.isascii() and cell.isprintable()):
        cell = unicodedata.normalize("NFC", INVISIBLE.sub("", COLOUR_CODE.sub("", cell)))
    return " ".join(cell.split())


def fold(cell: str) -> str:
    """Equal for cells that differ only in spaces, letter case or how a letter was typed."""
    return unicodedata.normalize("NFKC", tidy_cell(cell)).casefold()


def too_many_rows() -> Refusal:
    return Refusal(f"That table has more than {MOST_ROWS:,} rows, which is the limit.")


def too_many_columns() -> Refusal:
    return Refusal(f"That table has more than {MOST_COLUMNS} columns, which is the limit.")


def check_extent(columns: int, filled_rows: int, last_row: int) -> None:
    """Refuses a workbook's sheet whose filled cells reach too far."""
    if columns > MOST_COLUMNS + SPARE_COLUMNS:
        raise too_many_columns()
    if filled_rows > MOST_ROWS + SPARE_ROWS or last_row > MOST_LINES:
        raise too_many_rows()


def within_limits(rows: Iterable[list[str]]) -> list[list[str]]:
    """Stops reading as soon as there is too much."""
    kept: list[list[str]] = []
    filled, widest = 0, MOST_COLUMNS + SPARE_COLUMNS
    for row in rows:
        if len(row) > widest:
            if any(row[widest:]):
                raise too_many_columns()
            row = row[:widest]
        filled += any(row)
        if filled > MOST_ROWS + SPARE_ROWS or (len(kept) >= MOST_LINES and any(row)):
            raise too_many_rows()
        if len(kept) < MOST_LINES:
            kept.append(row)
    return kept
