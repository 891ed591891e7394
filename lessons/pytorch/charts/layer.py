"""A layer as a matrix product, laid out so that each output is in line with what makes it."""

from typing import NamedTuple

import numpy as np

from engine.arrays import Array
from lessons.kit.charts import style
from lessons.kit.charts.key import Drawing
from lessons.kit.charts.sheet import Sheet
from lessons.kit.charts.surface import Box
from lessons.kit.text import figure

MOST_CELLS = 6  # along one side. A larger matrix is drawn as a plain block
CELL_WIDTH, CELL_HEIGHT, GAP, LABEL = 58, 46, 36, 44
X_COLOUR, WEIGHT_COLOUR, OUTPUT_COLOUR = "#cfe6f7", "#fde3c4", "#cdeedd"
X = "The tensor x: a row for each example, and a column for each of its inputs."
WEIGHTS = (
    "The layer's weights: a column for each neuron, and a row for each input that it takes. "
    "PyTorch stores them with rows and columns swapped."
)
BIASES = "The layer's biases, one for each neuron."
OUTPUTS = "The outputs: a row for each example, and a column for each neuron."
WORKED = "The first example's row and the first neuron's column, which make the first output."


class Matrices(NamedTuple):
    x: Array
    weights: Array  # (inputs, outputs): PyTorch's layer.weight.T
    biases: Array  # (1, outputs)
    outputs: Array | None  # None where the shapes don't fit, or the learner is to guess them

    @property
    def is_small(self) -> bool:
        return max(*self.x.shape, *self.weights.shape) <= MOST_CELLS


def draw_layer(matrices: Matrices) -> Drawing:
    x, weights, biases, outputs = matrices
    (x_height, x_width), (height, width) = _size(x), _size(weights)
    title = f"x into nn.Linear({weights.shape[0]}, {weights.shape[1]})"
    sheet = Sheet(title, round(120 + height + CELL_HEIGHT + GAP + x_height + LABEL + 24))
    right = style.WIDTH / 2 + GAP / 2
    above = Box(right, 120, width, height)
    between = Box(right, above.bottom + 8, width, CELL_HEIGHT)
    beside = Box(right - GAP - x_width, between.bottom + GAP, x_width, x_height)
    result = Box(right, beside.top, width, x_height)

    has_cells = matrices.is_small
    _matrix(sheet, beside, x, X_COLOUR, X, has_cells)
    _matrix(sheet, above, weights, WEIGHT_COLOUR, WEIGHTS, has_cells)
    _matrix(sheet, between, biases, style.GRID, BIASES, has_cells)
    under = beside.bottom + LABEL / 2 + 4
    sheet.text(beside.right, under, f"x {x.shape}", size=style.NORMAL, align="right")
    sheet.text(right, above.top - 24, f"weights {weights.shape}", size=style.NORMAL, align="left")
    sheet.text(right - 14, between.middle, "+ biases", size=style.NORMAL, align="right")
    if outputs is None and x.shape[1] == len(weights):
        sheet.text(right, result.middle, "outputs (?, ?)", size=style.NORMAL, align="left")
        return sheet.png()
    if outputs is None:
        means = "There are no outputs, because x's columns don't match the weights' rows."
        cause = f"{x.shape[1]} ≠ {len(weights)}: no product"
        sheet.text(
            right, result.middle, cause, style.NEGATIVE, align="left", bold=True, means=means
        )
        return sheet.png()
    _matrix(sheet, result, outputs, OUTPUT_COLOUR, OUTPUTS, has_cells)
    sheet.text(right, under, f"outputs {outputs.shape}", size=style.NORMAL, align="left")
    if has_cells:
        for box, size in (
            (beside, (x_width, CELL_HEIGHT)),
            (above, (CELL_WIDTH, height)),
            (between, (CELL_WIDTH, CELL_HEIGHT)),
            (result, (CELL_WIDTH, CELL_HEIGHT)),
        ):
            sheet.rectangle(box[:2], size, None, style.INK, 4, means=WORKED)
    return sheet.png()


def _size(matrix: Array) -> tuple[int, int]:
    rows, columns = (min(side, MOST_CELLS) for side in matrix.shape)
    return rows * CELL_HEIGHT, columns * CELL_WIDTH


def _matrix(
    sheet: Sheet, box: Box, values: Array, colour: str, means: str, has_cells: bool
) -> None:
    if not has_cells:
        sheet.rectangle(box[:2], box[2:], colour, style.FAINT, means=("block", means))
        return
    for cell, value in zip(box.cells(*values.shape), np.ravel(values), strict=True):
        sheet.rectangle(cell[:2], cell[2:], colour, style.FAINT, means=("cell", means))
        sheet.text(cell.centre, cell.middle, figure(value), size=style.NORMAL)
