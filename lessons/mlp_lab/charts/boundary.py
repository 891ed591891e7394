"""Points in the plane, and the regions that a network gives to each class."""

from dataclasses import replace

import numpy as np

from engine.arrays import Array
from engine.data.datasets import Dataset, Split, decode_classes
from lessons.kit.charts import style
from lessons.kit.charts.axis import Axis
from lessons.kit.charts.panel import Panel, blend, grid
from lessons.kit.charts.sheet import Key, Sheet
from lessons.kit.charts.surface import Box
from lessons.mlp_lab.charts.classes import class_labels
from lessons.mlp_lab.features import add_features
from lessons.mlp_lab.model import Model

CELLS = 64
# Where every neuron is off, the classes tie. Tracing a boundary there would leave specks.
TIE = 1e-9
MOST_POINTS = 2000


def plane_axes(data: Dataset) -> tuple[Axis, Axis]:
    x, y = (replace(Axis.around(values), ticks={}) for values in data.train.x[:, :2].T)
    return x, y


def plane_inputs(model: Model, cells: int = CELLS) -> Array:
    """Returns inputs for points that cover the plane, shape (cells * cells, inputs)."""
    points = grid(*plane_axes(model.data), cells).reshape(-1, 2)
    return add_features(points, model.recipe.extra_inputs)


def plane(sheet: Sheet, box: Box, data: Dataset, title: str = "") -> Panel:
    """Makes a panel for data with two axes."""
    return sheet.panel(box, *plane_axes(data), title)


def draw_regions(panel: Panel, probabilities: Array) -> None:
    """Shades each class's region, from the predictions for plane_inputs."""
    shares = _shares(probabilities)
    classes = shares.shape[-1]
    # White where the network is undecided.
    lead = shares - np.sort(shares, axis=-1)[..., -2:-1]
    tint = lead.clip(min=0)
    mix = np.concatenate([tint, 1 - tint.sum(axis=-1, keepdims=True)], axis=-1)
    panel.image(blend(mix, [*style.CLASSES[:classes], style.PAPER], 0.34), smooth=True)
    draw_boundary(panel, probabilities)


def draw_boundary(panel: Panel, probabilities: Array, width: float = 3, alpha: float = 1) -> None:
    shares = _shares(probabilities)
    for label in range(shares.shape[-1] - 1):
        rivals = np.delete(shares, label, axis=-1).max(axis=-1)
        margin = shares[..., label] - rivals
        panel.contour(np.where(np.abs(margin) < TIE, np.nan, margin), [0], width=width, alpha=alpha)


def _shares(probabilities: Array) -> Array:
    shares = probabilities.reshape(CELLS, CELLS, -1)
    return np.concatenate([1 - shares, shares], axis=-1) if shares.shape[-1] == 1 else shares


def draw_points(panel: Panel, split: Split) -> None:
    labels = decode_classes(split.y[:MOST_POINTS])
    size = float(np.clip(0.34 * panel.box.width / np.sqrt(len(labels)), 8, 28))
    for label in np.unique(labels):
        x, y = split.x[:MOST_POINTS][labels == label, :2].T
        panel.markers(x, y, style.CLASSES[label], size, style.MARKERS[label], width=size / 12)


def draw_class_keys(sheet: Sheet, box: Box, data: Dataset) -> None:
    word = "class " if data.class_names == ("A", "B") else ""
    names = class_labels(data, (box.width + 40) / len(data.class_names) - 48)
    keys = zip((word + name for name in names), style.CLASSES, style.MARKERS, strict=False)
    sheet.legend(box.centre, box.bottom + 36, [Key(*key) for key in keys])
