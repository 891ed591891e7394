"""Reads a teacher's roster or gradebook, and compares ids as people type them."""

import re
from collections.abc import Callable

from lessons.kit.reply import Refusal
from lessons.kit.tables import Table, find_headers, fold, read_grids
from lessons.kit.text import listed, quoted
from lessons.kit.values import Upload

MOST_CELLS = 400_000
HEADER_WITHIN_ROWS = 50
ROUNDED = re.compile(r"\d[.,]?\d*e\+\d+")  # what a spreadsheet makes of a long number


def id_key(student_id: str) -> str:
    """Spreadsheets drop leading zeros and add `.0`, and case means nothing in an address."""
    text = fold(student_id).removeprefix("'")
    return whole[1] if (whole := re.fullmatch(r"0*(\d+?)(?:[.,]0+)?", text)) else text


def read_table(upload: Upload, is_header: Callable[[Table], bool], wanted: str) -> Table:
    """`wanted` says what the header should have, for when no row has it."""
    grids = read_grids(upload)
    if sum(len(row) for grid in grids for row in grid.rows) > MOST_CELLS:
        raise Refusal(f"{quoted(upload.name)} has more than {MOST_CELLS:,} cells, the limit.")
    found = find_headers(
        grids, lambda each: each.header_at < HEADER_WITHIN_ROWS and is_header(each)
    )
    if len(found) > 1:
        sheets = listed([quoted(table.grid.sheet) for table in found[:8]])
        raise Refusal(f"The sheets {sheets} could each be meant. Keep one, and send it again.")
    if not found:
        first = max(grids[0].rows[:HEADER_WITHIN_ROWS], key=lambda row: sum(map(bool, row)))
        names = listed([quoted(name, 30) for name in first if name][:10])
        raise Refusal(f"I need {wanted}. In {quoted(upload.name)} I found {names}.")
    return found[0]
