"""Writes CSV files in which text never becomes a formula."""

import csv
import io
import re
from collections.abc import Iterable

# Where Excel splits on semicolons, a cell also begins after one.
FORMULA_START = re.compile(r"""(^|;)(?=[\s"]*[=+\-@＝＋－＠])""")
SIGNED_NUMBER = re.compile(r"\s*[-+][$€£]?[\d.,]*(\d[eE][-+]?\d+)?%?\s*")


def as_text(cell: str) -> str:
    """Puts an apostrophe before anything that a spreadsheet would read as a formula."""
    return FORMULA_START.sub(r"\1'", cell)


def csv_bytes(rows: Iterable[Iterable[object]]) -> bytes:
    """Writes a CSV file, with the byte-order mark that Excel needs to read it as UTF-8."""
    buffer = io.StringIO()
    csv.writer(buffer).writerows(rows)
    return buffer.getvalue().encode("utf-8-sig")


def as_csv_of_cells(rows: Iterable[Iterable[str]]) -> bytes:
    """Writes cells that were read as text. A negative number among them stays a number."""
    return csv_bytes(
        [cell if SIGNED_NUMBER.fullmatch(cell) else as_text(cell) for cell in row] for row in rows
    )
