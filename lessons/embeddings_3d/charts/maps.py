"""Flat maps of words. They have no axes, because t-SNE's directions and units mean nothing."""

from collections.abc import Sequence

import numpy as np

from engine.arrays import Array
from lessons.embeddings_3d.charts.labels import place_labels
from lessons.embeddings_3d.word_map import GROUPS, WordMap
from lessons.kit.charts import style
from lessons.kit.charts.sheet import Key, Sheet
from lessons.kit.charts.surface import Box

COLOURS = (*style.SERIES, style.CLASSES[0], style.CLASSES[2])
KEYS = [Key(*each) for each in zip(GROUPS, COLOURS, "o^sDvo^s", strict=True)]


def one(flat: WordMap, named: Sequence[str]) -> bytes:
    sheet, box = Sheet(f"{len(flat.words)} words, mapped by t-SNE", 900), Box(20, 70, 760, 730)
    spots = _points(sheet, box, flat, 14)
    rows = [row for row, word in enumerate(flat.words) if word in named]
    sheet.markers(spots[rows, 0], spots[rows, 1], None, 20, edge=style.INK, width=3)
    _labels(sheet, box, [flat.words[row] for row in rows], spots[rows], spots)
    sheet.legend(400, 830, KEYS[:4])
    sheet.legend(400, 868, KEYS[4:])
    return sheet.png()


def two(both: Sequence[WordMap]) -> bytes:
    sheet = Sheet("The same words, mapped twice", 640)
    for left, flat, name in zip((10, 405), both, ("One start", "Another start"), strict=True):
        box = Box(left, 110, 385, 470)
        sheet.heading(box, name)
        spots = _points(sheet, box, flat, 10)
        centres = WordMap(flat.words, spots).centres
        links = [[centres[one], centres[other]] for one, other in flat.neighbour_groups.items()]
        sheet.segments(links, style.INK, 4)
        _labels(sheet, box, list(centres), np.array(list(centres.values())), spots, tied=False)
    sheet.text(400, 610, "A line joins each group to its nearest group", style.MUTED)
    return sheet.png()


def _points(sheet: Sheet, box: Box, flat: WordMap, size: int) -> Array:
    """Draws a marker for each word, at one scale across and down. Returns their pixels."""
    low, high = flat.places.min(axis=0), flat.places.max(axis=0)
    scale = np.min((np.array(box[2:]) - 50) / (high - low))
    spots: Array = (flat.places - (low + high) / 2) * scale + (box.centre, box.middle)
    sheet.rectangle(box[:2], box[2:], None, style.FAINT)
    for key in KEYS:
        x, y = spots[flat.rows_of(key.label)].T
        sheet.markers(x, y, key.colour, size, str(key.shape), width=0.5)
    return spots


def _labels(
    sheet: Sheet, box: Box, words: Sequence[str], at: Array, spots: Array, *, tied: bool = True
) -> None:
    for index, (text, room) in place_labels(words, at, box, spots, {}).items():
        if tied:
            end = np.clip(at[index], room[:2], (room.right, room.bottom))
            sheet.segments([[at[index], end]], style.INK, 1.5)
        sheet.text(room.centre, room.middle, text, size=style.NORMAL)
