"""Recognizes a table's rows in another table, whatever was done to its columns."""

import io
import math
import re
import zlib
from collections import defaultdict, deque
from collections.abc import Iterable, Sequence
from typing import NamedTuple, Self

import numpy as np

from engine.arrays import Array
from lessons.tables.files import fold
from lessons.tables.table import Column

HASHES, BANDS = 2**16, 16
SHARED_COLUMNS = 2 / 3  # of the narrower table's
MOST_CHANGED = 3  # columns
NEARLY_ALL = 0.995
SAMPLED = 200
# Shares of rows with a partner: the least in a rounded copy, and the most within one table.
MOST_ROUNDED, ROUNDED_BY_CHANCE = 0.97, 0.8
CODE = re.compile(r"-?[0-9]{1,15}(\.[0-9]{1,15})?")
MIXER = np.uint64(0x9E3779B97F4A7C15)


def short_hashes(texts: Iterable[str]) -> Array:
    return np.array([zlib.crc32(each.encode()) % HASHES for each in texts], np.uint16)


def bands(values: Array) -> Array:
    """Says in which sixteenth of its column each number is, which no change of scale alters."""
    return (np.sort(values).searchsorted(values) * BANDS // len(values)).astype(np.uint16)


class CellHashes(NamedTuple):
    """A table with a short hash in place of each name and cell. Held-back rows come last."""

    names: Array  # (columns,)
    cells: Array  # (rows, columns)
    banded: Array  # the same, but with each number's band
    shown: int  # how many rows aren't held back

    def to_bytes(self) -> bytes:
        buffer = io.BytesIO()
        np.savez_compressed(buffer, *self)
        return buffer.getvalue()

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        with np.load(io.BytesIO(data), allow_pickle=False) as archive:
            names, cells, banded, shown = archive.values()
        return cls(names, cells, banded, int(shown))


def originals_in(old: CellHashes, new: CellHashes) -> dict[int, int]:
    """Maps each row of `new` that is a copy to its row in `old`. Equal rows are paired in order.

    Where columns were renamed or changed, or chance could explain the rows that agree, they are
    copies only if one table holds the other.
    """
    by_name = {
        place: int(alike[0])
        for place, name in enumerate(old.names)
        if len(alike := np.flatnonzero(new.names == name))
    }
    enough = max(2, SHARED_COLUMNS * min(len(old.names), len(new.names)))
    pairs = by_name if len(by_name) >= enough else by_name | _renamed(old, new, by_name)
    # A column may have been recoded or rounded, so the least alike are left out in turn.
    likeness = {
        here: _likeness(_shares(old.cells[:, here]), _shares(new.cells[:, there]))
        for here, there in pairs.items()
    }
    order = sorted(pairs, key=likeness.__getitem__)
    best: dict[int, int] = {}
    for changed in range(min(MOST_CHANGED, math.floor(len(order) - enough)) + 1):
        kept = order[changed:]
        found, is_telling = _copies(old.cells[:, kept], new.cells[:, [pairs[at] for at in kept]])
        is_held = len(found) >= NEARLY_ALL * min(len(old.cells), len(new.cells))
        if is_held or (is_telling and pairs is by_name and not changed):
            best = max(best, found, key=len)
    # However few columns are left as they were, those with the target give the answers away.
    others = [place for place in order[::-1] if place in by_name and place != len(old.names) - 1]
    for count in (
        range(1, min(MOST_CHANGED, len(others)) + 1) if len(old.names) - 1 in by_name else ()
    ):
        kept = [len(old.names) - 1, *others[:count]]
        found, is_telling = _copies(old.cells[:, kept], new.cells[:, [by_name[at] for at in kept]])
        if is_telling and len(found) > max(2 * len(best), min(len(old.cells), len(new.cells)) / 2):
            best = found
    if pairs is by_name:
        found, is_telling = _copies(_counted(old, list(pairs)), _counted(new, list(pairs.values())))
        if is_telling and len(found) > max(len(best), NEARLY_ALL * len(new.cells)):
            return found
        found, is_telling = _copies(old.banded[:, list(pairs)], new.banded[:, list(pairs.values())])
        if is_telling and len(found) > max(len(best), len(old.cells) / 2, len(new.cells) / 2):
            # It is the same table on other scales. Rounding moved the other rows across a band.
            return dict.fromkeys(range(len(new.cells)), 0) | found
        if len(best) < len(new.cells) / 2 and (found := _rounded(old, new, pairs)):
            return dict.fromkeys(range(len(new.cells)), 0) | found
    return best


def _counted(table: CellHashes, places: list[int]) -> Array:
    """Puts in each cell how often its value is in its column, which no recoding alters."""
    codes = (np.unique(each, return_inverse=True)[1] for each in table.cells[:, places].T)
    return np.column_stack([np.bincount(each)[each] for each in codes])


def _rounded(old: CellHashes, new: CellHashes, pairs: dict[int, int]) -> dict[int, int]:
    """Pairs a sample of rows by their bands, if nearly all have a partner, and not by chance."""
    here, there = _spans(old.banded[:, list(pairs)]), _spans(new.banded[:, list(pairs.values())])
    sample = min(SAMPLED, len(new.cells))
    found = _partners(here, there)
    if len(found) < MOST_ROUNDED * sample:
        return {}
    by_chance = max(len(_partners(each, each)) / min(SAMPLED, len(each)) for each in (here, there))
    return found if by_chance < ROUNDED_BY_CHANCE else {}


def _spans(banded: Array) -> Array:
    """Gives each cell's first and last band. Equal numbers reach up to the next larger one's."""
    last = banded.copy()
    for place in np.flatnonzero(banded.max(axis=0) < BANDS):
        used, codes = np.unique(banded[:, place], return_inverse=True)
        last[:, place] = np.append(used[1:], BANDS)[codes]
    return np.stack([banded, last], axis=-1)


def _partners(old: Array, new: Array) -> dict[int, int]:
    """Finds, for a sample of the new rows, another row whose spans all overlap its own."""
    found = {}
    for row in np.linspace(0, len(new) - 1, min(SAMPLED, len(new))).astype(int).tolist():
        fitting = np.delete(np.arange(len(old)), [row] if old is new else [])
        for place, (first, last) in enumerate(new[row]):
            fitting = fitting[(old[fitting, place, 0] <= last) & (old[fitting, place, 1] >= first)]
        if len(fitting):
            found[row] = int(fitting[0])
    return found


def _copies(old: Array, new: Array) -> tuple[dict[int, int], bool]:
    """Pairs equal rows, and tells whether they are more than chance would give."""
    places = defaultdict[bytes, deque[int]](deque)
    for place, row in enumerate(old):
        places[row.tobytes()].append(place)
    # Two samples of one source have about twice as many rows in common as each has repeats.
    by_repeats = 2 * len(new) * (1 - len(places) / len(old))
    # A small sample may have no repeats, so its columns' variety is asked too.
    agreeing = [((np.unique(each, return_counts=True)[1] / len(old)) ** 2).sum() for each in old.T]
    by_chance = max(by_repeats, len(old) * len(new) * math.prod(agreeing))
    found = {
        place: same.popleft()
        for place, row in enumerate(new)
        if (same := places.get(row.tobytes()))
    }
    return found, len(found) > 2 * by_chance + 4 * by_chance**0.5


def _renamed(old: CellHashes, new: CellHashes, paired: dict[int, int]) -> dict[int, int]:
    """Pairs each other column with the one whose values are most alike, if any are."""
    free = [place for place in range(len(new.names)) if place not in paired.values()]
    shares = {place: _shares(new.cells[:, place]) for place in free}
    pairs = {}
    for place in (each for each in range(len(old.names)) if each not in paired and shares):
        own = _shares(old.cells[:, place])
        overlaps = {other: _likeness(own, theirs) for other, theirs in shares.items()}
        if overlaps[best := max(overlaps, key=overlaps.__getitem__)]:
            pairs[place] = best
            del shares[best]
    return pairs


def _likeness(one: tuple[Array, Array], other: tuple[Array, Array]) -> float:
    """Gives the part of two columns' sampled cells that they have in common."""
    _, here, there = np.intersect1d(one[0], other[0], True, return_indices=True)
    return np.minimum(one[1][here], other[1][there]).sum() / max(one[1].sum(), other[1].sum())


def _shares(column: Array) -> tuple[Array, Array]:
    """Gives a column's lowest hashes, which a copy of it has too, and the share of each."""
    values, counts = np.unique(column, return_counts=True)
    return values[:SAMPLED], counts[:SAMPLED] / len(column)


def hashes_of(columns: Sequence[Column]) -> CellHashes:
    """Hashes the cells as they were read, so 5.10 in one file is 5,1 in another."""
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
