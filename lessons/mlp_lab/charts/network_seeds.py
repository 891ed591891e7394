"""One network on several seeds: each seed's boundary and validation loss."""

from collections.abc import Sequence

import numpy as np

from engine.arrays import Array
from engine.data.datasets import Dataset
from lessons.kit.charts import style
from lessons.kit.charts.sheet import Key, Sheet
from lessons.kit.charts.surface import Box
from lessons.mlp_lab.charts import boundary
from lessons.mlp_lab.charts.curves import epoch_axis, loss_axis
from lessons.mlp_lab.runs import Curves

OTHERS = 0.35


def seeds_chart(data: Dataset, runs: Sequence[Curves], regions: Sequence[Array]) -> bytes:
    """The first run is on the learner's own seed. `regions` are predictions over the plane."""
    top = 620 if regions else 110
    sheet = Sheet(f"The same settings on {len(runs)} seeds", 980 if regions else 640)
    looks = [(5, 1.0), *[(2.5, OTHERS)] * (len(runs) - 1)]
    if regions:
        panel = boundary.plane(sheet, Box(170, 106, 460, 460), data, "Where the answer changes")
        boundary.draw_points(panel, data.train)
        for each, (width, alpha) in zip(regions, looks, strict=True):
            boundary.draw_boundary(panel, each, width, alpha)
    loss = loss_axis([run.val_loss for run in runs])
    box = Box(96, top, 670, sheet.box.height - top - 116)
    title = "Validation loss (log)" if loss.log else "Validation loss"
    panel = sheet.panel(box, epoch_axis(runs), loss, title)
    for run, (width, alpha) in zip(runs, looks, strict=True):
        panel.line(np.arange(len(run.val_loss)), run.val_loss, style.VALIDATION, width, alpha=alpha)
    keys = [Key("your seed", style.INK), Key("another seed", style.INK, alpha=OTHERS)]
    sheet.legend(400, sheet.box.bottom - 24, keys)
    return sheet.png()
