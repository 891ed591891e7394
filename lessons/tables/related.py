"""Finds related rows: copies of one another, near twins, and the rows of one person or thing."""

import math
import re
from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np

from engine.arrays import Array
from lessons.kit.text import quoted
from lessons.tables.screening import (
    IDENTIFIER_NAME,
    PLACE_NAME,
    POSTCODE_NAME,
    ranks,
    words_of,
)
from lessons.tables.series import DATE_NAME, is_time
from lessons.tables.stored import FEWEST_GROUPS, StoredTable, joined, numbered
from lessons.tables.table import Column

# Columns go together in real tables, so chance gives more equal rows than is expected of it.
MARGIN, MARGIN_WITHOUT_A_COLUMN = 6, 30
FALSE_ALARMS = 0.01
FEWEST_KINDS = 12
MOST_DIFFERING, MOST_CELLS_SEARCHED = 3, 3_000_000
MOST_TWINS, TWIN_GAP, MOST_ROWS_FOR_TWINS = 30, 2, 10_000

PERSON = re.compile(
    r"(patient|subject|subj|participant|person|individual|respondent|student|pupil|user|customer"
    r"|client|employee|player|athlete|speaker|animal|household|paciente|sujeto|persona|pessoa"
    r"|alumno|aluno|cliente|usuario|proband|teilnehmer|kunde)"
    r" ?(id|no|nr|num|number|code|key|name)?|(id|no|nr) (patient|paciente|cliente)|pid|uid|mrn"
)
CATEGORY = re.compile(
    r"\b(type|kind|category|cat|class|region|state|province|county|country|nation|city|town"
    r"|district|neighbou?rhood|department|dept|brand|make|manufacturer|colou?r|genre|language"
    r"|occupation|job|industry|sector|status|level|grade|month|weekday|hour)\b"
)
EITHER = re.compile(r"\b(store|shop|branch|school|site|station|product|item|model|team|course)\b")
ID_PART = re.compile(r"\d+|[^\W\d_]+")
MOST_ID_PARTS = 12
MOST_COMPARED, MOST_PAIRS = 30, 3000


def find_copies(columns: Sequence[Column], target: Column, differing: int = 1) -> Array | None:
    """Numbers the rows so that copies share a number, unless chance explains the equal rows.

    Copies may differ in so many columns, such as an id that wasn't taken for one.
    """
    rng = np.random.default_rng(0)
    cells = []
    for column in (*columns, target):
        distinct, codes = np.unique(column.values, return_inverse=True)
        cells.append(rng.integers(2**64, size=len(distinct), dtype=np.uint64)[codes])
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

    Chance is judged as if the columns had nothing to do with one another, as if one of them
    followed from the others, and by the rows that differ in just one column, of which it leaves
    many and copying leaves none.
    """
    whole = np.sum(cells, axis=0)
    equal, pairs = _equal_pairs(whole), len(whole) * (len(whole) - 1) / 2
    agreeing = np.array([_equal_pairs(each) / pairs for each in cells])
    if_one_follows = pairs * agreeing.prod() / np.maximum(agreeing, 1 / pairs)
    fits = np.abs(equal - if_one_follows) < 0.3 * if_one_follows + 3 * np.sqrt(if_one_follows)
    if np.any(fits & (if_one_follows > 2) & (agreeing < 0.2)):
        return False
    nearly = np.array([_equal_pairs(whole - each) - equal for each in cells])
    if equal > 10 and nearly.sum() > equal / 2 and len(np.unique(whole)) > 0.7 * len(whole):
        return False  # a common way to answer, such as agreeing with everything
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


class Suspect(NamedTuple):
    """A column that may name a person or a thing."""

    place: int
    is_sure: bool
    is_label: bool  # by its name, its text or its order. Any other is a number that only repeats
    shares_target: bool  # its rows are alike in their target, so a split by rows would flatter


def suspects(table: StoredTable) -> list[Suspect]:
    """Lists them, with the likeliest first."""
    rows = np.arange(len(table.target.values)) if table.copies is None else np.unique(table.copies)
    rows = np.random.default_rng(0).permutation(rows)
    return [each for _, each in sorted(_judged(table, rows))]


def _judged(table: StoredTable, rows: Array) -> Iterator[tuple[tuple[float, ...], Suspect]]:
    target = _comparable(table.target, rows)
    with_values = [at for at, each in enumerate(table.columns) if not each.missing.all()]
    others = {at: _comparable(table.columns[at], rows) for at in with_values[:MOST_COMPARED]}
    for place, column in enumerate(table.columns):
        identity, words = table.identity(place)[rows], words_of(column.name)
        known = identity[~np.isnan(identity)]
        count = len(np.unique(known))
        are_codes = all(re.search(r"\d", each) for each in column.categories[:-1])
        is_person, is_id = PERSON.fullmatch(words), IDENTIFIER_NAME.search(column.name)
        fewest = 2 if is_person and are_codes else FEWEST_GROUPS
        if not fewest <= count < len(known) or POSTCODE_NAME.search(words):
            continue
        if is_time(column) or DATE_NAME.search(column.name):
            continue
        is_text = bool(column.categories) or place in table.identities
        is_label = bool(is_text or is_person or is_id or PLACE_NAME.fullmatch(words))
        pairs = _Pairs.of(identity)
        shared = pairs.likeness(*target, is_label)
        if not is_label and count > 0.6 * len(known):
            continue  # a measurement, of which a few are equal
        counts_up = count >= 8 and np.ptp(known) == count - 1  # as the numbers of mice do
        if not (is_label or shared > 0.5 or counts_up):
            continue
        likenesses = [pairs.likeness(*each, is_label) for at, each in others.items() if at != place]
        look_alike = sum(each > 0.5 for each in likenesses) >= max(1, 0.4 * len(likenesses))
        in_turn = np.count_nonzero(np.diff(table.identity(place))) < count
        is_small = len(known) <= 30 * count
        if is_person:  # but a few words may be school subjects, or kinds of customer
            is_sure, may_be = (are_codes and count >= FEWEST_GROUPS) or count >= 15, True
        elif EITHER.search(words):
            is_sure = False
            may_be = bool(is_id or PLACE_NAME.fullmatch(words)) or (count >= 15 and is_small)
            may_be = may_be or (count >= 8 and look_alike)
        elif CATEGORY.search(words):
            is_sure, may_be = False, look_alike and is_small and count >= 15 and bool(is_id)
        elif is_id:
            is_thing = count >= 20 and is_small
            is_sure, may_be = is_thing or (look_alike and count >= 10), True
        elif is_text:
            is_sure = bool(look_alike and count >= 10 and column.categories and are_codes)
            may_be = (count >= 15 and is_small) or (count >= 8 and (look_alike or shared > 0.8))
        else:
            is_sure, may_be = (
                False,
                count >= 15 and shared > 0.5 and not _follows_a_category(table, identity, rows),
            )
            if counts_up and (look_alike or (in_turn and known.min() <= 1 and count >= 15)):
                may_be, is_label = True, True
        if counts_up and is_label and may_be and not (shared or is_text):
            shared = _share_explained(identity, target[0])
        if is_sure or (may_be and shared):
            # Of two that are as likely, the one with fewer values keeps more rows together.
            order = (not is_sure, not is_person, not is_label, -round(shared, 1), count)
            yield order, Suspect(place, bool(is_sure), is_label or bool(in_turn), shared > 0)


def _share_explained(identity: Array, values: Array) -> float:
    """Gives the share of the variance that lies between groups, or 0 if luck could be all."""
    codes = np.unique(identity, return_inverse=True)[1]
    sizes = np.bincount(codes)
    share = (np.bincount(codes, values) / sizes)[codes].var() / values.var()
    by_luck = (len(sizes) - 1 + 4 * math.sqrt(2 * len(sizes))) / len(values)
    return float(share) if share > max(0.15, by_luck) else 0


def _follows_a_category(table: StoredTable, values: Array, rows: Array) -> bool:
    """Spots a measurement that belongs to a category, as a longitude does to its postcode."""
    for place, column in enumerate(table.columns):
        if POSTCODE_NAME.search(words := words_of(column.name)) or CATEGORY.search(words):
            kinds = numbered(table.identity(place)[rows])
            if np.array_equal(values[kinds], values) and 2 * len(np.unique(kinds)) <= len(kinds):
                return True
    return False


def implied_identity(column: Column) -> tuple[Array, str] | None:
    """Finds whose each row is, where no value of the column repeats. Also says how."""
    known = column.values[~column.missing]
    if not len(known) or len(np.unique(known)) < len(known):
        return None
    is_named = PERSON.fullmatch(words_of(column.name)) or IDENTIFIER_NAME.search(column.name)
    if is_named and not column.missing[0] and column.missing.mean() >= 0.5:  # merged cells
        return np.cumsum(~column.missing).astype(float), "Rows from one {name} down to the next"
    parts = [ID_PART.findall(each) for each in column.categories]
    if column.missing.any() or len({*map(len, parts)}) != 1 or len(parts[0]) > MOST_ID_PARTS:
        return None
    for place in reversed(range(len(parts[0]))):
        stems = ["".join(each[:place] + each[place + 1 :]) for each in parts]
        distinct, codes = np.unique(stems, return_inverse=True)
        if 2 * FEWEST_GROUPS <= len(distinct) <= len(stems) / 2 and re.search(r"\d", stems[0]):
            return codes[column.values.astype(int)] * 1.0, "Rows whose {name} differs in one part"
    return None


def paired_identities(table: StoredTable) -> Iterator[tuple[int, Array, str]]:
    """Finds people whom only two columns name together, such as a cage and the animal in it."""
    rows = np.random.default_rng(0).permutation(len(table.target.values))
    target = _comparable(table.target, rows)
    labels = [
        at
        for at, each in enumerate(table.columns)
        if np.all(table.identity(at) % 1 == 0)
        and 1 < len(np.unique(table.identity(at))) < len(rows)
    ][:MOST_COMPARED]

    def likeness(identity: Array) -> float:
        count = len(np.unique(identity))
        if not 1 < count <= len(rows) / 2:
            return 0
        return _Pairs.of(identity[rows]).likeness(*target, is_label=True)

    for place in labels:
        words, own = words_of(table.columns[place].name), table.identity(place)
        if not (PERSON.fullmatch(words) or words.endswith("name")) or likeness(own) > 0.8:
            continue
        for other in labels:
            both = numbered(own) * len(rows) + numbered(table.identity(other))
            is_finer = len(np.unique(both)) >= max(15, 2 * len(np.unique(table.identity(other))))
            if is_finer and likeness(both) > 0.9:
                name = quoted(table.columns[other].name, 40)
                yield place, both * 1.0, f"Rows with the same {{name}} and {name}"
                break


def _comparable(column: Column, rows: Array) -> tuple[Array, bool]:
    values = np.nan_to_num(column.values[rows], nan=-np.inf)
    return ranks(values), bool(column.categories)


class _Pairs(NamedTuple):
    """Neighbours, once rows in random order are sorted by a column. Each array has two columns."""

    within: Array  # they have the same value
    across: Array  # they have neighbouring values

    @classmethod
    def of(cls, identity: Array) -> "_Pairs":
        order = identity.argsort(kind="stable")
        pairs = np.column_stack([order[:-1], order[1:]])
        steps = np.diff(identity[order].astype(float))
        within, across = pairs[steps == 0], pairs[steps > 0]
        return cls(*(each[:: 1 + len(each) // MOST_PAIRS] for each in (within, across)))

    def likeness(self, values: Array, are_categories: bool, is_label: bool) -> float:
        """Gives 1 where rows with the same value agree in these, and 0 where luck could be all.

        Unless the column is a label, a smooth change with it doesn't count, as of pay with age.
        """

        def distances(one: Array, other: Array) -> Array:
            return np.asarray((one != other) * 1.0 if are_categories else (one - other) ** 2)

        usual = distances(values[:-1], values[1:])[:MOST_PAIRS]
        within, across = (distances(*values[each.T]).mean() for each in self)
        luck = 3 * usual.std() * np.sqrt(1 / len(self.within) + 1 / len(usual))
        is_smooth = across < max(0.5 * usual.mean(), 2 * within)
        if usual.mean() - within <= max(luck, 0.1 * usual.mean()) or (is_smooth and not is_label):
            return 0
        return float(1 - within / usual.mean())
