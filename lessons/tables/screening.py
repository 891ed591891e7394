"""Finds the columns and the rows that a network shouldn't learn from."""

import re
from collections.abc import Sequence

import numpy as np

from engine.arrays import Array
from lessons.tables.table import EMPTY, OTHER, Column, code_name

IDENTIFIER_NAME = re.compile(
    r"(?i:(^|[\W_])(id|no|nr|index|key|uuid)\.?$|^id[\W_]|^#$)|[a-z]I[Dd]$"
)
# What pandas and R call such a column once they have read it back in.
UNNAMED = re.compile(r"Unnamed: 0(\.\d+)?|\.\.\.1")
POSTCODE_NAME = re.compile(
    r"\b(zip|zipcode|postcode|postal|post code|postalcode|plz|postleitzahl|cep|pincode|fips)\b"
)
CODE_NAME = re.compile(r"\b(code( no| num| number| postal)?$|c[oó]digo\b)")
PLACE_NAME = re.compile(r"(store|shop|branch|school|site|station)( no| num| number)?")
AMOUNT_NAME = re.compile(r"\b(of code|size|count|length|lines|total|mean|avg|median|per|rate)\b")
MOST_CATEGORIES = 60
COMMONEST_KEPT = 30
NEARLY_ALL = 0.99
# A few rows can line up by chance.
FEWEST_TO_JUDGE = 20
MOST_OUTLIERS = 50


def is_identifier(column: Column) -> bool:
    """Spots a value for each row: a name, a number that is called an id, or a count of rows."""
    known = column.values[~column.missing]
    distinct = len(np.unique(known))
    if distinct < 0.9 * len(known) or distinct < 8:
        return False
    if column.categories:
        return True
    counts_rows = distinct == len(known) and np.ptp(known) < 1.1 * len(known)
    whole = (known == known.round()).all()
    return bool(whole and (counts_rows or IDENTIFIER_NAME.search(column.name)))


def words_of(name: str) -> str:
    """Gives `patient id` for `PatientID` and for `patient_id`."""
    return " ".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold()))


def holds_codes(column: Column) -> bool:
    """Spots whole numbers that only name something: by the column's name, or by zeros in front."""
    known, words = column.values[~column.missing], words_of(column.name)
    if column.categories or column.notation.dates or column.notation.unit:
        return False
    is_code = POSTCODE_NAME.search(words) or CODE_NAME.search(words) or words.endswith(" id")
    is_named = (is_code or PLACE_NAME.fullmatch(words)) and not AMOUNT_NAME.search(words)
    return bool((is_named or column.notation.digits > 2) and (known == known.round()).all())


def as_codes(column: Column) -> Column | None:
    """Makes a category of each number, unless there are too many."""
    distinct = np.unique(column.values[~column.missing])
    places = np.where(column.missing, np.nan, distinct.searchsorted(column.values))
    names = tuple(code_name(column, value) for value in distinct.tolist())
    return with_rare_pooled(
        Column(column.name, places, names, column.notation._replace(coded=True))
    )


def is_row_label(column: Column, header: Sequence[str], place: int) -> bool:
    """Spots a saved index. After filtering, shuffling or joining, it has gaps and repeats."""
    unnamed = not any(header[: place + 1]) or UNNAMED.fullmatch(header[place])
    whole = not column.categories and (column.values == column.values.round()).all()
    return bool(unnamed and whole)


def with_rare_pooled(column: Column) -> Column | None:
    """Pools rare categories as "other" where there are too many, unless that is most rows."""
    known = column.values[~column.missing].astype(int)
    if len(column.categories) <= min(MOST_CATEGORIES, max(10, len(known) // 2)):
        return column
    counts = np.bincount(known)
    common = np.sort(np.argsort(-counts, kind="stable")[:COMMONEST_KEPT])
    common = common[counts[common] >= 5]
    if 2 * counts[common].sum() < len(known):
        return None
    places = np.where(
        np.isin(column.values, common), common.searchsorted(column.values), len(common)
    )
    names = (*(column.categories[place] for place in common), OTHER)
    return column.recoded(np.where(column.missing, np.nan, places), names)


def copies_target(column: Column, target: Column) -> bool:
    """Spots the target again, under other names, in other units or on another scale."""
    x, y = column.values[~column.missing], target.values[~column.missing]
    if len(x) < FEWEST_TO_JUDGE or not np.ptp(x) or not np.ptp(y):
        return np.array_equal(column.values, target.values)
    if target.categories:
        same_count = len(np.unique(x)) == len(np.unique(y))
        return same_count and share_told(x, y) == share_told(y, x) == 1
    return not column.categories and correlation(ranks(x), ranks(y)) > 0.9999


def gives_target_away(column: Column, target: Column) -> bool:
    """Tells whether this column alone would get nearly every row right."""
    x, y = column.values[~column.missing], target.values[~column.missing]
    if len(x) < FEWEST_TO_JUDGE or not np.ptp(x) or not np.ptp(y):
        return False
    groups = np.unique(x, return_inverse=True)[1]
    few_values = 4 * groups.max() < len(x)
    if not target.categories:
        if column.categories:
            means = np.bincount(groups, y) / np.bincount(groups)
            return bool(few_values and correlation(means[groups], y) > NEARLY_ALL)
        return correlation(x, y) > NEARLY_ALL
    blind_errors = 1 - np.bincount(y.astype(int)).max() / len(y)
    if few_values and 1 - share_told(x, y) <= 0.04 * blind_errors:
        return True
    # Each class in a stretch of its own, as grades are to scores.
    changes = np.count_nonzero(np.diff(y[x.argsort(kind="stable")]))
    return bool(not column.categories and not few_values and changes < len(np.unique(y)))


def gaps_give_target_away(column: Column, target: Column) -> bool:
    """Spots a column that is filled just when the target has one value, or just when it hasn't."""
    empty = column.values == 0 if column.categories[:1] == (EMPTY,) else column.missing
    if len(empty) < FEWEST_TO_JUDGE or not empty.any():
        return False
    _, groups, counts = np.unique(target.values, return_inverse=True, return_counts=True)
    differing = counts + empty.sum() - 2 * np.bincount(groups, empty)
    wrong = np.minimum(differing, len(empty) - differing)
    wrong_blindly = np.minimum(counts, len(empty) - counts)
    telling = (wrong <= 0.05 * len(empty)) & (3 * wrong <= wrong_blindly) & (wrong_blindly >= 5)
    return bool(telling.any())


def outliers(values: Array, times: float) -> Array:
    """Returns the places of a few values that outweigh all others together, farthest first.

    They lie `times` as far from the median as the others typically do, and beyond a gap.
    """
    squares = np.nan_to_num(values - np.nanmedian(values)) ** 2
    order = np.argsort(-squares, kind="stable")
    squares, known = squares[order], int((~np.isnan(values)).sum())
    for count in range(min(MOST_OUTLIERS, max(2, known // 25), known - 2), 0, -1):
        nearest, rest = squares[count - 1], squares[count:].sum()
        apart = nearest > max(4 * squares[count], times**2 * rest / (known - count))
        if apart and count * nearest > rest > 0:
            return order[:count]
    return order[:0]


def share_told(x: Array, y: Array) -> float:
    """Returns the share of rows that are right if each x answers with its commonest y."""
    rows, columns = (np.unique(each, return_inverse=True)[1] for each in (x, y))
    counts = np.zeros((rows.max() + 1, columns.max() + 1), int)
    np.add.at(counts, (rows, columns), 1)
    return counts.max(axis=1).sum() / len(x)


def ranks(values: Array) -> Array:
    return np.sort(values).searchsorted(values).astype(float)


def correlation(x: Array, y: Array) -> float:
    x, y = ((each - each.mean()) / (np.ptp(each) or 1) for each in (x, y))
    return abs(float(x @ y)) / (float(np.sqrt((x @ x) * (y @ y))) or 1)
