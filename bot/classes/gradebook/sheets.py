"""Reads a teacher's spreadsheets, and writes ones in which text never becomes a formula."""

import io
import re
from collections.abc import Callable, Mapping, Sequence
from typing import TypeAlias

from lessons.kit.commands.values import Upload
from lessons.kit.reply import Refusal
from lessons.kit.spreadsheet import as_text, csv_bytes
from lessons.kit.text import listed, one_line, quoted
from lessons.tables.files import Table, find_headers, fold, read_grids

MOST_CELLS = 400_000
HEADER_WITHIN_ROWS = 50
ROUNDED = re.compile(r"\d[.,]?\d*e\+\d+")  # what a spreadsheet makes of a long number
Cell: TypeAlias = str | float | None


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


Rows: TypeAlias = Sequence[Sequence[Cell]]


def defused(text: str) -> str:
    return as_text(one_line(text))


def as_csv(rows: Rows) -> bytes:
    return csv_bytes(
        [defused(cell) if isinstance(cell, str) else cell for cell in row] for row in rows
    )


def as_workbook(sheets: Mapping[str, Rows]) -> bytes:
    """Each sheet's first row is its header."""
    from openpyxl import Workbook
    from openpyxl.styles import Font
    from openpyxl.utils import get_column_letter

    book = Workbook()
    book.remove(book.worksheets[0])
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        sheet.freeze_panes = "B2"
        for down, row in enumerate(rows, 1):
            for across, value in enumerate(row, 1):
                cell = sheet.cell(
                    down, across, one_line(value) if isinstance(value, str) else value
                )
                if isinstance(value, str):  # also once it is edited, and for a long id
                    cell.data_type, cell.number_format = "s", "@"
                if down == 1:
                    cell.font = Font(bold=True)
                    width = min(40, max(21, len(str(value)) + 2))
                    sheet.column_dimensions[get_column_letter(across)].width = width
    buffer = io.BytesIO()
    book.save(buffer)
    return buffer.getvalue()
