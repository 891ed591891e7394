"""The loss of one loop over its epochs, and the puzzle's four curves."""

from collections.abc import Mapping, Sequence

import numpy as np

from engine.arrays import Array
from engine.torch_loop import History
from lessons.kit.charts import style
from lessons.kit.charts.axis import Axis
from lessons.kit.charts.key import Drawing
from lessons.kit.charts.sheet import Key, Sheet

EPOCH = "Each epoch is one pass through all the training examples."
LOSS = "The loss: how wrong the network is. Lower is better."
TRAINING = "Training loss: the mean of the loop's own loss over an epoch's batches."
CHECKED = "Validation loss: what check(model) finds after each epoch, on examples kept back."
USUAL = "The usual loop's loss, from the same first weights and batches. Dashed is validation."
DASH = (10, 6)
LOG_FROM = 20  # a loss above this would flatten the rest of the chart


def draw_run(own: History, usual: History | None) -> Drawing:
    runs = [own, usual] if usual else [own]
    losses = np.concatenate([each.train_loss + each.val_loss for each in runs])
    epochs = max(len(each.train_loss) for each in runs)
    keys = [Key("training", style.TRAIN), Key("validation", style.VALIDATION, dash=DASH)]
    keys += [Key("usual loop", style.MUTED, alpha=0.45)] if usual else []
    sheet = Sheet("What the loop did", 620)
    x = Axis(0, epochs + 0.5, "epoch", whole=True, means=EPOCH)
    panel = sheet.plot(sheet.body, x, _loss_axis(losses), keys=keys)
    if usual:
        for curve, dash in ((usual.train_loss, None), (usual.val_loss, DASH)):
            panel.line(*_points(curve), style.MUTED, 3, dash=dash, alpha=0.45, means=USUAL)
    for curve, colour, dash, means in (
        (own.train_loss, style.TRAIN, None, TRAINING),
        (own.val_loss, style.VALIDATION, DASH, CHECKED),
    ):
        across, up = _points(curve)
        panel.line(across, up, colour, 5, dash=dash, means=means)
        if len(up) == 1:  # a single point makes no line
            panel.markers(across, up, colour, means=means)
    return sheet.png()


def _points(curve: Sequence[float]) -> tuple[Array, Array]:
    losses = np.array(curve)
    is_finite = np.isfinite(losses)
    return np.flatnonzero(is_finite) + 1, losses[is_finite]


def _loss_axis(losses: Array) -> Axis:
    finite = losses[np.isfinite(losses)]
    highest = float(finite.max(initial=0.01))
    if highest < LOG_FROM:
        return Axis(0, 1.06 * highest, "loss", means=LOSS)
    lowest = float(np.clip(finite.min(), 0.001, 1))
    return Axis(lowest / 2, 2 * highest, "loss", log=True, means=LOSS)


def draw_puzzle(curves: Mapping[str, Array]) -> Drawing:
    """Draws each curve under its title, all on the same axes."""
    sheet = Sheet("Training loss of four loops")
    y = Axis(0, 1.06 * max(each.max() for each in curves.values()), means=LOSS)
    for room, (title, curve) in zip(sheet.body.cells(2, 2, gap=12), curves.items(), strict=True):
        x = Axis(0, len(curve), "epoch", whole=True, means=EPOCH)
        panel = sheet.plot(room, x, y, title)
        panel.line(*_points(curve.tolist()), style.TRAIN, 5, means=TRAINING)
    return sheet.png()
