"""An exercise's picture, the output that is wanted, and the learner's own beside it."""

import numpy as np

from engine.arrays import Array
from lessons.cnn_filters.charts import pictures
from lessons.cnn_filters.charts.cells import in_full
from lessons.cnn_filters.scene import apply, puzzle_picture, stages_of
from lessons.cnn_filters.state import CnnState, Puzzle
from lessons.kit.lab import Outcome, Picture

TOLERANCE = 0.1  # so that 3.33 will do for 10/3


def attempt(state: CnnState, puzzle: Puzzle) -> Outcome:
    pixels = puzzle_picture(puzzle, state.rng("puzzle"))
    wanted = apply(puzzle.layer, pixels).outputs
    last = stages_of(state.layers, pixels)[-1] if state.layers else None
    text, wrong = "**A small picture, and the output that is wanted.**", wanted.size
    alt = f"Pixels, row by row: {_rows(pixels)}. Wanted output: {_rows(wanted)}."
    if last:
        if last.outputs.shape == wanted.shape:
            wrong = int(np.sum(np.abs(last.outputs - wanted) > TOLERANCE))
        text = f"**Outputs that are as wanted: {wanted.size - wrong} of {wanted.size}.**"
        alt += f" Yours: {_rows(last.outputs)}."
    return Outcome(
        text=text,
        state=state,
        results={"wrong_outputs": wrong, "lit": np.sum(wanted > 0)}
        | {"pixels": pixels, "wanted": wanted},
        pictures=[Picture(alt, lambda: pictures.puzzle(pixels, wanted, last))],
    )


def _rows(values: Array) -> str:
    return "; ".join(" ".join(map(in_full, row)) for row in values)
