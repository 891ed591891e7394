"""What one run's curves show, in words. They can't show a cause: that takes /why."""

from engine.data.datasets import Dataset
from lessons.kit.text import number, percent, quoted
from lessons.mlp_lab.runs import Curves
from lessons.mlp_lab.symptoms import NOTICEABLE, HeavyRows, Shape

SHAPES: dict[Shape, str] = {
    "stopped": "Early stopping kept the weights of epoch {kept}, the best.",
    "parted": "Validation loss was best at epoch {best_epoch} ({best}) and ended {rise}, while "
    "training loss fell further. That is **overfitting**.",
    "rose": "Validation loss was best at epoch {best_epoch} ({best}) and ended {rise}.",
    "worse": "Training loss ended higher than it began, at {first}.",
    "flat": "Training loss has hardly moved from where it began, at {first}.",
    "falling": "Validation loss was still falling at the end.",
    "uneven": "Validation loss hadn't settled at the end.",
    "level": "Validation loss changed little in the last quarter of the run.",
}
BEST_BEFORE_RESUMING = (
    "Early stopping kept the weights of epoch {kept}. Epoch {best_epoch} was better ({best}), but "
    "only a run from the start can keep that one."
)
LOSSES = {
    "validation": "the validation loss",
    "training": "the training loss",
    "first": "the loss that training starts from",
}
WIDE_GAP = 1.5


def describe_curves(curves: Curves, shape: Shape) -> str:
    train, val = curves.train_loss[curves.kept], curves.val_loss[curves.kept]
    best = curves.val_loss.min()
    wording = BEST_BEFORE_RESUMING if shape == "stopped" and val > best else SHAPES[shape]
    text = wording.format(
        kept=curves.kept,
        best=number(best),
        best_epoch=curves.val_loss.argmin(),
        rise=f"{val / best - 1:.0%} higher" if val < 2 * best else f"at {number(val)}",
        first=number(curves.train_loss[0]),
    )
    if shape != "parted" and val > max(WIDE_GAP * train, train + 5 * NOTICEABLE):
        return f"{text} Its loss is clearly lower on the examples it has seen than on new ones."
    return text


def describe_heavy_rows(rows: HeavyRows, data: Dataset) -> str:
    noun = "point" if data.axes and not data.input_scales else "row"
    subject = f"One {noun} of {rows.total:,} makes"
    if rows.heavy > 1:
        subject = f"Just {rows.heavy} {noun}s of {rows.total:,} make"
    text = f"{subject} **most of {LOSSES[rows.loss]}**: {percent(rows.share)} of it."
    if rows.target is None or noun == "point":
        return text
    row = "That row" if rows.heavy == 1 else "The one that counts most"
    return (
        f"{text} {row} has {number(rows.target)} for {quoted(data.target_name)}. "
        "If that is a mistake, correct it and `/upload` again."
    )
