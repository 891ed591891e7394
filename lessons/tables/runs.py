"""Finds tables whose rows follow one another, though no column gives a time that can be read."""

import math
from collections.abc import Sequence

import numpy as np

from engine.arrays import Array
from lessons.tables.screening import correlation, is_identifier, ranks
from lessons.tables.series import DATE_NAME, VAGUE_NAME
from lessons.tables.table import Column

FEWEST_ROWS, MOST_BLOCKS, MOST_COMPARED = 60, 10, 30


def order_of_runs(columns: Sequence[Column], target: Column) -> Array | None:
    """Gives the rows' turns, if each is much like the one before.

    In a file that is sorted by a few kinds, such as species, each kind's rows take their own turns.
    """
    count = len(target.values)
    varied = [each for each in columns if len(np.unique(each.values[~each.missing])) > 2]
    varied = [each for each in varied if not (is_identifier(each) or _is_in_blocks(each))]
    blocks = [each.values for each in (*columns, target) if _is_in_blocks(each)]
    starts = np.any(np.diff(blocks), axis=0) if blocks else np.zeros(count - 1, bool)
    kinds = np.concatenate([[0], starts.cumsum()])
    if count < FEWEST_ROWS or kinds[-1] >= 2 * MOST_BLOCKS:
        return None
    turns = (np.arange(count) - kinds.searchsorted(kinds)) / np.bincount(kinds)[kinds]
    classes = kinds + count * target.values if target.categories else kinds

    def runs(column: Column, within: Array) -> bool:
        values = ranks(np.nan_to_num(column.values, nan=-np.inf))
        orders = np.arange(count), np.random.default_rng(0).permutation(count)
        near, far = (np.diff(values[each[within[each].argsort(kind="stable")]]) for each in orders)
        if column.categories:
            return bool(np.mean(near != 0) < 0.5 * np.mean(far != 0))
        return bool(np.mean(near**2) < 0.5 * np.mean(far**2))

    if not (_is_in_blocks(target) or runs(target, kinds)):
        return None
    unread = (each.name for each in columns if each.categories or each.missing.all())
    is_sorted = _is_in_blocks(target) or len({*np.sign(np.diff(target.values))} - {0}) == 1
    if not is_sorted and any(DATE_NAME.search(each) or VAGUE_NAME.search(each) for each in unread):
        return turns
    if not any(map(_has_even_steps, columns)) and _is_sorted_by_size(
        [*varied, target], kinds, turns
    ):
        return None
    if not (target.categories or _drifts(target)):
        return None
    if math.prod(len(np.unique(each.values)) for each in varied) <= 2 * count:
        return None  # a planned experiment, which goes through every combination in turn
    running = [runs(each, classes) and _drifts(each) for each in varied[:MOST_COMPARED]]
    return turns if sum(running) >= max(2, 0.6 * len(running)) else None


def _drifts(column: Column) -> bool:
    """Tells whether rows grow less alike with distance. Within one kind of flower, they don't."""
    values, far = ranks(np.nan_to_num(column.values)), max(8, len(column.values) // 15)
    near, apart = np.abs(np.diff(values)), np.abs(values[far:] - values[:-far])
    return bool(np.median(near) < 0.7 * np.median(apart))


def _is_in_blocks(column: Column) -> bool:
    distinct = len(np.unique(column.values))
    return 1 < distinct <= MOST_BLOCKS and int(np.count_nonzero(np.diff(column.values))) < distinct


def _has_even_steps(column: Column) -> bool:
    """Spots a clock. A count of the rows is none, since any file may have one."""
    steps = np.diff(column.values)
    return bool(steps[0] and abs(steps[0]) != 1 and np.allclose(steps, steps[0], rtol=0.05))


def _is_sorted_by_size(columns: Sequence[Column], kinds: Array, turns: Array) -> bool:
    for column in (each for each in columns if not each.categories):
        parts = np.split(np.nan_to_num(column.values), np.flatnonzero(np.diff(kinds)) + 1)
        if correlation(np.concatenate([ranks(each) / len(each) for each in parts]), turns) > 0.97:
            return True
    return False
