"""What can be read off one run: the shape of its curves, and rows that make most of its loss."""

from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from engine.arrays import Array
from engine.data.datasets import Split
from lessons.mlp_lab.model import Model, baseline_loss
from lessons.mlp_lab.runs import Curves

Shape: TypeAlias = Literal[
    "stopped", "parted", "rose", "worse", "flat", "falling", "uneven", "level"
]

NOTICEABLE = 0.01
RISE = 1.15
# A loss that changes by less than this share of itself hardly moves.
SLIGHT = 0.03
MOST_HEAVY_ROWS = 3
# A heavy row's loss over the others' mean. Among a dozen, one often makes half the loss by chance.
TIMES_HEAVIER = 25
# Under this share of a blind guess's loss, it doesn't matter which rows make it.
SMALL_LOSS = 0.1


def shape_of_curves(curves: Curves) -> Shape:
    train, val = curves.train_loss, curves.val_loss
    if curves.kept < len(val) - 1:
        return "stopped"
    best = int(val.argmin())
    late = slice(len(val) - 1 - max(1, len(val) // 4), None)
    if val[-1] >= max(RISE * val[best], val[best] + NOTICEABLE):
        # One jump of a restless curve is no trend, so its last quarter must be high as a whole.
        stays_up = np.median(val[late]) >= RISE * val[best]
        learns_on = max(train[-1], np.median(train[late])) < (1 - SLIGHT) * train[best]
        return "parted" if stays_up and learns_on and train[-1] < val[-1] else "rose"
    if train[-1] > (1 + SLIGHT) * train[0]:
        return "worse"
    if np.ptp(train) <= SLIGHT * train[0]:
        return "flat"
    spread = np.ptp(val[late])
    if spread <= NOTICEABLE / 100 or (
        spread <= max(2 * SLIGHT * val[-1], NOTICEABLE / 10) and not _falls(val[late])
    ):
        return "level"
    return "falling" if _falls(val[late]) else "uneven"


def last_good_epoch(curves: Curves) -> int:
    """Finds the last epoch at which validation loss was still near its best."""
    return int(np.flatnonzero(curves.val_loss <= RISE * curves.val_loss.min())[-1])


def _falls(losses: Array) -> bool:
    """Tells whether a stretch ends clearly lower than it began, and goes mostly down."""
    drop = losses[0] - losses[-1]
    return bool(drop > SLIGHT / 2 * losses[0] and drop > np.abs(np.diff(losses)).sum() / 3)


class HeavyRows(NamedTuple):
    loss: Literal["validation", "training", "first"]  # the last is training's, before it learned
    heavy: int  # how many
    total: int
    share: float
    target: float | None  # of the heaviest row, where it is an amount


def heavy_rows(model: Model) -> HeavyRows | None:
    """Finds up to three examples that make more than half of a loss, unless that loss is small."""
    data = model.data
    losses: dict[Literal["validation", "training", "first"], tuple[Split, Array]] = {
        "validation": (data.validation, model.row_losses(data.validation)),
        "training": (data.train, model.row_losses(data.train)),
    }
    if data.task == "regression":
        # A network can learn a wild target by heart, and then no loss shows that it set the scale.
        losses["first"] = data.train, np.square(data.train.y - data.train.y.mean())[:, 0]
    found = []
    for name, (split, each) in losses.items():
        if not SMALL_LOSS * baseline_loss(data) < each.mean() < np.inf:
            continue
        ranked = np.sort(each)[::-1]
        rows = int((ranked.cumsum() <= ranked.sum() / 2).sum()) + 1
        heavy, rest = np.split(ranked, [rows])
        if rows <= MOST_HEAVY_ROWS and len(rest) and heavy.mean() > TIMES_HEAVIER * rest.mean():
            target = float(data.in_target_units(split.y[each.argmax()])[0])
            share, amount = float(heavy.sum() / ranked.sum()), None if data.class_names else target
            found.append(HeavyRows(name, rows, len(each), share, amount))
    return max(found, key=lambda each: each.share / each.heavy, default=None)
