"""One token's attention as a table, to be read from the top down."""

from collections.abc import Sequence
from typing import NamedTuple

from lessons.kit.charts import style
from lessons.kit.charts.sheet import Sheet
from lessons.kit.charts.surface import Box
from lessons.kit.text import figure


class Column(NamedTuple):
    """The numbers for one token, as seen from the token whose query is followed."""

    word: str
    key: tuple[float, float]
    match: float
    score: float
    weight: float
    value: float
    is_hidden: bool


ROWS = (
    ("Key", "what it offers"),
    ("Match", "query × key"),
    ("Score", "match ÷ √2"),
    ("Weight", "softmax of scores"),
    ("Value", "what it hands over"),
    ("Taken", "weight × value"),
)


def _short(value: float) -> str:
    return figure(round(value, 2))


def _pair(numbers: tuple[float, float]) -> str:
    return f"{figure(round(numbers[0], 2), 3)}, {figure(round(numbers[1], 2), 3)}"


def working(
    asker: str, query: tuple[float, float], columns: Sequence[Column], output: float
) -> bytes:
    sheet = Sheet(f"“{asker}” asks with the query ({_pair(query)})", 700)
    table = Box(256, 140, 534, 480)
    for row, (name, meaning) in zip(table.rows(len(ROWS)), ROWS, strict=True):
        sheet.line([14, table.right], row.top, style.GRID, 2)
        sheet.text(16, row.middle - 14, name, size=style.NORMAL, align="left", bold=True)
        sheet.text(16, row.middle + 17, meaning, style.MUTED, align="left")
    for room, column in zip(table.columns(len(columns), gap=8), columns, strict=True):
        colour = style.MUTED if column.is_hidden else style.INK
        sheet.text(room.centre, 106, column.word, colour, 36, bold=True)
        cells = room.rows(len(ROWS))
        bar = cells[3].inset(top=12, bottom=12)
        sheet.rectangle(bar[:2], (bar.width * column.weight, bar.height), style.TRAIN, alpha=0.45)
        sheet.rectangle(bar[:2], bar[2:], None, style.FAINT)
        entries = (
            _pair(column.key),
            _short(column.match),
            "masked" if column.is_hidden else _short(column.score),
            f"{column.weight:.2f}",
            _short(column.value),
            _short(column.weight * column.value),
        )
        for cell, entry in zip(cells, entries, strict=True):
            sheet.text(cell.centre, cell.middle, entry, colour, style.NORMAL)
    sheet.line([14, table.right], table.bottom, style.INK, 3)
    total = f"Output, the sum of what is taken: {_short(output)}"
    sheet.text(400, 660, total, style.TRAIN, style.NORMAL, bold=True)
    return sheet.png()
