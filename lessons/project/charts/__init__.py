"""The one chart that only the report has."""

from lessons.kit.charts.sheet import Sheet
from lessons.kit.charts.surface import Box
from lessons.mlp_lab.charts.curves import draw_curves
from lessons.mlp_lab.runs import Curves


def training_chart(curves: Curves) -> bytes:
    sheet = Sheet(height=640)
    draw_curves(sheet, Box(100, 60, 670, 460), curves, None)
    return sheet.png()
