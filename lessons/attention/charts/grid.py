"""A grid of attention weights, in which darker is more."""

from collections.abc import Sequence

import numpy as np

from engine.arrays import Array
from lessons.kit.charts import style
from lessons.kit.charts.panel import blend
from lessons.kit.charts.sheet import Sheet
from lessons.kit.charts.surface import Box

ROOM_FOR_A_NUMBER = 48
DARK = 0.6  # from here on, white text reads better


def grid(sheet: Sheet, box: Box, shares: Array, hidden: Array | None = None) -> list[Box]:
    """Shades each cell, and writes its percentage where there is room. Returns the cells."""
    colours = blend(np.stack([shares, 1 - shares], axis=-1), (style.TRAIN, style.PAPER))
    if hidden is not None:
        colours[hidden] = blend(np.ones(1), (style.GRID,))
    sheet.image(box, colours)
    sheet.rectangle(box[:2], box[2:], None, style.FAINT)
    cells = box.cells(*shares.shape)
    for cell, share in zip(cells, shares.flat, strict=True):
        if cell.width >= ROOM_FOR_A_NUMBER and share >= 0.045:
            colour = style.PAPER if share > DARK else style.INK
            sheet.text(cell.centre, cell.middle, f"{100 * share:.0f}", colour)
    return cells


def label(
    sheet: Sheet, box: Box, rows: Sequence[str], columns: Sequence[str], upright: bool = False
) -> None:
    """Names a grid's rows on its left, and its columns above it."""
    for row, name in zip(box.rows(len(rows)), rows, strict=True):
        sheet.text(box.left - 8, row.middle, name, align="right")
    for column, name in zip(box.columns(len(columns)), columns, strict=True):
        sheet.text(column.centre, box.top - 6, name, anchor="bottom", upright=upright)
