"""A learner's picture, and what each of their filters makes of it."""

from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from typing import NamedTuple

import numpy as np
from PIL import Image

from engine.arrays import Array
from engine.images.convolution import convolve, max_pool, output_size
from engine.parts.activations import relu
from lessons.cnn_filters.kernels import KERNELS
from lessons.cnn_filters.state import CHANNEL, CnnState, Layer, Puzzle
from lessons.kit.lab import Turn
from lessons.kit.reply import Button, Refusal

PUZZLE_SIDE = 5
PUZZLE_DRAWS = 100


class Scene(NamedTuple):
    colours: Array  # (height, width, 3), from 0 to 255
    plane: Array  # (height, width): the channel that is filtered
    x: int
    y: int


class Stage(NamedTuple):
    layer: Layer
    inputs: Array
    sums: Array  # before ReLU and pooling
    outputs: Array


@cache
def _bundled(name: str) -> Array:
    with (files(__package__) / "pictures" / f"{name}.png").open("rb") as file:
        return np.asarray(Image.open(file).convert("RGB"))


def load_scene(turn: Turn[CnnState]) -> Scene:
    state = turn.state
    colours = turn.arrays.get(state.upload)["pixels"] if state.upload else _bundled(state.picture)
    image = Image.fromarray(colours)
    planes = dict(zip(CHANNEL.names, (image.convert("L"), *image.split()), strict=True))
    height, width = colours.shape[:2]
    x, y = _strong_edge(np.asarray(planes["grey"], float))
    x = x if state.column is None else min(state.column, width - 1)
    y = y if state.row is None else min(state.row, height - 1)
    return Scene(colours, np.asarray(planes[state.channel], float), x, y)


def _strong_edge(plane: Array) -> tuple[int, int]:
    """The column and row of the sharpest upright edge in the middle half of the picture."""
    edges = np.abs(apply(Layer(weights=KERNELS["vertical"].weights, padding=1), plane).sums)
    top, left = len(edges) // 4, edges.shape[1] // 4
    middle = edges[top:-top, left:-left]
    row, column = np.unravel_index(middle.argmax(), middle.shape)
    return left + int(column), top + int(row)


def apply(layer: Layer, plane: Array) -> Stage:
    filters = np.reshape(layer.weights, (3, 3, 1, 1))
    sums = convolve(plane[None, :, :, None], filters, layer.stride, layer.padding)
    # Ninths that cancel leave rounding errors, which a chart would stretch into a pattern.
    sums = sums.round(9) + 0.0
    outputs = max_pool(relu(sums) if layer.relu else sums, layer.pool)
    return Stage(layer, plane, sums[0, :, :, 0], outputs[0, :, :, 0])


def fits(layers: Sequence[Layer], plane: Array) -> bool:
    side = min(plane.shape)
    for layer in layers:
        if (side := output_size(side, 3, layer.stride, layer.padding) // layer.pool) < 1:
            return False
    return True


def stages_of(layers: Sequence[Layer], plane: Array) -> list[Stage]:
    if not layers:
        raise Refusal("There is no filter yet. Choose one first.", Button.typing("/filter edges"))
    if not fits(layers, plane):
        raise Refusal(
            "These filters shrink the picture to nothing. Use a smaller `stride` or `pool`, add "
            "`padding:1`, or leave `stack` out to start again from the picture."
        )
    stages = [apply(layers[0], plane)]
    for layer in layers[1:]:
        stages.append(apply(layer, stages[-1].outputs))
    return stages


def field_of_view(layers: Sequence[Layer]) -> int:
    """How many pixels of the picture, along one side, one cell of the output depends on."""
    view, spacing = 1, 1
    for layer in layers:
        view += 2 * spacing
        spacing *= layer.stride
        view += (layer.pool - 1) * spacing
        spacing *= layer.pool
    return view


def patch_start(centre: int, size: int, length: int) -> int:
    """Returns where a patch around `centre` starts, moved if need be to stay in the picture."""
    return max(0, min(centre - size // 2, length - size))


def puzzle_picture(puzzle: Puzzle, rng: np.random.Generator) -> Array:
    """Makes an exercise's picture: one dot, or random ink with the filter's shape hidden in it."""
    if puzzle.picture == "dot":
        return np.pad([[float(rng.integers(2, 6))]], PUZZLE_SIDE // 2)
    for _ in range(PUZZLE_DRAWS):
        ink = rng.integers(0, 2, (PUZZLE_SIDE, PUZZLE_SIDE)).astype(float)
        row, column = rng.integers(0, PUZZLE_SIDE - 2, 2)
        ink[row : row + 3, column : column + 3] = np.reshape(puzzle.layer.weights, (3, 3)) > 0
        if np.sum(apply(puzzle.layer, ink).outputs > 0) == 1:
            break
    return ink
