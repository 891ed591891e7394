"""The charts of /baseline and /test."""

from collections.abc import Callable, Mapping

from engine.data.datasets import Dataset
from lessons.kit.charts import style
from lessons.kit.charts.sheet import Key, Sheet
from lessons.kit.charts.surface import Box
from lessons.kit.text import number, percent
from lessons.mlp_lab.charts.classes import draw_counts
from lessons.mlp_lab.charts.regression import draw_spread

BARS = {
    "train": ("training", style.TRAIN),
    "val": ("validation", style.VALIDATION),
    "test": ("test", style.TEST),
    "test_baseline": ("baseline", style.FAINT),
}


def class_shares(data: Dataset) -> bytes:
    height = min(800, 110 + 130 * len(data.class_names))
    sheet = Sheet("The validation examples, by class", height)
    draw_counts(sheet, Box(50, 80, 700, height - 100), data, data.validation)
    return sheet.png()


def blind_guesses(data: Dataset, guesses: Mapping[str, float]) -> bytes:
    sheet = Sheet("Validation examples and blind guesses", 640)
    panel = draw_spread(sheet, Box(30, 76, 740, 480), data, data.validation)
    keys = [
        Key(f"{name} {number(value)}", style.INK, dash=dash)
        for (name, value), dash in zip(guesses.items(), style.DASHES, strict=False)
    ]
    for key, value in zip(keys, guesses.values(), strict=True):
        panel.line(value, [0, panel.y.high], key.colour, dash=key.dash)
    sheet.legend(400, 606, keys)
    return sheet.png()


def three_splits(run: int, scores: Mapping[str, float]) -> bytes:
    sheet = Sheet(f"Run {run} on its three sets of examples", 700)
    _bars(sheet, 130, "Loss: lower is better", scores, "loss", number)
    if "test_mae" in scores:
        _bars(sheet, 420, "Average error: lower is better", scores, "mae", number)
    else:
        _bars(sheet, 420, "Accuracy: higher is better", scores, "accuracy", percent)
    return sheet.png()


def _bars(
    sheet: Sheet,
    top: float,
    title: str,
    scores: Mapping[str, float],
    measure: str,
    written: Callable[[float], str],
) -> None:
    sheet.heading(Box(0, top, 800, 0), title)
    shown = {BARS[name]: scores[key] for name in BARS if (key := f"{name}_{measure}") in scores}
    for place, ((label, colour), value) in enumerate(shown.items()):
        y, length = top + 34 + 64 * place, 440 * (value / (max(shown.values()) or 1))
        sheet.text(160, y, label, align="right", bold=label == "test")
        sheet.rectangle((172, y - 23), (length, 46), colour)
        sheet.text(182 + length, y, written(value), align="left", bold=label == "test")
