"""Finds rows that are copies or near twins of one another."""

import math
from collections.abc import Iterator, Sequence
from itertools import combinations

import numpy as np

from engine.arrays import Array
from lessons.tables.screening import ranks
from lessons.tables.series import is_time
from lessons.tables.stored import FEWEST_GROUPS, StoredTable, joined, numbered
from lessons.tables.table import Column

# Columns go together in real tables, so chance gives more equal rows than is expected of it.
MARGIN, MARGIN_WITHOUT_A_COLUMN = 6, 30
FALSE_ALARMS = 0.01
FEWEST_KINDS, FEW_COLUMNS = 12, 16
MOST_DIFFERING, MOST_CELLS_SEARCHED = 3, 3_000_000
MOST_TWINS, TWIN_GAP, MOST_ROWS_FOR_TWINS, MOST_COMPARED = 30, 2, 10_000, 30


def find_copies(columns: Sequence[Column], target: Column, differing: int = 1) -> Array | None:
    """Numbers the rows so that copies share a number, unless chance explains the equal rows.

    Copies may differ in so many columns, such as an id that wasn't taken for one.
    """
    rng = np.random.default_rng(0)
    cells = []
    for column in (*columns, target):
        distinct, codes = np.unique(column.values, return_inverse=True)
        cells.append(rng.integers(2**64, size=len(distinct), dtype=np.uint64)[codes])
    # Gaps hide that one column follows from others, so the rows without any must bear it out.
    filled = ~np.any([each.missing for each in (*columns, target)], axis=0)
    found = _copies_in(cells, differing)
    if found is None or not 0.5 < filled.mean() < 1:
        return found
    return None if _copies_in([each[filled] for each in cells], differing) is None else found


def _copies_in(cells: Sequence[Array], differing: int) -> Array | None:
    whole = np.sum(cells, axis=0)
    equal = _equal_pairs(whole)
    for odd in _odd_columns(cells, equal, differing):
        others = [each for place, each in enumerate(cells) if place not in odd]
        if _beats_chance(others, MARGIN_WITHOUT_A_COLUMN):
            return numbered(np.sum(others, axis=0))
    kinds, codes, counts = np.unique(whole, return_inverse=True, return_counts=True)
    if equal and len(kinds) >= FEWEST_GROUPS and _beats_chance(cells, MARGIN):
        return numbered(whole)
    if len(kinds) >= FEWEST_KINDS and (times := np.gcd.reduce(counts)) > 1:
        # The whole table is repeated. Equal rows stand in for one another, so any will do.
        return numbered(codes.argsort(kind="stable").argsort() // times)
    return None


def _odd_columns(cells: Sequence[Array], equal: float, most: int) -> Iterator[tuple[int, ...]]:
    """Yields the few sets of inputs without which many more rows are equal, smallest first."""
    whole, inputs = np.sum(cells, axis=0), len(cells) - 1
    for count in range(1, min(most, (inputs - 1) // 2) + 1):
        if count > 1 and math.comb(inputs, count) * len(whole) > MOST_CELLS_SEARCHED:
            return
        pairs = {
            odd: _equal_pairs(whole - np.sum([cells[place] for place in odd], axis=0))
            for odd in combinations(range(inputs), count)
        }
        best = sorted(pairs, key=pairs.__getitem__)[:-4:-1]
        yield from (odd for odd in best if pairs[odd] > 1.5 * equal + 2)


def _equal_pairs(values: Array) -> float:
    counts = np.unique(values, return_counts=True)[1]
    return float(counts @ (counts - 1)) / 2


def _beats_chance(cells: Sequence[Array], margin: float) -> bool:
    """Tells whether far more rows are equal than chance would make so.

    Chance is judged as if the columns had nothing to do with one another, without those that
    follow from others, and by the rows that differ in just one column, of which it leaves many
    and copying leaves none.
    """
    whole = np.sum(cells, axis=0)
    equal, pairs = _equal_pairs(whole), len(whole) * (len(whole) - 1) / 2
    agreeing = np.array([_equal_pairs(each) / pairs for each in cells])
    so_far, left, of_free_columns = np.zeros_like(whole), pairs, pairs
    for place in np.argsort(-agreeing):  # a total parts no rows that its price and count don't
        if (now := _equal_pairs(so_far := so_far + cells[place])) < left:
            left, of_free_columns = now, of_free_columns * agreeing[place]
    is_near = abs(equal - of_free_columns) < 0.3 * of_free_columns + 3 * of_free_columns**0.5
    if is_near and of_free_columns > 2:
        return False
    nearly = np.array([_equal_pairs(whole - each) - equal for each in cells])
    if equal > 10 and nearly.sum() > equal / 2 and len(np.unique(whole)) > 0.7 * len(whole):
        return False  # a common way to answer, such as agreeing with everything
    if len(cells) > FEW_COLUMNS and 4 * len(np.unique(whole)) < len(whole):
        return bool(equal > margin * pairs * agreeing.prod())
    by_near_misses = nearly * agreeing / np.maximum(1 - agreeing, 1 / pairs)
    expected = margin * max(pairs * agreeing.prod(), by_near_misses.max())
    # With a handful of pairs, one more is no surprise.
    return bool(equal > expected and (expected < FALSE_ALARMS or equal > expected + 4 + margin / 2))


def agreeing_rows(columns: Sequence[Column], table: StoredTable) -> Array | None:
    """Numbers the rows that agree in all but a few columns, if those are more than its copies."""
    found = find_copies(columns, table.target, MOST_DIFFERING)
    if found is None or table.copies is None:
        return found
    both = joined(found, table.copies)
    return both if len(np.unique(both)) < len(np.unique(table.copies)) else None


def find_twins(columns: Sequence[Column], copies: Array | None) -> Array | None:
    """Numbers the rows so that near twins share a number, if most rows have some.

    A row's twins are its few nearest rows, where the next one is several times as far.
    """
    count = len(columns[0].values) if columns else 0
    rows, codes = np.unique(np.arange(count) if copies is None else copies, return_inverse=True)
    fine = [
        ranks(each.values[rows]) / len(rows)
        for each in columns
        if not (each.categories or each.missing.any() or is_time(each))
        and len(np.unique(each.values)) > min(50, len(rows) / 4)
    ]
    if len(fine) < 3 or not 2 * MOST_TWINS <= len(rows) <= MOST_ROWS_FOR_TWINS:
        return None
    x = np.column_stack(fine[:MOST_COMPARED])
    trial = _squared_distances(x, np.arange(0, len(x), 1 + len(x) // 200))
    if np.mean((reaches := _reach(trial)) > 0) < 0.6:
        return None
    # Where two bunches touch there is no gap, so the usual reach holds for every row.
    usual, groups = np.quantile(reaches[reaches > 0], 0.8), np.arange(len(x))
    for part in np.array_split(groups, 1 + len(x) // 200):
        distances = _squared_distances(x, part)
        for is_twin in distances <= np.maximum(_reach(distances), usual)[:, None]:
            if len(linked := np.unique(groups[is_twin])) > 1:
                groups = np.where(np.isin(groups, linked), linked[0], groups)
    return numbered(groups[codes]) if len(np.unique(groups)) >= 2 * FEWEST_GROUPS else None


def _squared_distances(x: Array, rows: Array) -> Array:
    squares = (x * x).sum(axis=1)
    return np.maximum(squares[rows, None] + squares - 2 * x[rows] @ x.T, 1e-12)


def _reach(distances: Array) -> Array:
    """Gives each row's squared distance to its furthest twin, or 0 if it has none."""
    nearest = np.sort(np.partition(distances, MOST_TWINS, axis=1)[:, : MOST_TWINS + 1])[:, 1:]
    is_gap = nearest[:, 1:] > TWIN_GAP**2 * nearest[:, :-1]
    return np.asarray(np.where(is_gap, nearest[:, :-1], 0).max(axis=1))
