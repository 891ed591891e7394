"""The real datasets that come with the bot."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from engine.data.datasets import Dataset, Scale, Split, encode_classes, split_rows
from lessons.kit import data
from lessons.tables.table import Column, Table


class Bundled(NamedTuple):
    rows: int
    inputs: int
    outputs: int
    job: str
    credit: str
    table: Callable[[], Table] | None = None
    images: Callable[[np.random.Generator, int], Dataset] | None = None  # (rng, most training rows)


def _numbers(name: str, *cells: str) -> Column:
    return Column(name, np.array([np.nan if cell == "NA" else float(cell) for cell in cells]))


def _categories(name: str, cells: Sequence[str]) -> Column:
    names, positions = np.unique(cells, return_inverse=True)
    return Column(name, positions.astype(float), tuple(map(str, names)))


def _penguins() -> Table:
    """Loads the four body measurements. The island would nearly give the species away."""
    measured = [row for row in data.penguins() if row[2] != "NA"]
    species, _island, *sizes, _sex, _year = zip(*measured, strict=True)
    return Table(tuple(_numbers(*each) for each in sizes), _categories("species", species[1:]))


def _breast_cancer() -> Table:
    *measures, target = (_numbers(*each) for each in zip(*data.breast_cancer(), strict=True))
    diagnosis = Column("diagnosis", target.values, ("malignant", "benign"))
    return Table(tuple(measures), diagnosis)


def _images(source: Callable[[], data.Images], rng: np.random.Generator, most_rows: int) -> Dataset:
    images, labels = source()
    pixels, darkest = images.reshape(len(images), -1), np.float32(images.max())
    train, validation, test = (
        Split(pixels[rows] / darkest, encode_classes(labels[rows], 10).astype(np.float32))
        for rows in split_rows(labels, rng, most_rows)
    )
    return Dataset(
        "many-class",
        train,
        validation,
        test,
        input_names=tuple(f"pixel {place + 1}" for place in range(pixels.shape[1])),
        class_names=tuple("0123456789"),
        target_name="digit",
        input_scales=(Scale(0, float(darkest)),) * pixels.shape[1],
        image_side=images.shape[1],
    )


BUNDLED = {
    "penguins": Bundled(
        rows=342,
        inputs=4,
        outputs=3,
        job="tell a penguin's species from its bill, flipper and weight",
        credit="Gorman and Palmer Station LTER; Horst, Hill and Gorman (CC0)",
        table=_penguins,
    ),
    "breast-cancer": Bundled(
        rows=569,
        inputs=30,
        outputs=1,
        job="tell a malignant tumour from a benign one by 30 measurements of its cells",
        credit="Wolberg, Mangasarian, Street and Street, UCI (CC BY 4.0)",
        table=_breast_cancer,
    ),
    "digits": Bundled(
        images=partial(_images, data.digits),
        rows=1797,
        inputs=64,
        outputs=10,
        job="read a handwritten digit from its 8×8 pixels",
        credit="Alpaydin and Kaynak, UCI (CC BY 4.0)",
    ),
    "mnist": Bundled(
        images=partial(_images, data.mnist),
        rows=5000,
        inputs=784,
        outputs=10,
        job="read a handwritten digit from its 28×28 pixels",
        credit="LeCun and Cortes (CC BY-SA 3.0)",
    ),
}
