"""Toy datasets: points in the plane, in two or more classes, and points along a curve."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from engine.arrays import Array
from engine.data.datasets import Dataset, Split, encode_classes, task_for

HELD_OUT_POINTS = 300


class Shape(NamedTuple):
    place: Callable[[np.random.Generator, Array], Array]  # labels -> clean points, (examples, 2)
    labels: tuple[int, ...] = (0, 1)  # dealt out in turn, so the classes keep their shares
    noise_share: float = 1.0  # less for a fine pattern, or nothing of it would be left


def moons(rng: np.random.Generator, labels: Array) -> Array:
    """Two half circles that hook into each other."""
    angle = rng.uniform(0, np.pi, len(labels))
    upper = np.column_stack([np.cos(angle) - 0.5, np.sin(angle) - 0.25])
    return np.where(labels[:, None] == 0, upper, -upper)


def circles(rng: np.random.Generator, labels: Array) -> Array:
    """A small ring inside a large one."""
    angle = rng.uniform(0, 2 * np.pi, len(labels))
    radius = np.where(labels == 0, 1.2, 0.45)
    return np.column_stack([radius * np.cos(angle), radius * np.sin(angle)])


def xor(rng: np.random.Generator, labels: Array) -> Array:
    """Four corners. Opposite corners share a class."""
    points = rng.uniform(0.1, 1.2, (len(labels), 2))
    side = rng.choice([-1, 1], len(labels))
    return points * np.column_stack([side, np.where(labels == 0, side, -side)])


def blobs(rng: np.random.Generator, labels: Array) -> Array:
    """Two round clouds. A straight line is the best boundary."""
    centres = np.where(labels[:, None] == 0, -0.5, 0.5)
    return centres + 0.25 * rng.standard_normal((len(labels), 2))


def spiral(rng: np.random.Generator, labels: Array) -> Array:
    """Two arms that wind around each other."""
    along = np.sqrt(rng.uniform(0.02, 1, len(labels)))
    angle = 2.5 * np.pi * along + np.pi * labels
    return 1.5 * along[:, None] * np.column_stack([np.cos(angle), np.sin(angle)])


def pinwheel(rng: np.random.Generator, labels: Array) -> Array:
    """Three curved blades."""
    radius = rng.uniform(0.3, 1.5, len(labels))
    angle = 2 * np.pi * labels / 3 + radius
    return radius[:, None] * np.column_stack([np.cos(angle), np.sin(angle)])


def rare_patch(rng: np.random.Generator, labels: Array) -> Array:
    """A wide cloud, with a small one at its edge."""
    cloud = rng.standard_normal((len(labels), 2))
    return np.where(labels[:, None] == 0, 0.45 * cloud - 0.25, 0.1 * cloud + 0.75)


SHAPES = {
    "moons": Shape(moons),
    "circles": Shape(circles),
    "xor": Shape(xor),
    "blobs": Shape(blobs),
    "spiral": Shape(spiral, noise_share=0.3),
    "three-classes": Shape(pinwheel, (0, 1, 2), noise_share=0.7),
    "imbalanced": Shape(rare_patch, (0,) * 9 + (1,)),
}


def make_points(
    shape: Shape, rngs: Sequence[np.random.Generator], points: int, noise: float
) -> Dataset:
    """Draws each split from its own generator, so more training points leave the others alone."""
    classes = max(shape.labels) + 1

    def draw(rng: np.random.Generator, count: int) -> Split:
        labels = np.resize(shape.labels, count)
        x = shape.place(rng, labels) + noise * shape.noise_share * rng.standard_normal((count, 2))
        return Split(x, encode_classes(labels, classes))

    train, validation, test = map(draw, rngs, (points, HELD_OUT_POINTS, HELD_OUT_POINTS))
    return Dataset(
        task=task_for(classes),
        train=train,
        validation=validation,
        test=test,
        input_names=("x", "y"),
        class_names=tuple("ABCDEFGHIJ"[:classes]),
        axes=2,
    )


def make_curve(rngs: Sequence[np.random.Generator], points: int, noise: float) -> Dataset:
    """Regression: y = sin(2.5 x) + noise."""

    def draw(rng: np.random.Generator, count: int) -> Split:
        x = rng.uniform(-1.5, 1.5, (count, 1))
        return Split(x, np.sin(2.5 * x) + noise * rng.standard_normal((count, 1)))

    train, validation, test = map(draw, rngs, (points, HELD_OUT_POINTS, HELD_OUT_POINTS))
    return Dataset("regression", train, validation, test, input_names=("x",), axes=1)
