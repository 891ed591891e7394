"""The small pictures of the exercises, on which a learner works out a hidden filter."""

import numpy as np

from engine.arrays import Array
from lessons.cnn_filters.scene import apply
from lessons.cnn_filters.state import Puzzle

SIDE = 5
DRAWS = 100


def picture_of(puzzle: Puzzle, rng: np.random.Generator) -> Array:
    """A lone dot, or scattered ink that holds the shape of the filter's positive weights."""
    if puzzle.picture == "dot":
        return np.pad([[float(rng.integers(2, 6))]], SIDE // 2)
    for _ in range(DRAWS):
        ink = rng.integers(0, 2, (SIDE, SIDE)).astype(float)
        row, column = rng.integers(0, SIDE - 2, 2)
        ink[row : row + 3, column : column + 3] = np.reshape(puzzle.layer.weights, (3, 3)) > 0
        if np.sum(apply(puzzle.layer, ink).outputs > 0) == 1:
            break
    return ink
