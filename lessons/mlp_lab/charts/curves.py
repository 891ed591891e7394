"""Loss curves, and their axes."""

from collections.abc import Sequence

import numpy as np

from engine.arrays import Array
from lessons.kit.charts import style
from lessons.kit.charts.axis import Axis
from lessons.kit.charts.panel import Panel
from lessons.kit.charts.sheet import Key, Sheet
from lessons.kit.charts.surface import Box
from lessons.mlp_lab.runs import Curves

FAINT = 0.28
DOTTED = (3, 5)
# Losses that span more than this factor get a logarithmic axis.
LOG_SPAN = 30
SHORT_KEYS = [Key("training", style.TRAIN, "o"), Key("validation", style.VALIDATION, "s")]
# On an even scale that ends outside these, the ticks' labels outgrow the margin.
LONG_LABELS = (0.05, 500)
LOSS_KEYS = [Key("training loss", style.TRAIN, "o"), Key("validation loss", style.VALIDATION, "s")]
EPOCHS = "Time spent training. One epoch is one pass through all the training examples."
LOSS = "The loss: how wrong the network is. Lower is better, and 0 is perfect."
TRAINING = "The training loss: how wrong it is on the examples that it learns from."
VALIDATION = "The validation loss: how wrong it is on examples that it never learns from."
KEPT = "The marker is at the epoch whose weights were kept."
DURING = "The training loss as measured during training, with any dropout on."


def draw_curves(
    sheet: Sheet, box: Box, run: Curves | None, previous: Curves | None, *, batch_loss: bool = False
) -> None:
    """Draws a run's losses over the previous run's. The legend takes two rows below the axis."""
    runs = [each for each in (previous, run) if each and np.isfinite(each.val_loss).all()]
    if not runs:
        across = Axis(0, 1, "epoch", ticks={}, means=EPOCHS)
        sheet.panel(box, across, Axis(0, 1, ticks={}, means=LOSS), "Loss")
        lines = ("No finite", "loss to draw") if run else ("Curves appear", "after /train")
        for offset, line in zip((-16, 16), lines, strict=True):
            sheet.text(box.centre, box.middle + offset, line, style.MUTED)
        return
    epochs = max(len(each.val_loss) - 1 for each in runs)
    loss = _overview_axis(runs, batch_loss)
    title = "Loss (log scale)" if loss.log else "Loss"
    ticks = Axis(0, max(1, epochs), whole=True).marks(5)
    across = Axis(0, 1.03 * max(1, epochs), "epoch", ticks=ticks, means=EPOCHS)
    panel = sheet.panel(box, across, loss, title)
    keys = []
    for each in runs:
        x = np.arange(len(each.val_loss))
        if batch_loss and each is run:
            panel.line(x, each.batch_loss, style.TRAIN, 3, dash=DOTTED, means=DURING)
            keys.append(Key("dropout on", style.TRAIN, dash=DOTTED))
        if each is run:
            draw_losses(panel, each)
        else:
            for curve, key in zip((each.train_loss, each.val_loss), LOSS_KEYS, strict=True):
                means = f"The {key.label} of your earlier run {each.number}, to compare with."
                panel.line(x, curve, key.colour, 3, alpha=FAINT, means=means)
            label = f"{'' if batch_loss else 'faint: '}run {each.number}"
            keys.append(Key(label, style.TRAIN, alpha=FAINT))
    sheet.legend(box.centre - 12, box.bottom + 84, SHORT_KEYS)
    sheet.legend(box.centre - 12, box.bottom + 114, keys)


def _overview_axis(runs: list[Curves], batch_loss: bool) -> Axis:
    shown = [curve for each in runs for curve in (each.train_loss, each.val_loss)]
    shown += [each.batch_loss for each in runs if batch_loss]
    highest = max(float(curve.max()) for curve in shown)
    typical = min(float(np.median(each.val_loss)) for each in runs)
    start = min(float(each.val_loss[0]) for each in runs)
    if highest > LOG_SPAN * max(typical, min(start, 1)):
        lowest = max(min(float(curve.min()) for curve in shown), 1e-3)
        return Axis(min(lowest / 2, highest / 100), highest * 2, log=True, means=LOSS)
    return Axis(0, 1.06 * highest or 1, means=LOSS)


def loss_axis(losses: Sequence[Array]) -> Axis:
    """Makes an axis from zero, or a logarithmic one where huge losses would flatten the rest."""
    shown = np.concatenate(losses)
    shown = shown[np.isfinite(shown)]
    if not shown.any():
        return Axis(0, 1, means=LOSS)
    highest = float(shown.max())
    if highest > min(LOG_SPAN * max(float(np.median(shown)), 0.1), LONG_LABELS[1]):
        lowest = max(float(shown.min()), 1e-3)
        return Axis(min(lowest / 2, highest / 100), 2 * highest, log=True, means=LOSS)
    return Axis(0, 1.08 * max(highest, LONG_LABELS[0]), means=LOSS)


def epoch_axis(runs: Sequence[Curves]) -> Axis:
    last = max(1, *(len(run.val_loss) - 1 for run in runs))
    return Axis(0, 1.03 * last, "epoch", whole=True, means=EPOCHS)


def draw_losses(panel: Panel, run: Curves, until: int | None = None) -> None:
    """Draws both curves, with a marker at the kept epoch, or at `until`, where they then end."""
    marked = run.kept if until is None else until
    marker = KEPT if until is None else "The marker is at the epoch shown."
    meanings = [f"{each} {marker}" for each in (TRAINING, VALIDATION)]
    for curve, key, means in zip((run.train_loss, run.val_loss), LOSS_KEYS, meanings, strict=True):
        shown = curve if until is None else curve[: until + 1]
        if np.isfinite(shown).all():
            panel.line(np.arange(len(shown)), shown, key.colour, means=means)
            panel.markers(marked, shown[marked], key.colour, 16, key.shape or "o", means=means)
