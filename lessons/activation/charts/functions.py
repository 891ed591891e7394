"""Activation functions, each with its slope."""

import numpy as np

from lessons.activation.functions import FACTS, SUMS, curve_of
from lessons.kit.charts import style
from lessons.kit.charts.axis import Axis
from lessons.kit.charts.panel import Panel
from lessons.kit.charts.sheet import Key, Sheet
from lessons.kit.charts.surface import Box

OUTPUT, SLOPE, DASH = style.INK, style.TEST, (9, 6)


def one_function(name: str) -> bytes:
    sheet = Sheet(FACTS[name].title, height=540)
    sums, outputs = Axis(SUMS[0], SUMS[-1], "the neuron's sum"), curve_of(name)[0]
    left = sheet.panel(Box(70, 116, 310, 340), sums, Axis.around(outputs), "Its output")
    left.line(SUMS, outputs, OUTPUT, 6)
    scale = Axis(-0.2, 1.2, ticks={0: "0", 0.25: "0.25", 0.5: "0.5", 1: "1"})
    _draw_slope(sheet.panel(Box(470, 116, 310, 340), sums, scale, "Its slope"), name)
    return sheet.png()


def all_functions() -> bytes:
    sheet = Sheet(height=880)
    for place, (name, facts) in enumerate(FACTS.items()):
        column, row = divmod(place, 3)
        sums = Axis(SUMS[0], SUMS[-1], "sum" if row == 2 else "", ticks={-3: "-3", 0: "0", 3: "3"})
        scale = Axis(-1.2, 2.2, ticks={-1: "-1", 0: "0", 1: "1", 2: "2"})
        box = Box(60 + 390 * column, 50 + 264 * row, 326, 184)
        panel = sheet.panel(box, sums, scale, facts.title)
        panel.line(SUMS, curve_of(name)[0], OUTPUT, 5)
        _draw_slope(panel, name)
    sheet.legend(400, 856, [Key("output", OUTPUT), Key("slope", SLOPE, dash=DASH)])
    return sheet.png()


def _draw_slope(panel: Panel, name: str) -> None:
    """Draws the slope, with a gap at a jump. The left side is labelled, as 0.01 looks like 0."""
    slopes = curve_of(name)[1]
    jumps = np.abs(np.diff(slopes, prepend=slopes[0])) > 0.5
    panel.line(SUMS, np.where(jumps, np.nan, slopes), SLOPE, 6, dash=DASH)
    if jumps.any():
        panel.text(-2, 0, f"slope {slopes[0]:g}", SLOPE, anchor="bottom", offset=(0, -8))
