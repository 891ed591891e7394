"""Changes some cells of an uploaded gradebook, and hands it back as a CSV that importers take."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import TypeAlias

from bot.classes.gradebook.lms_layout import number_in, points_row
from bot.classes.gradebook.sheets import defused
from bot.classes.wording import as_points
from lessons.kit.commands.values import Upload
from lessons.kit.reply import Attachment
from lessons.kit.spreadsheet import FORMULA_START
from lessons.tables.files import Grid, Table

Changes: TypeAlias = Mapping[tuple[int, int], str | float]  # by row and column of the grid
Line: TypeAlias = tuple[list[str], str]  # the cells with their quotes on, and the line's ending

CANVAS_SEPARATORS = (",", ";")
MOODLE_SEPARATORS = (",", ";", ":", "\t")
DECIMAL = re.compile(r"-?[\d., ]*\d([.,])(\d\d?|\d{4,5})( ?%)?")


def patched(upload: Upload, table: Table, changes: Changes) -> Attachment:
    """Always in UTF-8. A file that an importer takes keeps its quoting and line ends too."""
    grid, separator = table.grid, table.grid.separator
    if _is_importable(table):
        text = upload.data.decode(grid.encoding.lower().removesuffix("-sig"))
        lines, left = dict(enumerate(_as_written(text, separator))), 0
    else:
        separator = ","
        lines = _afresh(table)
        left = next(at for at, name in enumerate(table.header) if name.strip())
    mark = _decimal_mark(grid)
    for (row, column), value in changes.items():
        cells = lines[row][0]
        cells += [""] * (column + 1 - len(cells))
        cell = defused(value) if isinstance(value, str) else as_points(value).replace(".", mark)
        cells[column] = _quoted(cell, separator)
    text = "".join(separator.join(cells[left:]) + ending for cells, ending in lines.values())
    alt = "Your gradebook, with the scores filled in"
    return Attachment(name="grades.csv", data=text.encode(), alt=alt)


def _is_importable(table: Table) -> bool:
    """Both importers want the header first, and under it only rows of the same width."""
    rows = table.grid.rows
    separators = MOODLE_SEPARATORS if points_row(table) is None else CANVAS_SEPARATORS
    return (
        table.grid.separator in separators
        and bool(table.header[0].strip())
        and [at for at, row in enumerate(rows) if row] == [0, *table.body]
        and table.header_at == 0
        and all(len(rows[at]) == len(table.header) for at in table.body)
    )


def _as_written(text: str, separator: str) -> Iterator[Line]:
    between = re.escape(separator)
    cell = rf'(?:\ufeff? *+"(?:[^"]++|"")*+")?[^{between}\r\n]*+'
    cells = []
    for found in re.finditer(rf"({cell})({between}|\r\n|\r|\n|\Z)", text):
        cells.append(found[1])
        if found[2] != separator:
            yield cells, found[2]
            cells = []


def _afresh(table: Table) -> dict[int, Line]:
    """The header and the rows under it, with commas between the cells."""

    def written(cell: str) -> str:
        # A workbook's text would become a formula in a CSV. Moodle's `-` means no score.
        risky = FORMULA_START.search(cell) and cell != "-" and number_in(cell) is None
        return _quoted(defused(cell) if risky else cell, ",")

    rows = {at: table.grid.rows[at] for at in (table.header_at, *table.body)}
    width = max(map(len, rows.values()))
    return {
        at: ([*map(written, row), *[""] * (width - len(row))], "\r\n") for at, row in rows.items()
    }


def _quoted(cell: str, separator: str) -> str:
    plain = set(cell).isdisjoint(separator + '"\r\n')
    return cell if plain else '"' + cell.replace('"', '""') + '"'


def _decimal_mark(grid: Grid) -> str:
    """A point, unless the file's own numbers have commas: an English Moodle stops at a comma."""
    marks = Counter(found[1] for row in grid.rows for found in map(DECIMAL.fullmatch, row) if found)
    return "," if marks[","] > marks["."] else "."
