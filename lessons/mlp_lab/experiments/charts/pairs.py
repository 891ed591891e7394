"""Two recipes on the same seeds: each seed's two losses, and the differences between them."""

import numpy as np

from engine.data.paired import Difference
from lessons.kit.charts import style
from lessons.kit.charts.axis import Axis
from lessons.kit.charts.sheet import Key, Sheet
from lessons.kit.charts.surface import Box
from lessons.mlp_lab.experiments.charts.losses import loss_axis
from lessons.mlp_lab.experiments.repeats import Repeats


def paired_chart(first: Repeats, second: Repeats, difference: Difference | None) -> bytes:
    axis = loss_axis([first.val_loss, second.val_loss])
    sheet = Sheet(f"Validation loss: a line for each seed{' (log)' * axis.log}")
    sides = Axis(-0.35, 1.35, ticks={0: first.label, 1: second.label})
    panel = sheet.panel(Box(90, 72, 670, 380), sides, axis)
    for pair in zip(first.val_loss, second.val_loss, strict=True):
        panel.line([0, 1], pair, style.MUTED, 2, alpha=0.5)
    for side, each in enumerate((first, second)):
        panel.markers(side, each.val_loss, style.VALIDATION, 14, "s", alpha=0.8)
    if difference is None:
        sheet.text(400, 640, "Too many runs diverged to compare them.", style.MUTED)
        return sheet.png()

    gaps = second.val_loss - first.val_loss
    gaps = gaps[np.isfinite(gaps)]
    reach = 1.15 * max(float(np.abs(gaps).max()), -difference.low, difference.high) or 1
    box = Box(60, 548, 680, 136)
    title = f"{second.label} minus {first.label.lower()}"
    panel = sheet.panel(box, Axis(-reach, reach), Axis(0, 1, ticks={}), title)
    panel.line(0, [0, 1], style.INK, 3, dash=(6, 5))
    panel.markers(gaps, np.linspace(0.5, 0.88, len(gaps)), style.VALIDATION, 13, "s", alpha=0.8)
    panel.line([difference.low, difference.high], 0.22, style.INK, 7)
    panel.markers(difference.mean, 0.22, style.PAPER, 14, "D", edge=style.INK, width=3)
    sheet.text(box.left, 735, f"← {second.label} is better", style.MUTED, align="left")
    sheet.text(box.right, 735, f"{first.label} is better →", style.MUTED, align="right")
    keys = [Key("a seed", style.VALIDATION, "s"), Key("average", style.PAPER, "D")]
    sheet.legend(400, 776, [*keys, Key("its 95% range", style.INK)])
    return sheet.png()
