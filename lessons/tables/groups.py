"""Finds the columns that name a person or a thing, whose rows must stay together."""

import math
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from engine.arrays import Array
from lessons.kit.text import quoted
from lessons.tables.screening import IDENTIFIER_NAME, PLACE_NAME, POSTCODE_NAME, ranks, words_of
from lessons.tables.series import BIRTH_NAME, DATE_NAME, clocks
from lessons.tables.stored import FEWEST_GROUPS, StoredTable, joined, numbered
from lessons.tables.table import Column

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
SAMPLE = re.compile(r"sample|specimen|record|recording|visit|case|scan|trial")
ID_PART = re.compile(r"\d+|[^\W\d_]+")
MOST_ID_PARTS = 12
MOST_COMPARED, MOST_PAIRS = 30, 3000


class Suspect(NamedTuple):
    """A column that may name a person or a thing."""

    place: int
    is_sure: bool
    is_label: bool  # by its name, its text or its order. Any other is a number that only repeats
    shares_target: bool  # its rows are alike in their target, so a split by rows would flatter


def suspects(table: StoredTable, group: int | None = None) -> list[Suspect]:
    """Lists them, likeliest first. With a group, it lists those that hold whole groups."""
    related = table.copies if group is None else joined(table.identity(group), table.copies)
    rows = np.arange(len(table.target.values)) if related is None else np.unique(related)
    found = (each for _, each in sorted(_judged(table, np.random.default_rng(0).permutation(rows))))
    return [each for each in found if group is None or table.fixes(group, each.place)]


def _judged(table: StoredTable, rows: Array) -> Iterator[tuple[tuple[float, ...], Suspect]]:
    target = _comparable(table.target, rows)
    with_values = [at for at, each in enumerate(table.columns) if not each.missing.all()]
    others = {at: _comparable(table.columns[at], rows) for at in with_values[:MOST_COMPARED]}
    for place, column in enumerate(table.columns):
        identity, words = table.identity(place)[rows], words_of(column.name)
        known = identity[~np.isnan(identity)]
        count = len(np.unique(known))
        are_codes = all(re.search(r"\d", each) for each in column.categories[:-1])
        is_person, is_id = PERSON.fullmatch(words), _is_named_as_id(column)
        fewest = 2 if is_person and are_codes else FEWEST_GROUPS
        if not fewest <= count < len(known):
            continue
        # A day of birth that keeps coming back is one person's.
        is_birth = column.notation.dates and BIRTH_NAME.search(words) and 2 * count <= len(known)
        if not is_birth and (clocks([column], table.target) or DATE_NAME.search(column.name)):
            continue
        if np.any(known % 1) and not CATEGORY.search(words):
            words, is_id = "", False  # years at school, with decimals, name no school
        is_text = bool(column.categories or is_birth) or place in table.identities
        is_label = bool(is_text or is_person or is_id or PLACE_NAME.fullmatch(words))
        pairs = _Pairs.of(identity)
        shared = pairs.likeness(*target, is_label)
        if POSTCODE_NAME.search(words):  # a category, unless it settles the target as a home does
            if count >= 15 and pairs.likeness(*target, is_label=True) > 0.999:
                yield (True, True, False, -1, count), Suspect(place, False, True, True)
            continue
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
            # Countries over the years can be recognized by their other columns, as people can.
            is_recognizable = shared > 0.5 and (look_alike or max(likenesses, default=0) > 0.9)
            is_sure, may_be = False, is_small and count >= 15 and bool(is_id)
            may_be = may_be or (count >= 10 and is_recognizable)
        elif is_id:
            is_thing = count >= 20 and is_small
            is_sure, may_be = is_thing or (look_alike and count >= 10), True
        elif is_text:
            is_sure = bool(look_alike and count >= 10 and column.categories and are_codes)
            is_likely = look_alike or shared > 0.8 or words == "name"
            may_be = (count >= 15 and is_small) or (count >= 8 and is_likely)
        else:
            is_sure = False
            may_be = count >= 15 and shared > 0.5 and not _follows_a_category(table, identity, rows)
            if counts_up and (look_alike or (in_turn and known.min() <= 1 and count >= 15)):
                may_be, is_label = True, True
        if counts_up and is_label and may_be and not (shared or is_text):
            shared = _share_explained(identity, target[0], [each for each, _ in others.values()])
        if is_sure or (may_be and shared):
            # Of two that are as likely, the one with fewer values keeps more rows together.
            order = (not is_sure, not is_person, not is_label, -round(shared, 1), count)
            yield order, Suspect(place, bool(is_sure), is_label or bool(in_turn), shared > 0)


def _is_named_as_id(column: Column) -> bool:
    """An index that repeats is a measure, such as of body mass or air quality."""
    is_index = words_of(column.name).endswith("index")
    return bool(IDENTIFIER_NAME.search(column.name)) and not is_index


def _share_explained(identity: Array, values: Array, inputs: Sequence[Array]) -> float:
    """Gives the share of the variance that lies between groups, or 0 if luck could be all.

    What changes within a group, as a plant's height does with its age, is taken out first.
    """
    codes = np.unique(identity, return_inverse=True)[1]
    sizes = np.bincount(codes)

    def means(each: Array) -> Array:
        return np.asarray((np.bincount(codes, each) / sizes)[codes])

    within = np.column_stack([each - means(each) for each in inputs]).round(6)
    values = values - within @ np.linalg.lstsq(within, values - means(values))[0]
    share = means(values).var() / (values.var() or 1)
    by_luck = (len(sizes) - 1 + 4 * math.sqrt(2 * len(sizes))) / (len(values) - len(inputs))
    return float(share) if share > max(0.15, by_luck) else 0


def _follows_a_category(table: StoredTable, values: Array, rows: Array) -> bool:
    """Spots a measurement that belongs to a category, as a longitude does to its postcode."""
    for place, column in enumerate(table.columns):
        if POSTCODE_NAME.search(words := words_of(column.name)) or CATEGORY.search(words):
            kinds = numbered(table.identity(place)[rows])
            if np.array_equal(values[kinds], values) and 2 * len(np.unique(kinds)) <= len(kinds):
                return True
    return False


def implied_identity(column: Column, target: Column) -> tuple[Array, str] | None:
    """Finds whose each row is, where equal values don't say it all. Also says how."""
    known, words = column.values[~column.missing], words_of(column.name)
    is_named = PERSON.fullmatch(words) or _is_named_as_id(column)
    is_whole = len(known) and not column.missing.any()
    if is_whole and (is_named or SAMPLE.fullmatch(words)) and np.any(known % 1):
        # Visits are counted from the same number for everyone, unlike a measurement's decimals.
        stems, firsts = np.unique(np.floor(ordered := np.sort(known)), return_index=True)
        starts = np.unique((ordered[firsts] % 1).round(6), return_counts=True)[1]
        is_counted = starts.max() > 0.9 * len(stems) and len(np.unique(known)) > 0.9 * len(known)
        if is_counted and 2 * FEWEST_GROUPS <= len(stems) <= len(known) / 2:
            return np.floor(known), "Rows whose {name} is the same before its point"
    parts = [
        tuple(part.lstrip("0") or "0" for part in ID_PART.findall(each.casefold()))
        for each in column.categories
    ]
    if not len(known) or len(np.unique(known)) < len(known):
        are_codes = all(re.search(r"\d", each) for each in column.categories)
        is_respelled = are_codes and FEWEST_GROUPS <= len({*parts}) < len(parts)  # P-07 and P07
        return (_by_row(column, parts), "Rows with the same {name}") if is_respelled else None
    gaps = np.diff(np.flatnonzero(~column.missing))
    is_regular = column.categories and len(gaps) and np.mean(gaps == np.median(gaps)) > 0.7
    if (is_named or is_regular) and not column.missing[0] and column.missing.mean() >= 0.5:
        # That is how merged cells are saved.
        return np.cumsum(~column.missing).astype(float), "Rows from one {name} down to the next"
    if not is_whole or len({*map(len, parts)}) != 1 or len(parts[0]) > MOST_ID_PARTS:
        return None
    return _shared_part(column, parts, target)


def _shared_part(
    column: Column, parts: Sequence[tuple[str, ...]], target: Column
) -> tuple[Array, str] | None:
    """Finds the parts of an id that name someone: those by which rows are most alike in target.

    Where the target doesn't tell, it takes the id's beginning, or else all parts but one.
    """
    codes = [np.unique(each, return_inverse=True)[1] for each in zip(*parts, strict=True)]
    varying = [at for at, each in enumerate(codes) if each.any()]
    if len(varying) < 2 or not any(map(str.isdigit, parts[0])):
        return None
    usual = [varying[:end] for end in reversed(range(1, len(varying)))]
    usual += [[at for at in varying if at != odd] for odd in reversed(varying)]
    fewest = max(2 * FEWEST_GROUPS, len(target.categories) + 1)  # or the part may be the class
    rows, found = np.random.default_rng(0).permutation(len(column.values)), []
    values = _comparable(target, rows)
    for rank, kept in enumerate([*usual, *([at] for at in varying)]):
        stems = np.unique([codes[at] for at in kept], axis=1, return_inverse=True)[1].ravel()
        if fewest <= stems.max() + 1 <= len(parts) / 2:
            identity = stems[column.values.astype(int)] * 1.0
            likeness = _Pairs.of(identity[rows]).likeness(*values, is_label=True)
            if likeness or rank < len(usual):
                how = "differs in one part" if len(kept) + 1 == len(varying) else "shares a part"
                # Of two that are as telling, the one with fewer values keeps more rows together.
                order = (-round(likeness, 1), stems.max() if likeness else 0, rank)
                found.append((order, identity, f"Rows whose {{name}} {how}"))
    return min(found, key=lambda each: each[0])[1:] if found else None


def _by_row(column: Column, stems: Sequence[tuple[str, ...]]) -> Array:
    codes = np.unique(list(map(str, stems)), return_inverse=True)[1]
    return np.where(column.missing, np.nan, codes[np.nan_to_num(column.values).astype(int)])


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
