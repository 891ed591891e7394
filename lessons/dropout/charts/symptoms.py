"""The checks of a find-the-bug case. The layout and the words are the same for every bug."""

import numpy as np

from lessons.dropout.charts.bars import draw_rows
from lessons.dropout.symptoms import Symptoms
from lessons.kit.charts import style
from lessons.kit.charts.axis import Axis
from lessons.kit.charts.sheet import Sheet
from lessons.kit.charts.surface import Box
from lessons.mlp_lab.charts.curves import SHORT_KEYS, draw_losses, epoch_axis, loss_axis
from lessons.mlp_lab.runs import Curves


def symptoms_chart(case: int, symptoms: Symptoms) -> bytes:
    sheet = Sheet(f"Case {case}: which check fails?", height=820)
    result = symptoms.result
    curves = Curves(result.train_loss, result.val_loss, result.batch_loss, case, result.kept_epoch)
    loss = loss_axis([curves.train_loss, curves.val_loss])
    draw_losses(sheet.panel(Box(70, 112, 300, 220), epoch_axis([curves]), loss, "Loss"), curves)
    sheet.legend(210, 414, SHORT_KEYS)

    losses = symptoms.repeated_losses
    tries = range(1, len(losses) + 1)
    across = Axis(0.5, len(losses) + 0.5, "measurement", ticks={each: str(each) for each in tries})
    up = Axis(0.9 * losses.min(), 1.1 * losses.max())
    panel = sheet.panel(Box(480, 112, 296, 220), across, up, "1. Same each time?")
    panel.line(tries, losses, style.VALIDATION, 3)
    panel.markers(tries, losses, style.VALIDATION, 18, "s")

    box = Box(40, 496, 330, 200)
    sheet.heading(box, "2. Same mean output?")
    means = {"in training": symptoms.training_mean, "at test time": symptoms.testing_mean}
    draw_rows(sheet, box, means)

    slopes = symptoms.nudged_slopes, symptoms.backward_slopes
    reach = 1.15 * float(np.abs(slopes).max()) or 1
    across = Axis(-reach, reach, "found by nudging", ticks={})
    up = Axis(-reach, reach, "backward pass", ticks={})
    panel = sheet.panel(Box(480, 496, 296, 280), across, up, "3. Dots on the line?")
    panel.line([-reach, reach], [-reach, reach], style.MUTED, 2, dash=(8, 6))
    panel.markers(*slopes, style.INK, 15)
    return sheet.png()
