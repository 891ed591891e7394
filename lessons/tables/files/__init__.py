"""Reads the cells of an uploaded file. Whatever can't be read is a Refusal.

grids = read_grids(upload)           # every cell as it was saved, a Grid for each sheet
table = find_table(grids, "score")   # the header that names this column, and the rows under it
"""

from lessons.kit.commands.values import Upload
from lessons.kit.reply import Refusal
from lessons.kit.text import quoted
from lessons.tables.files.body import TextTable
from lessons.tables.files.delimited import read_delimited
from lessons.tables.files.grid import MOST_COLUMNS, MOST_MEGABYTES, MOST_ROWS, Grid, fold
from lessons.tables.files.header import Table, find_headers, find_table
from lessons.tables.files.workbook import read_workbook

__all__ = [
    "MOST_COLUMNS",
    "MOST_MEGABYTES",
    "MOST_ROWS",
    "Grid",
    "Table",
    "TextTable",
    "find_headers",
    "find_table",
    "fold",
    "read_grids",
]

ZIP = b"PK\x03\x04"
OLD_OR_LOCKED_WORKBOOK = b"\xd0\xcf\x11\xe0"


def read_grids(upload: Upload, code_page: str | None = None) -> list[Grid]:
    """The contents decide the format, since a file's ending is often wrong."""
    if upload.data.startswith(OLD_OR_LOCKED_WORKBOOK):
        raise Refusal(
            f"{quoted(upload.name)} is an old .xls file or has a password. "
            "Save it as .xlsx or .csv, with no password."
        )
    is_workbook = upload.data.startswith(ZIP)
    grids = read_workbook(upload) if is_workbook else [read_delimited(upload, code_page)]
    if not (filled := [grid for grid in grids if any(map(any, grid.rows))]):
        raise Refusal(f"{quoted(upload.name)} is empty.")
    return filled
