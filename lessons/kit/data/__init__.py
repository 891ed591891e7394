"""The datasets that come with the bot, as published. CREDITS.md says whose they are."""

import csv
from functools import cache
from importlib.resources import files
from typing import NamedTuple

import numpy as np

from engine.arrays import Array


class Images(NamedTuple):
    """Both are uint8, and read-only because every caller shares them."""

    images: Array  # (examples, height, width), with 0 as the background
    labels: Array  # (examples,): the digit, 0 to 9


@cache
def digits() -> Images:
    """1,797 digits of 8x8 pixels, from 0 to 16."""
    return _images("digits8x8.npz")


@cache
def mnist() -> Images:
    """5,000 digits of 28x28 pixels, from 0 to 255. They are sorted by label, 500 of each."""
    return _images("mnist_5k.npz")


def penguins() -> list[list[str]]:
    """A header and 344 rows. A missing cell is NA."""
    return _rows("penguins.csv")


def breast_cancer() -> list[list[str]]:
    """A header and 569 rows. In the column `target`, 0 is malignant and 1 is benign."""
    return _rows("breast_cancer.csv")


def first_names() -> list[str]:
    """5,163 names in small letters, each once."""
    return (files(__name__) / "first_names.txt").read_text(encoding="utf-8").split()


def _images(name: str) -> Images:
    with (files(__name__) / name).open("rb") as file, np.load(file) as archive:
        loaded = Images(archive["x"], archive["y"])
    for array in loaded:
        array.setflags(write=False)
    return loaded


def _rows(name: str) -> list[list[str]]:
    return list(csv.reader((files(__name__) / name).read_text(encoding="utf-8").splitlines()))
