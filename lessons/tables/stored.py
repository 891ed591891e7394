"""A table as it is kept: all its columns, which of them are in use, and how its file was saved."""

import json
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from engine.arrays import Array
from lessons.kit.array_store import ArrayStore
from lessons.kit.reply import Refusal
from lessons.kit.text import quoted
from lessons.tables.screening import as_codes
from lessons.tables.table import Column, Notation, Table

MOST_INPUTS = 400
FEWEST_GROUPS = 5


class Use(NamedTuple):
    """What is done with the columns, by their places."""

    inputs: tuple[int, ...]
    categories: tuple[int, ...] = ()  # numbers that are codes
    group: int | None = None  # its rows stay together


class Answers(NamedTuple):
    """What someone has said of the columns, by their places."""

    known: tuple[int, ...] = ()  # they are known before the target is
    not_groups: tuple[int, ...] = ()  # they name no person or thing
    skipped: tuple[int, ...] = ()  # they stay out, also after being the group


class Layout(NamedTuple):
    """How the file was saved, so that another like it is read in the same way."""

    sheet: str = ""
    header_row: int = 1  # with no header, the row above the table
    separator: str = ","
    encoding: str = "utf-8"
    numbered: int = 0  # how many columns it has, if it has no header


class Origin(NamedTuple):
    """What was found as the file was read."""

    layout: Layout
    reasons: Mapping[str, str]  # why a column was left out, by its name
    answers: Answers
    keeps_order: bool  # the latest rows are held out, also if rows are grouped
    notes: Sequence[str] = ()
    outliers: Sequence[int] = ()
    rows_without_target: int = 0
    repeats: int = 0  # rows that are copies of an earlier one
    has_twins: bool = False  # `copies` also joins rows that are only much alike
    implied: Mapping[
        str, str
    ] = {}  # by a column's name: its related rows in words, if no value repeats
    has_runs: bool = False  # there is no time, but each row is much like the one before
    shuffles_series: bool = False  # its rows follow one another, and `split:random` was given


class StoredTable(NamedTuple):
    columns: tuple[Column, ...]  # all but the target. One that can't be an input is all missing
    target: Column
    use: Use  # until a learner chooses another
    times: Array | None = None
    copies: Array | None = None  # a number for each row, which its copies share
    # Which rows have the same text, by the place of a column that doesn't keep all its texts.
    identities: Mapping[int, Array] = {}
    origin: Origin | None = None  # bundled tables have none, nor have those of release 0.2.0

    @classmethod
    def of(cls, table: Table) -> "StoredTable":
        every = Use(tuple(range(len(table.inputs))))
        return cls(table.inputs, table.target, every, table.times, table.groups)

    def identity(self, place: int) -> Array:
        return self.identities.get(place, self.columns[place].values)

    def fixes(self, one: int, other: int) -> bool:
        """Tells whether rows with the same value of one column, as a name, share the other's."""
        values = self.identity(other)
        return np.array_equal(values[numbered(self.identity(one))], values, equal_nan=True)

    def rows_sharing(self, column: str, written: str) -> str:
        """Names the rows that this column relates, with its name written thus."""
        implied = self.origin.implied if self.origin else {}
        return implied.get(column, "Rows with the same {name}").replace("{name}", written, 1)

    def table(self, use: Use | None = None) -> Table:
        """Gives the table that a network learns from, or refuses a use that allows none."""
        use = use or self.use
        inputs = tuple(self._input(place, place in use.categories) for place in use.inputs)
        if not inputs:
            raise Refusal(f"That leaves no column to predict {quoted(self.target.name)} from.")
        if sum(column.width for column in inputs) > MOST_INPUTS:
            raise Refusal(f"That would make more than {MOST_INPUTS} inputs, which is the limit.")
        if use.group is None:
            return Table(inputs, self.target, self.times, self.copies)
        name, groups = self.columns[use.group].name, joined(self.identity(use.group), self.copies)
        if not FEWEST_GROUPS <= len(np.unique(groups)) < len(groups):
            raise Refusal(
                f"Rows can't be kept together by {quoted(name)}. That takes a column with at least "
                f"{FEWEST_GROUPS} different values, some of which are in several rows."
            )
        times = self.times if self.origin and self.origin.keeps_order else None
        return Table(inputs, self.target, times, groups, name)

    def _input(self, place: int, is_code: bool) -> Column:
        column = self.columns[place]
        if column.categories or not is_code:
            return column
        if column.notation.dates or (coded := as_codes(column)) is None:
            raise Refusal(
                f"{quoted(column.name)} has dates, or too many different values to be categories."
            )
        return coded

    def in_use_only(self) -> "StoredTable":
        """Drops all that was left out. Of the group's column, only which rows agree stays."""
        use, origin = self.use, self.origin
        assert origin
        kept = sorted({*use.inputs, *([] if use.group is None else [use.group])})

        def moved(places: Sequence[int]) -> tuple[int, ...]:
            return tuple(kept.index(place) for place in places if place in kept)

        columns = [self.columns[place] for place in kept]
        identities = {kept.index(at): same for at, same in self.identities.items() if at in kept}
        group = None if use.group is None else kept.index(use.group)
        if group is not None and use.group not in use.inputs:
            identities[group] = numbered(self.identity(kept[group]))
            columns[group] = without_values(columns[group].name, len(self.target.values))
        return self._replace(
            columns=tuple(columns),
            use=Use(moved(use.inputs), moved(use.categories), group),
            identities=identities,
            origin=origin._replace(reasons={}, answers=Answers(*map(moved, origin.answers))),
        )


def without_values(name: str, rows: int) -> Column:
    return Column(name, np.full(rows, np.nan))


def numbered(values: Array) -> Array:
    """Gives each row the place of the first row with its value. A missing value equals no other."""
    _, first, codes = np.unique(values, return_index=True, return_inverse=True, equal_nan=False)
    return np.asarray(first[codes])


def joined(identity: Array, copies: Array | None) -> Array:
    """Numbers the groups in which rows have the same identity, or are copies of one another."""
    groups = same = numbered(identity)
    while copies is not None:
        before = groups
        for links in (copies, same):
            lowest = np.full(len(groups), len(groups))
            np.minimum.at(lowest, links, groups)
            groups = lowest[links]
        if np.array_equal(groups := groups[groups], before):
            break
    return groups


def put_table(table: StoredTable, arrays: ArrayStore) -> str:
    """Stores each distinct value once, so a cell takes one or two bytes and loses no digits."""
    columns = (*table.columns, table.target)
    words = [[each.name, each.categories, each.notation._asdict()] for each in columns]
    parts = {"words": _packed(words), "about": _packed([table.use, table.origin])}
    for place, column in enumerate(columns):
        distinct, codes = np.unique(column.values, return_inverse=True)
        parts[f"distinct{place}"] = distinct
        parts[f"codes{place}"] = codes.astype(np.min_scalar_type(len(distinct)))
    for place, identity in table.identities.items():
        parts[f"identity{place}"] = numbered(identity).astype(np.uint16)
    if table.times is not None:
        parts["times"] = np.unique(table.times, return_inverse=True)[1].astype(np.uint16)
    if table.copies is not None:
        parts["copies"] = numbered(table.copies).astype(np.uint16)
    return arrays.put(**parts)


def _packed(plain: object) -> Array:
    return np.frombuffer(json.dumps(plain).encode(), np.uint8)


def get_table(reference: str, arrays: ArrayStore) -> StoredTable:
    parts = arrays.get(reference)
    columns = []
    for place, (name, categories, *written) in enumerate(json.loads(parts["words"].tobytes())):
        values = parts[f"distinct{place}"][parts[f"codes{place}"]]
        notation = Notation(**written[0]) if written else Notation()  # 0.1.0 stored none
        columns.append(Column(name, values, tuple(categories), notation))
    table = Table(tuple(columns[:-1]), columns[-1], parts.get("times"), parts.get("copies"))
    if "about" not in parts:
        return StoredTable.of(table)
    (inputs, codes, group), origin = json.loads(parts["about"].tobytes())
    if origin:
        layout, reasons, answers, *rest = origin
        origin = Origin(Layout(*layout), reasons, Answers(*map(tuple, answers)), *rest)
    identities = {at: parts[key] for at in range(len(columns)) if (key := f"identity{at}") in parts}
    use = Use(tuple(inputs), tuple(codes), group)
    return StoredTable.of(table)._replace(use=use, identities=identities, origin=origin)
