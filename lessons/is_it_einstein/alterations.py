"""Ways to make a face harder to recognize, and the map of which parts matter."""

from collections.abc import Callable

import numpy as np
from PIL import Image, ImageFilter

from engine.arrays import Array
from lessons.is_it_einstein.finder import CROP_SIDE

GREY = 128
MAP_CELLS = 5
# Rows and columns of the crop. Alignment puts each part in the same place for every face.
PARTS = {
    "forehead": np.s_[:30, :],
    "eyes": np.s_[28:60, 20:130],
    "nose": np.s_[55:92, 53:97],
    "mouth": np.s_[90:125, 38:112],
    "left": np.s_[:, :75],
    "right": np.s_[:, 75:],
}


def rotated(photo: Array, degrees: int) -> Array:
    """Turns the photo clockwise, on a canvas that grows to hold the corners."""
    image = Image.fromarray(photo)
    return np.array(
        image.rotate(-degrees, Image.Resampling.BICUBIC, expand=True, fillcolor=(GREY,) * 3)
    )


def blurred(crop: Array, radius: float) -> Array:
    return np.array(Image.fromarray(crop).filter(ImageFilter.GaussianBlur(radius)))


def covered(crop: Array, part: tuple[slice, slice]) -> Array:
    copy = crop.copy()
    copy[part] = GREY
    return copy


def distances_when_covered(
    crop: Array, distance_of: Callable[[Array], float], report: Callable[[float], None]
) -> Array:
    """The distance with each square of a grid covered in turn."""
    side, distances = CROP_SIDE // MAP_CELLS, np.zeros((MAP_CELLS, MAP_CELLS))
    for done, (row, column) in enumerate(np.ndindex(distances.shape), 1):
        square = np.s_[row * side : (row + 1) * side, column * side : (column + 1) * side]
        distances[row, column] = distance_of(covered(crop, square))
        report(done / distances.size)
    return distances
