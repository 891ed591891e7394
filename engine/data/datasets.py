"""Labelled examples, split three ways."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from engine.arrays import Array
from engine.parts.losses import Task


class Split(NamedTuple):
    x: Array  # (examples, inputs)
    y: Array  # (examples, outputs): 0 or 1, one column a class, or the scaled target


class Scale(NamedTuple):
    """The network reads (value - mean) / spread."""

    mean: float = 0.0
    spread: float = 1.0


@dataclass(frozen=True, eq=False)
class Dataset:
    task: Task
    train: Split  # the network learns from these
    validation: Split  # we choose settings by these
    test: Split  # and look at these last
    input_names: tuple[str, ...]
    class_names: tuple[str, ...] = ()
    # In regression, target = y * target_scale + target_mean.
    target_mean: float = 0.0
    target_scale: float = 1.0
    target_name: str = "y"
    input_scales: tuple[Scale, ...] = ()  # empty where the inputs are used as they are
    # The first `axes` inputs are a position that a chart can show: 2 in a plane, 1 along a curve.
    axes: int = 0
    image_side: int = 0  # where the inputs are the pixels of a square image

    def in_target_units(self, y: Array) -> Array:
        return y.astype(float) * self.target_scale + self.target_mean


def task_for(classes: int) -> Task:
    if not classes:
        return "regression"
    return "two-class" if classes == 2 else "many-class"


def split_sizes(rows: int) -> tuple[int, int, int]:
    """60% for training, 20% for validation and 20% for the test."""
    return rows - 2 * (rows // 5), rows // 5, rows // 5


def split_rows(
    labels: Array, rng: np.random.Generator, most_training: int = 0
) -> tuple[Array, Array, Array]:
    """Row numbers for the three splits, at random but with each class in its usual share."""
    shuffled = rng.permutation(len(labels))
    # Spread each class evenly from 0 to 1. In that order, any stretch of rows is a fair sample.
    places = np.zeros(len(labels))
    for label in np.unique(labels):
        members = labels[shuffled] == label
        places[members] = np.arange(members.sum()) / members.sum()
    order = shuffled[places.argsort(kind="stable")]
    train, validation, test = np.split(order, np.cumsum(split_sizes(len(labels)))[:2])
    return train[: most_training or None], validation, test


def split_groups(order: Array, groups: Array) -> tuple[Array, Array, Array]:
    """Returns row numbers for the three splits, cut near 60% and 80% and never within a group.

    Groups come in the order of their first rows in `order`. There must be at least three.
    """
    _, first, codes = np.unique(groups[order], return_index=True, return_inverse=True)
    order = order[first[codes].argsort(kind="stable")]
    ends = np.flatnonzero(np.diff(groups[order])) + 1
    one = np.abs(ends[:-1] - split_sizes(len(order))[0]).argmin()
    other = one + 1 + np.abs(ends[one + 1 :] - (ends[one] + len(order)) / 2).argmin()
    train, validation, test = np.split(order, ends[[one, other]])
    return train, validation, test


def encode_classes(labels: Array, classes: int) -> Array:
    """Class numbers as targets: one column for two classes, otherwise one column for each."""
    return labels[:, None].astype(float) if classes == 2 else np.eye(classes)[labels]


def decode_classes(y: Array) -> Array:
    """Class numbers from targets or from predicted probabilities."""
    return (y[..., 0] > 0.5).astype(int) if y.shape[-1] == 1 else y.argmax(axis=-1)


def balancing_weights(y: Array) -> Array:
    """Weights each class so that all count the same: examples / (classes * the class's examples)"""
    counts = np.bincount(decode_classes(y), minlength=max(2, y.shape[-1]))
    return np.asarray(len(y) / (np.count_nonzero(counts) * np.maximum(counts, 1)), y.dtype)


def accuracy(probabilities: Array, y: Array) -> Array:
    """The share of examples whose likeliest class is the right one, for each run."""
    return np.asarray((decode_classes(probabilities) == decode_classes(y)).mean(axis=-1))


def confusion_matrix(probabilities: Array, y: Array) -> Array:
    """Counts of examples, with a row for each true class and a column for each guess."""
    classes = max(2, y.shape[-1])
    cells = decode_classes(y) * classes + decode_classes(probabilities)
    return np.bincount(cells, minlength=classes**2).reshape(classes, classes)


def mean_absolute_error(predictions: Array, y: Array) -> Array:
    return np.asarray(np.abs(predictions - y).mean(axis=(-2, -1)))
