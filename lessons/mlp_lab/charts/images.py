"""Handwritten digits: a sample of them, and those that the network gets most wrong."""

from collections.abc import Sequence

import numpy as np

from engine.arrays import Array
from engine.data.datasets import Dataset, decode_classes
from lessons.kit.charts import style
from lessons.kit.charts.sheet import Sheet
from lessons.kit.charts.surface import Box
from lessons.mlp_lab.model import Model

CELL = 120
CAPTION = 30


def draw_samples(sheet: Sheet, box: Box, data: Dataset) -> None:
    _draw_grid(sheet, box, data, data.train.x, list(map(str, decode_classes(data.train.y))))


def draw_worst_mistakes(sheet: Sheet, box: Box, model: Model) -> None:
    """The validation images on whose true class it put the least probability."""
    x, y = model.data.validation
    probabilities = model.predict(x)
    truths, guesses = decode_classes(y), decode_classes(probabilities)
    worst = [i for i in np.argsort((probabilities * y).sum(axis=1)) if truths[i] != guesses[i]]
    _draw_grid(sheet, box, model.data, x[worst], [f"{truths[i]} → {guesses[i]}" for i in worst])
    key = "true digit → its guess" if worst else "No mistakes"
    sheet.text(box.left + box.width / 2, box.bottom + 36, key, style.MUTED)


def _draw_grid(sheet: Sheet, box: Box, data: Dataset, x: Array, captions: Sequence[str]) -> None:
    across = max(1, int(min(box.width, box.height) // CELL))
    width, height = box.width / across, box.height / across
    side = round(min(width, height) - CAPTION - 4)
    for place, (pixels, caption) in enumerate(zip(x[: across**2], captions, strict=False)):
        middle, top = (
            box.left + width * (place % across + 0.5),
            box.top + height * (place // across),
        )
        frame = Box(round(middle - side / 2), round(top), side, side)
        sheet.image(frame, 1 - pixels.reshape(data.image_side, -1))
        sheet.rectangle(frame[:2], frame[2:], None, style.FAINT)
        sheet.text(middle, frame.bottom + 3, caption, anchor="top")
