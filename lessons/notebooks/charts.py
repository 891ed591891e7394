"""A training run with right code, beside the same run with each mistake."""

from collections.abc import Sequence

import numpy as np

from engine.arrays import Array
from lessons.kit.charts import style
from lessons.kit.charts.axis import Axis
from lessons.kit.charts.key import Drawing
from lessons.kit.charts.sheet import Key, Sheet

ROOM = 3  # times the right run's highest value. A curve that goes higher leaves the chart
LOG_FROM = 200  # times its lowest value


def runs(measure: str, right: Array, wrong: Sequence[Array]) -> Drawing:
    """A wrong curve is shorter where its run broke down."""
    sheet, rounds = Sheet("What it does to a run", height=600), len(right)
    keys = [Key("right code", style.SERIES[0])]
    for number in range(1, len(wrong) + 1):
        keys.append(Key(f"mistake {number}", style.SERIES[number], dash=style.DASHES[number]))
    top = 1.08 * min(np.concatenate([right, *wrong]).max(), ROOM * right.max())
    x = Axis(-0.03 * rounds, rounds, "round of training", whole=True, means="How long it trained.")
    is_log = right.max() > LOG_FROM * right.min()
    low = np.concatenate([right, *wrong]).min() / 2 if is_log else 0
    y = Axis(low, top, measure, log=is_log, means=f"The {measure}. Lower is better.")
    panel = sheet.plot(sheet.body, x, y, keys=keys)
    panel.line(np.arange(rounds) + 1, right, keys[0].colour, 6, means="The run with right code.")
    for key, curve in zip(keys[1:], wrong, strict=True):
        if len(curve) > 1:
            means = f"The same run, with my code and only {key.label} in it."
            panel.line(np.arange(len(curve)) + 1, curve, key.colour, dash=key.dash, means=means)
        if len(curve) < rounds:
            height = min(curve[-1] if len(curve) else right[0], 0.96 * top)
            means = f"Where the run with {key.label} broke down."
            panel.markers(len(curve), height, key.colour, 30, "X", means=means)
    return sheet.png()
