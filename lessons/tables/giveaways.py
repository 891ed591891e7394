"""Finds the columns from which the target follows almost exactly, alone or together."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import combinations, product

import numpy as np

from engine.arrays import Array
from lessons.tables import screening
from lessons.tables.screening import FEWEST_TO_JUDGE
from lessons.tables.series import is_series, is_time
from lessons.tables.table import Column, Table

MOST_ROWS, MOST_SETS, MOST_TERMS = 1000, 3, 20
# A formula is exact if it is off by this share of the target's spread, in this share of the rows.
SLACK, ROWS_FITTED = 0.02, 0.9
# Of a blind guess's errors, the share that a rule for classes may still make.
ERRORS_LEFT = 0.03
FEWEST_FOR_A_RULE = 60
# With fewer rows, some weighted sum parts even classes that overlap.
FEWEST_FOR_A_CUT, ROWS_A_WEIGHT = 120, 20
MOST_COMBINED, MOST_IN_TRIPLES, MOST_ANSWERS = 12, 6, 7

Terms = Mapping[tuple[str, ...], Array]  # by the names of the columns in each


def find_giveaways(table: Table) -> list[tuple[str, ...]]:
    """Lists sets of inputs, each of which gives the target away."""
    rows = np.arange(len(table.target.values))
    if table.groups is not None:  # or anything that tells groups apart would seem to
        firsts = np.unique(table.groups, return_index=True)[1]
        rows = firsts if len(firsts) >= FEWEST_TO_JUDGE else rows
    every = table.only(rows)
    found: list[tuple[str, ...]] = [
        (each.name,) for each in every.inputs if _gives_away(each, every.target)
    ]
    sample = table.only(np.random.default_rng(0).permutation(rows)[:MOST_ROWS])
    inputs = sample.inputs
    for _ in range(MOST_SETS):
        if not (names := _together(inputs, sample.target)):
            break
        inputs = tuple(each for each in inputs if each.name not in names)
        if len(names) > 1:
            names |= {each.name for each in inputs if _marks_classes(each, sample.target)}
            found = [each for each in found if not names.issuperset(each)]
            found.append(tuple(each.name for each in table.inputs if each.name in names))
    return found


def _marks_classes(column: Column, target: Column) -> bool:
    """Spots a column that the class alone decides, such as the last of its own dummy columns."""
    if not target.categories or column.missing.any() or not np.ptp(column.values):
        return False
    pairs = np.unique(np.column_stack([target.values, column.values]), axis=0)
    return len(pairs) == len(np.unique(target.values))


def _gives_away(column: Column, target: Column) -> bool:
    """A target that only grows with time is a trend, and no leak."""
    return screening.gaps_give_target_away(column, target) or (
        not (is_time(column) and is_series(column, target))
        and (screening.gives_target_away(column, target) or screening.copies_target(column, target))
    )


def _together(inputs: Sequence[Column], target: Column) -> set[str]:
    y = target.values
    if len(y) < FEWEST_TO_JUDGE or not np.ptp(y):
        return set()
    numbers: dict[tuple[str, ...], Array] = {
        (each.name,): each.values
        for each in inputs
        if len(each.categories) < 3 and each.missing.mean() < 0.5 and np.nanstd(each.values)
    }
    numbers |= _answer_counts(inputs)
    if not target.categories:
        return _formula(numbers, y) or _lookup(inputs, target)
    if _has_many_signs(inputs, y):
        return set()
    found = _lookup(inputs, target) or _stretches(numbers, y)
    found = found or _cut_sum(numbers, y) or _thresholds(numbers, y)
    # Whole numbers may have been taken for classes, such as a count that is the sum of two.
    if not found and len(target.categories) > 2 and all(map(str.isdecimal, target.categories)):
        return _formula(numbers, np.array(target.categories, float)[y.astype(int)])
    return found


def _answer_counts(inputs: Sequence[Column]) -> Terms:
    """Counts each word in the columns that share a scale, such as Never, Sometimes and Often."""
    left, terms = [each for each in inputs if 3 <= len(each.categories) <= MOST_ANSWERS], {}
    while left:
        scale = max((each.categories for each in left), key=len)
        items = [each for each in left if {*each.categories} <= {*scale}]
        left = [each for each in left if not {*each.categories} <= {*scale}]
        names = tuple(each.name for each in items)
        for count, word in enumerate(scale[1:] if len(items) >= 3 else (), 1):
            given = (e.values == e.categories.index(word) for e in items if word in e.categories)
            terms[names * count] = np.sum(list(given), axis=0) * 1.0  # repeated, to be its own key
    return {name: counts for name, counts in terms.items() if counts.std()}


def _has_many_signs(inputs: Sequence[Column], y: Array) -> bool:
    """Spots many yes-or-no columns that are each mostly right. Some three outvote their errors."""
    blind_errors = 1 - np.bincount(y.astype(int)).max() / len(y)
    binary = (each.values for each in inputs if len(np.unique(each.values[~each.missing])) == 2)
    return sum(2 * (1 - screening.share_told(each, y)) < blind_errors for each in binary) > 5


def _formula(numbers: Terms, y: Array) -> set[str]:
    """Tries a weighted sum, a product of powers, and a short sum with products in it."""
    with np.errstate(all="ignore"):
        logs = {name: np.log(x) for name, x in numbers.items() if np.mean(x <= 0) < 0.2}
        log_y = np.log(y)
    closest = _closest(numbers, y)
    products = {a + b: numbers[a] * numbers[b] for a, b in combinations(closest, 2)}
    for a, b, c in combinations(closest[:MOST_IN_TRIPLES], 3):
        products[a + b + c] = numbers[a] * numbers[b] * numbers[c]
    with_products = {**{name: numbers[name] for name in closest}, **products}
    # Rounding to whole numbers leaves an error of 0.29, which says little unless they are large.
    rounding = 0.3 if np.all(y % 1 == 0) and y.std() > 4 else 0
    terms = (
        _exact_terms(numbers, y, MOST_TERMS, rounding)
        or _exact_terms(logs, log_y, 4, rounding / max(1, np.median(y)))
        or _exact_terms(with_products, y, 3, rounding)
    )
    return {name for term in terms for name in term}


def _closest(numbers: Terms, y: Array) -> list[tuple[str, ...]]:
    def closeness(name: tuple[str, ...]) -> float:
        known = ~np.isnan(numbers[name])
        return screening.correlation(numbers[name][known], y[known])

    return sorted(numbers, key=closeness, reverse=True)[:MOST_COMBINED]


def _exact_terms(terms: Terms, y: Array, most: int, rounding: float) -> list[tuple[str, ...]]:
    """Finds a few terms whose weighted sum is y, none of which could be left out."""
    names, rows = list[tuple[str, ...]](), np.isfinite(y)
    for name in sorted(terms, key=lambda name: np.sum(~np.isfinite(terms[name]))):
        if 3 * (complete := rows & np.isfinite(terms[name])).sum() >= len(y):
            names, rows = [*names, name], complete
    if not names or rows.sum() < FEWEST_TO_JUDGE:
        return []
    x, y = np.column_stack([terms[name][rows] for name in names]), y[rows]
    x = (x - x.mean(axis=0)) / np.where(np.ptp(x, axis=0), np.ptp(x, axis=0), np.inf)
    x /= np.maximum(x.std(axis=0), 1e-300)
    chosen = list(range(len(names)))
    if 3 * len(names) > len(y):
        chosen = _step_by_step(x, y, len(y) // 4)
    weights, is_exact = _fit(x[:, chosen], y, rounding)
    chosen = [chosen[at] for at in np.argsort(-np.abs(weights))[: 2 * MOST_TERMS]]
    if not (is_exact and _fit(x[:, chosen], y, rounding)[1]):
        return []
    for place in chosen[::-1]:
        if _fit(x[:, (others := [each for each in chosen if each != place])], y, rounding)[1]:
            chosen = others
    return [names[place] for place in chosen] if len(chosen) <= most else []


def _step_by_step(x: Array, y: Array, count: int) -> list[int]:
    """Picks columns in turn, each time the one that explains most of what is left."""
    chosen, x, y = [], x.copy(), y - y.mean()
    for _ in range(count):
        lengths = np.linalg.norm(x, axis=0)
        gains = np.where(lengths > 1e-6, np.abs(y @ x) / np.maximum(lengths, 1e-6), -1)
        if gains[best := int(gains.argmax())] < 0:
            break
        chosen.append(best)
        direction = x[:, best] / lengths[best]
        x -= np.outer(direction, direction @ x)
    return chosen


def _fit(x: Array, y: Array, rounding: float) -> tuple[Array, bool]:
    """Fits a weighted sum to all but the rows that fit worst, which may be typing slips."""
    design, rows = np.column_stack([x, np.ones(len(y))]), np.arange(len(y))
    for _ in range(4):
        weights = np.linalg.lstsq(design[rows], y[rows], rcond=1e-9)[0]
        errors = np.abs(design @ weights - y)
        rows = errors.argsort()[: round(ROWS_FITTED * len(y))]
    typical = np.sqrt(errors[rows] @ errors[rows] / max(1, len(rows) - 2 * len(weights)))
    spread = np.abs(y[rows] - np.median(y[rows])).mean()
    return weights[:-1], bool(typical < max(SLACK * spread, rounding) and np.ptp(y[rows]))


def _lookup(inputs: Sequence[Column], target: Column) -> set[str]:
    """Finds two or three columns with few values, which together have one target each time."""
    y = np.unique(target.values, return_inverse=True)[1]
    blind_errors = len(y) - np.bincount(y).max()
    if len(y) < FEWEST_FOR_A_RULE or blind_errors < 10:
        return set()
    codes = {each.name: np.unique(each.values, return_inverse=True)[1] for each in inputs}
    few = [name for name, each in codes.items() if 0 < 8 * each.max() < len(y)]
    few = sorted(few, key=lambda name: -screening.share_told(codes[name], y))[:MOST_COMBINED]
    for names in (each for count in (1, 2, 3) for each in combinations(few, count)):
        mixed = sum(codes[name] * len(y) ** power for power, name in enumerate(names))
        kinds = np.unique(mixed, return_inverse=True)[1]
        if 6 * kinds.max() < len(y):
            errors = len(y) * (1 - screening.share_told(kinds, y))
            if errors <= ERRORS_LEFT * blind_errors:
                return set(names)
    return set()


def _stretches(numbers: Terms, y: Array) -> set[str]:
    """Finds a plain sum, difference, product or ratio along which each class has a stretch."""
    for names, values in _combined(numbers, _closest(numbers, y)):
        known = np.isfinite(values)
        if known.sum() < FEWEST_FOR_A_RULE:
            continue
        if _is_in_stretches(values[known], y[known], ERRORS_LEFT / 2):
            return {name for term in names for name in term}
    return set()


def _is_in_stretches(values: Array, y: Array, slips_allowed: float) -> bool:
    # Rows with the same value are in random order, so that they can't be told apart.
    classes = y[values.argsort(kind="stable")].astype(int)
    counts = np.bincount(classes)
    blind_errors = len(classes) - counts.max()
    slips = (np.count_nonzero(np.diff(classes)) - np.count_nonzero(counts) + 1) / 2
    return bool(blind_errors >= 15 and slips <= slips_allowed * blind_errors // 1)


def _thresholds(numbers: Terms, y: Array) -> set[str]:
    """Finds one of two classes that has 2 or 3 columns within bounds, as with three pass marks."""
    classes, counts = np.unique(y, return_counts=True)
    if len(classes) != 2 or counts.min() < 30 or len(y) < FEWEST_FOR_A_CUT:
        return set()
    for chosen in classes:
        outside = {}
        for name, x in numbers.items():
            if len(inside := x[(y == chosen) & np.isfinite(x)]):
                outside[name] = ((x < inside.min()) | (x > inside.max()))[y != chosen]
        best = sorted(outside, key=lambda name: -outside[name].sum())[:MOST_IN_TRIPLES]
        for names in (each for count in (1, 2, 3) for each in combinations(best, count)):
            errors = np.sum(~np.any([outside[name] for name in names], axis=0))
            if errors <= ERRORS_LEFT * counts.min():
                return {name for term in names for name in term}
    return set()


def _cut_sum(numbers: Terms, y: Array) -> set[str]:
    """Finds classes that were cut from a weighted sum or a product of powers, as grades are."""
    whole = {name: x for name, x in numbers.items() if np.isfinite(x).all()}
    logs = {name: np.log(x) for name, x in whole.items() if x.min() > 0}
    classes = [each for each in np.unique(y) if np.sum(y == each) >= 15][:MOST_COMBINED]
    for terms, chosen in product((whole, logs), classes):
        names = list(terms)
        if not 2 <= len(names) <= min(2 * MOST_TERMS, len(y) // 10) or len(y) < FEWEST_FOR_A_CUT:
            continue
        x = np.column_stack([(each - each.mean()) / each.std() for each in terms.values()])
        if (weights := _parting(x, y == chosen)) is None:
            continue
        kept = list(range(len(names)))
        for place in np.argsort(np.abs(weights)):
            others = [each for each in kept if each != place]
            if (lighter := _parting(x[:, others], y == chosen)) is not None:
                kept, weights = others, lighter
        # One cut gives the weights only roughly, so the other classes get more slack.
        is_cut = _is_in_stretches(x[:, kept] @ weights, y, 4 * ERRORS_LEFT)
        if is_cut and ROWS_A_WEIGHT * len(kept) <= len(y):
            return {name for place in kept for name in names[place]}
    return set()


def _parting(x: Array, is_in: Array) -> Array | None:
    """Finds weights whose sum parts a class from the rest with no error, by logistic regression."""
    design = np.column_stack([x, np.ones(len(x))])
    weights = np.zeros(design.shape[1])
    for _ in range(25):
        chances = (1 + np.tanh(design @ weights / 2)) / 2
        bends = (design.T * (chances * (1 - chances))) @ design + 1e-6 * np.eye(len(weights))
        weights += np.linalg.solve(bends, design.T @ (is_in - chances))
        if np.array_equal(design @ weights > 0, is_in):
            return weights[:-1]
    return None


def _combined(
    numbers: Terms, names: Sequence[tuple[str, ...]]
) -> Iterator[tuple[Sequence[tuple[str, ...]], Array]]:
    yield from (([name], numbers[name]) for name in names)
    joins: tuple[Callable[[Array, Array], Array], ...] = (np.multiply, np.divide)
    for (a, b), join in product(combinations(names, 2), joins):
        with np.errstate(all="ignore"):
            values = join(numbers[a], numbers[b])
        yield (a, b), values
    for terms in (each for count in (2, 3) for each in combinations(names, count)):
        for signs in product((1, -1), repeat=len(terms) - 1):
            yield terms, np.dot((1, *signs), [numbers[name] for name in terms]).round(9)
