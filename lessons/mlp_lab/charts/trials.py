"""The chart of /why: how far each change moved the validation loss."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from engine.arrays import Array
from lessons.kit.charts import style
from lessons.kit.charts.axis import Axis
from lessons.kit.charts.lettering import fit
from lessons.kit.charts.sheet import Key, Sheet
from lessons.kit.charts.surface import Box
from lessons.kit.text import with_minus

ROW_HEIGHT = 58
HELPED = style.SERIES[2]


class Row(NamedTuple):
    label: str
    changes: Array  # one for each seed: −0.1 is a tenth lower, and infinity diverged
    average: float
    helps: bool


def change_in_words(change: float) -> str:
    if math.isinf(change):
        return "diverged"
    return "over 2×" if change > 1 else with_minus(f"{change:+z.0%}")


def trials_chart(run: int, rows: Sequence[Row]) -> bytes:
    box = Box(290, 84, 380, ROW_HEIGHT * len(rows))
    sheet = Sheet("What each change did to validation loss", height=int(box.bottom) + 110)
    reach = min(max(0.2, *(float(np.abs(row.changes).max()) for row in rows)), 1)
    across = Axis(-1.08 * reach, 1.08 * reach, ticks={0: f"run {run}"})
    panel = sheet.panel(box, across, Axis(0, len(rows), ticks={}))
    for place, row in enumerate(rows):
        up, down = len(rows) - place - 0.5, box.top + ROW_HEIGHT * (place + 0.5)
        colour = HELPED if row.helps else style.FAINT
        panel.rectangle((0, up - 0.32), (min(row.average, reach), 0.64), colour)
        spread = np.linspace(-0.18, 0.18, len(row.changes) + 2)[1:-1]
        panel.markers(np.minimum(row.changes, reach), up + spread, style.INK, 11)
        sheet.text(box.left - 12, down, fit(row.label, box.left - 20), align="right")
        sheet.text(box.right + 10, down, change_in_words(row.average), align="left", bold=row.helps)
    panel.line(0, [0, len(rows)], style.INK, 3)
    sheet.text(box.left, box.bottom + 8, "← better", style.MUTED, align="left", anchor="top")
    sheet.text(box.right, box.bottom + 8, "worse →", style.MUTED, align="right", anchor="top")
    keys = [Key("one random start", style.INK, "o")]
    if any(row.helps for row in rows):
        keys.append(Key("confirmed on more starts", HELPED, "s"))
    sheet.legend(400, box.bottom + 78, keys)
    return sheet.png()
