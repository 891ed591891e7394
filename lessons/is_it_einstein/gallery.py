"""The bundled faces. scripts/face_gallery.py works out their crops and descriptors."""

import re
from functools import cache
from importlib.resources import files
from typing import NamedTuple

import numpy as np

from engine.arrays import Array
from lessons.is_it_einstein.finder import PHOTO_SIDE, Face
from lessons.kit.commands.values import Upload
from lessons.kit.images import read_image

FOLDER = files(__package__) / "faces"
# Who is in a photo is used to mark the scanner's answers, and never to make them.
EINSTEINS = ("einstein", "einstein_speaking")
GALLERY = (*EINSTEINS, "curie", "hopper", "collins")
PORTRAITS = 6


class Described(NamedTuple):
    """Portraits of which only the descriptors are bundled."""

    names: list[str]
    descriptors: Array


@cache
def _archive(name: str) -> dict[str, Array]:
    with (FOLDER / name).open("rb") as file, np.load(file) as archive:
        return dict(archive)


def photo_of(name: str) -> Array:
    return read_image(Upload(name=name, data=(FOLDER / f"{name}.jpg").read_bytes()), PHOTO_SIDE)


def face_of(name: str) -> Face:
    return Face(*(_archive("gallery.npz")[f"{name}.{part}"] for part in Face._fields))


def portraits() -> Described:
    """Returns the six portraits of Einstein that a scanner can learn from."""
    return _described("einstein")


def strangers() -> Described:
    """Eleven portraits of other scientists of his time."""
    return _described("others")


def _described(group: str) -> Described:
    archive = _archive("descriptors.npz")
    names = [re.sub(r"solvay(\d+)_(.*)", r"\2_\1", name) for name in archive[f"{group}_names"]]
    return Described([name.replace("_", " ") for name in names], archive[group])
