"""Hashes a table's cells as they were read, so 5.10 in one file is 5,1 in another."""

import re
from collections.abc import Sequence

import numpy as np

from engine.arrays import Array
from lessons.tables.cell_hashes import CellHashes, bands, short_hashes
from lessons.tables.files import fold
from lessons.tables.table import Column

CODE = re.compile(r"-?[0-9]{1,15}(\.[0-9]{1,15})?")
MIXER = np.uint64(0x9E3779B97F4A7C15)


def hashes_of(columns: Sequence[Column]) -> CellHashes:
    cells = list(map(_cells, columns))
    banded = [
        hashed if column.categories else bands(column.values)
        for column, hashed in zip(columns, cells, strict=True)
    ]
    names = short_hashes(fold(column.name) for column in columns)
    return CellHashes(names, np.stack(cells, 1), np.stack(banded, 1), len(cells[0]))


def _cells(column: Column) -> Array:
    values = column.values
    if column.categories:
        # A class that is a number has that number's hash.
        words = short_hashes(map(fold, column.categories)) + 0.123
        numbers = [
            float(name) if CODE.fullmatch(name) else word
            for name, word in zip(column.categories, words, strict=True)
        ]
        values = np.array([*numbers, np.nan])[np.nan_to_num(values, nan=-1).astype(int)]
    bits = np.nan_to_num(values + 0.0, nan=np.inf).view(np.uint64)
    for _ in range(2):
        bits = (bits ^ (bits >> np.uint64(32))) * MIXER
    return np.asarray(bits >> np.uint64(48), np.uint16)
