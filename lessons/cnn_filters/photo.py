"""Makes a photo of a handwritten digit look like the digits that the network learned from.

Those are white on black, with thick strokes, 20 pixels tall or wide, and centred in 28 × 28.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageDraw, ImageFilter, ImageOps

from engine.arrays import Array
from lessons.kit.reply import Refusal

PHOTO_SIDE = 512
WIDEST_STROKE = 128  # a power of 2. Anything wider is taken for a shadow
FAINTEST = 0.12  # of the paper's own brightness
INK_FROM = 0.45  # of the strongest ink
CELL = 4  # marks are told apart on a coarser grid
MOST_MARKS = 60
BOX, SIDE, ENLARGED = 20, 28, 5
STROKE = 2.6  # in pixels of the 28


class Prepared(NamedTuple):
    ink: Array  # of the whole photo, from 0 to 1
    dark_ink: bool
    box: tuple[int, int, int, int]  # around the digit: left, top, right, bottom
    digit: Array  # (28, 28), from 0 to 1
    has_more: bool  # whether there seems to be more writing than one digit


def prepare(colours: Array) -> Prepared:
    """Turns a photo into a 28 × 28 digit. Raises a Refusal where no stroke stands out."""
    photo = _resized(Image.fromarray(colours).convert("L"), PHOTO_SIDE, Image.Resampling.BILINEAR)
    dark_ink = _is_dark_on_light(photo)
    grey = np.asarray(photo.filter(ImageFilter.GaussianBlur(1)), np.float32) + 1
    if dark_ink:
        # A shadow scales the light, so ink is measured as a share of the paper around it. The
        # floor keeps the grain of a dark desk from counting for much.
        paper = _without_dips(grey)
        ink = (paper - grey) / np.maximum(paper, paper.max() / 2)
    else:
        ink = (grey + _without_dips(-grey)) / 255
    ink -= np.percentile(ink, 40)  # the paper's own grain
    if ink.max() < FAINTEST:
        raise Refusal(
            "I can't find any writing in that picture. Write one large digit with a dark pen on "
            "plain paper, and take the photo from above."
        )
    ink = (ink / ink.max()).clip(0, 1)
    strokes, left_out = _largest_figure(ink > INK_FROM)
    box = Image.fromarray(strokes).getbbox()
    assert box is not None  # the strongest ink is above INK_FROM
    left, top, right, bottom = box
    has_more = left_out > 0.4 * strokes.sum() or right - left > 1.5 * (bottom - top)
    digit = _as_digit(strokes[top:bottom, left:right])
    return Prepared(ink, dark_ink, box, digit, bool(has_more))


def _is_dark_on_light(photo: Image.Image) -> bool:
    """Tells whether the ink is darker than the paper.

    Ink is both narrow and unlike its surroundings. A corner or a loop is only one of those.
    """
    small = _resized(photo, PHOTO_SIDE // 8)
    grey = np.asarray(small, float)
    around = np.asarray(small.filter(ImageFilter.MedianFilter(21)), float)
    darker, lighter = (
        np.minimum(sign * around, _without_dips(sign * grey, 8)) - sign * grey for sign in (1, -1)
    )
    return bool(np.sum(darker.clip(0) ** 3) >= np.sum(lighter.clip(0) ** 3))


def _without_dips(values: Array, width: int = WIDEST_STROKE) -> Array:
    """Fills each dip that is narrower than `width`, and keeps the edges of wider ones.

    This is a morphological closing: the largest value in each window, then the smallest of those.
    """
    values = np.pad(values, width - 1, "edge")
    for pick in (np.maximum, np.minimum):
        for reach in 2 ** np.arange(width.bit_length() - 1):
            values = pick(values[reach:], values[:-reach])
            values = pick(values[:, reach:], values[:, :-reach])
    return values


def _ink_patches(inked: Array) -> Iterator[Array]:
    """Yields the cells of each patch of ink that hangs together, the most solid first."""
    cover = np.asarray(Image.fromarray(inked).convert("F").reduce(CELL))
    cells = Image.fromarray(cover > 0).convert("L").filter(ImageFilter.MaxFilter(3))
    for label in range(1, MOST_MARKS + 1):
        unlabelled = cover * (np.asarray(cells) == 255)
        if not unlabelled.any():
            return
        row, column = np.unravel_index(unlabelled.argmax(), cover.shape)
        ImageDraw.floodfill(cells, (int(column), int(row)), label)
        yield (np.asarray(cells) == label) & (cover > 0)


def _largest_figure(inked: Array) -> tuple[Array, int]:
    """Returns the largest mark with the strokes beside it, and the count of ink left out."""

    def weight(mark: Array) -> float:
        # What runs out of the photo is more often the paper's edge or a shadow than a digit.
        return float(mark.sum() * (0.1 if mark.sum() > mark[1:-1, 1:-1].sum() else 1))

    figure, *others = sorted(_ink_patches(inked), key=weight, reverse=True)
    main, rest = weight(figure), np.zeros_like(figure)
    places = np.argwhere(figure)
    reach = 0.25 * np.ptp(places, axis=0).max()
    low, high = places.min(axis=0) - reach, places.max(axis=0) + reach
    for mark in (each for each in others if weight(each) > 0.05 * main):
        places = np.argwhere(mark)
        if ((low <= places) & (places <= high)).all(axis=1).any():
            figure = figure | mark
        elif weight(mark) > 0.2 * main:
            rest |= mark

    def pixels(cells: Array) -> Array:
        return inked & cells.repeat(CELL, 0).repeat(CELL, 1)[: len(inked), : inked.shape[1]]

    return pixels(figure), int(pixels(rest).sum())


def _as_digit(strokes: Array) -> Array:
    """Thickens thin strokes, shrinks them, and puts their centre of mass in the middle."""
    size = BOX * ENLARGED
    rim = sum(np.diff(np.pad(strokes, 1), axis=axis).sum() for axis in (0, 1))
    # A stroke's area is its width times half its outline. Counting by pixels makes that 4/π long.
    width = 2 * strokes.sum() / (rim * np.pi / 4) * size / max(strokes.shape)
    more = max(0, round((STROKE * ENLARGED - width) / 2))
    shares = _resized(Image.fromarray(strokes).convert("L"), size - 2 * more)
    thick = ImageOps.expand(shares.point(lambda share: 255 if share > 64 else 0), more)
    for _ in range(more):
        thick = thick.filter(ImageFilter.MaxFilter(3))
    small = np.asarray(_resized(thick if thick.getbbox() else shares, BOX), np.float32) / 255
    small /= small.max() or 1
    middle = np.indices(small.shape).reshape(2, -1) @ small.ravel() / (small.sum() or 1)
    top, left = np.clip(np.round(SIDE / 2 - middle), 0, SIDE - np.array(small.shape)).astype(int)
    digit = np.zeros((SIDE, SIDE), np.float32)
    digit[top : top + len(small), left : left + small.shape[1]] = small
    return digit


def _resized(
    image: Image.Image, longest: int, method: Image.Resampling = Image.Resampling.BOX
) -> Image.Image:
    width, height = (max(1, round(side * longest / max(image.size))) for side in image.size)
    return image.resize((width, height), method)
