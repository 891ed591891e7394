"""The network's diagram, above a table of its nn.Linear layers."""

from itertools import pairwise

import numpy as np

from lessons.kit.charts.key import Drawing
from lessons.kit.charts.sheet import Sheet
from lessons.mlp_lab.charts.network import WEIGHT_KEYS, draw_network
from lessons.mlp_lab.model import Model

MOST_ROWS, ROW = 5, 38
COLUMNS = (40, 360, 620)


def draw_sequential(model: Model, batch: int) -> Drawing:
    sizes = model.network.architecture.sizes
    rows = [
        (f"nn.Linear({inputs}, {outputs})", f"({batch}, {outputs})", f"{(inputs + 1) * outputs:,}")
        for inputs, outputs in pairwise(sizes)
    ]
    if len(rows) > MOST_ROWS:
        skipped = f"… {len(rows) - MOST_ROWS + 1} more", "", ""
        rows = [*rows[: MOST_ROWS - 2], skipped, rows[-1]]
    sheet = Sheet("Your network, before training", 580 + ROW * (len(rows) + 1))
    diagram = sheet.body.inset(left=16)._replace(height=440)
    draw_network(sheet, diagram, model, [np.ones(size, bool) for size in sizes[:-1]])
    sheet.legend(diagram.centre, diagram.bottom + 26, WEIGHT_KEYS)
    for place, row in enumerate([("Layer", "Output shape", "Parameters"), *rows]):
        for left, text in zip(COLUMNS, row, strict=True):
            if text:
                sheet.text(left, 585 + ROW * place, text, align="left", bold=place == 0)
    return sheet.png()
