"""The tiny transformer's task, and its attention as it learns."""

from collections.abc import Sequence

import numpy as np

from engine.arrays import Array
from lessons.attention.charts.grid import grid, label
from lessons.kit.charts import style
from lessons.kit.charts.axis import Axis
from lessons.kit.charts.sheet import Key, Sheet
from lessons.kit.charts.surface import Box


def task(letters: str, answer: str) -> bytes:
    sheet = Sheet("The task", 260)
    sheet.text(250, 110, "It reads", style.MUTED, style.NORMAL)
    sheet.text(250, 170, " ".join(f"{letters}>"), size=46)
    sheet.text(580, 110, "It should write", style.MUTED, style.NORMAL)
    sheet.text(580, 170, " ".join(answer), style.TRAIN, 46, bold=True)
    return sheet.png()


def learning(
    letters: str, answer: str, patterns: Array, train: Sequence[float], held_out: Sequence[float]
) -> bytes:
    """Draws the attention on one example at the end, then at earlier epochs, and the losses."""
    epochs = len(patterns) - 1
    sheet, box = Sheet(f"Where it looks, at epoch {epochs}", 1000), Box(170, 112, 600, 260)
    grid(sheet, box, patterns[-1])
    label(sheet, box, [f"to write {each}" for each in answer], f"{letters}>{answer[:-1]}")
    sheet.text(400, 398, "Each row shares out 100% of its attention.", style.MUTED)
    # The pattern forms early, however long the run.
    earlier = range(min(3, epochs))
    for room, epoch in zip(Box(20, 476, 760, 120).columns(3, gap=20), earlier, strict=False):
        grid(sheet, room, patterns[epoch])
        sheet.heading(room, f"Epoch {epoch}" if epoch else "Untrained")
    keys = [Key("training", style.TRAIN, dash=(10, 6)), Key("held out", style.VALIDATION)]
    across, up = Axis(0, epochs, "epoch", whole=True), Axis(0, 1.1 * max(*train, *held_out), "loss")
    panel = sheet.plot(Box(10, 620, 780, 370), across, up, keys=keys)
    panel.line(np.arange(epochs + 1), held_out, style.VALIDATION, 5)
    panel.line(np.arange(epochs + 1), train, style.TRAIN, dash=(10, 6))
    return sheet.png()
