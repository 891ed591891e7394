"""From a table of text to one that a network can learn from, with an account of what was done."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from engine.arrays import Array
from lessons.kit.commands.answers import answer
from lessons.kit.reply import Refusal
from lessons.kit.text import listed, quoted, told_apart
from lessons.tables import screening, series
from lessons.tables.categories import as_categories
from lessons.tables.columns import TextColumn, decimal_mark, marks_in
from lessons.tables.files import TextTable
from lessons.tables.files.grid import tidy_cell
from lessons.tables.groups import Suspect, implied_identity, paired_identities, suspects
from lessons.tables.related import agreeing_rows, find_copies, find_twins
from lessons.tables.rows import example_columns
from lessons.tables.runs import order_of_runs
from lessons.tables.stored import (
    FEWEST_GROUPS,
    MOST_INPUTS,
    Answers,
    Layout,
    Origin,
    StoredTable,
    Use,
    joined,
    without_values,
)
from lessons.tables.table import EMPTY, FARTHEST_TARGET, Column

IDENTIFIER = "an identifier, which seldom or never repeats"
ROW_LABELS = "row numbers with no name, as pandas and R add them"
CLOCK_TIMES = "times with no date, which I can use if each cell has its date too"
ASKED = "as you asked"
TOO_MANY_CODES = "codes, and too many different ones"
COPY = "a copy of the target or worked out from it, which gives the answer away"
MOST_CLASSES = 50
# Whole numbers with up to this many values, each used a few times, are taken for class codes.
MOST_CODES = 10
FEWEST_ROWS = 10
RARE = 5
# In typical distances from the median. Inputs are often skewed, and do less harm.
FAR_TARGET, FAR_INPUT = 8, 100


class Wishes(NamedTuple):
    """What the learner said, where the file alone can't settle it."""

    task: str | None = None
    decimal: str | None = None
    skip: Collection[int] = ()  # places of columns
    keep: Collection[int] = ()
    exact: Collection[int] = ()
    skip_rows: Collection[int] = ()  # row numbers
    missing: Sequence[str] = ()  # folded cells
    dates: str | None = None
    split: str | None = None
    categories: Collection[int] = ()
    known: Collection[int] = ()
    group: int | None = None
    no_group: bool = False


class Outlier(NamedTuple):
    column: str
    row: int
    cell: str


@dataclass
class Account:
    notes: list[int] = field(default_factory=list)  # row numbers
    without_target: list[int] = field(default_factory=list)
    unreadable: list[tuple[str, int, str]] = field(default_factory=list)  # column, row, cell
    coded_classes: bool = False
    skipped_rows: list[int] = field(default_factory=list)
    target_markers: list[str] = field(default_factory=list)  # such as NA, taken for no answer
    outliers: list[Outlier] = field(default_factory=list)
    time: Column | None = None  # what the rows are split by or, in other tables, could be
    has_runs: bool = False  # as in its Origin
    short_names: dict[str, str] = field(default_factory=dict)  # which options take too

    def skipping(self, rows: Sequence[int]) -> str:
        """Writes the option `skip_rows` with these rows added."""
        return ",".join(map(str, sorted({*self.skipped_rows, *rows})))


def read_table(source: TextTable, wishes: Wishes) -> tuple[StoredTable, Account]:
    texts, notes = example_columns(without_rows(source, wishes.skip_rows), wishes.missing)
    names, numbers = [text.name for text in texts], np.array(texts[0].row_numbers)
    account = Account(notes, short_names=dict(zip(names, told_apart(names), strict=True)))
    account.skipped_rows = [row for row in source.row_numbers if row in wishes.skip_rows]
    in_file = marks_in(texts)

    def read(place: int) -> Column:
        text = texts[place]
        if place != source.column and series.holds_dates(text):
            return series.as_dates(text, wishes.dates)
        if text.holds_numbers:
            mark = decimal_mark(text, in_file, source.grid.separator, wishes.decimal)
            return text.as_numbers(mark)
        return as_categories(text, exact=place in wishes.exact)

    answers = texts[source.column]
    target = read_target(
        answers, _noting_strays(read(source.column), answers, account), wishes.task
    )
    account.coded_classes = answers.holds_numbers and len(target.categories) > 2
    account.without_target = numbers[target.missing].tolist()
    if not answers.holds_numbers:
        cells = (tidy_cell(answers.texts[row]) for row in np.flatnonzero(target.missing).tolist())
        account.target_markers = list(filter(None, dict.fromkeys(cells)))
    used = ~target.missing
    target = _only(target, used)

    # From here on, a column's place counts neither the target nor the margins.
    in_table = [
        place
        for place, text in enumerate(texts)
        if place != source.column and (source.header[place] or not text.blank.all())
    ]

    def moved(places: Collection[int | None]) -> tuple[int, ...]:
        return tuple(at for at, place in enumerate(in_table) if place in places)

    columns, identities, implied, reasons, doubts, telling = [], {}, {}, {}, {}, []
    for at, place in enumerate(in_table):
        text, is_skipped = texts[place], place in wishes.skip
        noted, whole = Account() if is_skipped else account, None
        if not text.holds_clock_times:
            with suppress(*[Refusal] if is_skipped else []):  # no question about it matters then
                whole = _only(_noting_strays(read(place), text, noted), used)
        found = _usable(whole, text) if whole else CLOCK_TIMES
        column = without_values(text.name, int(used.sum())) if isinstance(found, str) else found
        columns.append(column)
        if is_skipped or isinstance(found, str):
            reasons[text.name] = ASKED if is_skipped else str(found)
        elif place not in wishes.keep and (doubt := _doubt(column, target, source.header, place)):
            doubts[text.name] = doubt
        if whole and whole.categories != column.categories and whole.categories[1:]:
            identities[at] = whole.values
        if whole and (whose := implied_identity(whole, target)):
            identities[at], implied[text.name] = whose
        if whole and _tells_rows_apart(whole, source.header, place):
            telling.append(whole)

    times = _times(columns, target, wishes.split, account)
    copies = find_copies(telling, target)
    if copies is None and wishes.skip:
        copies = find_copies([each for each in telling if reasons.get(each.name) != ASKED], target)
    table = StoredTable(tuple(columns), target, Use(()), times, copies, identities)
    for at, identity, wording in list(paired_identities(table)):
        identities[at], implied[columns[at].name] = identity, wording
    named = moved(wishes.categories)
    has_chosen = wishes.no_group or wishes.group is not None
    said = Answers(moved(wishes.known), moved(in_table) if has_chosen else named)
    group, twins = next(iter(moved([wishes.group])), None), None
    is_series = bool(account.time and series.is_series(account.time, target))
    repeats = 0 if table.copies is None else len(table.copies) - len(np.unique(table.copies))
    if group is None and times is None and not wishes.no_group:
        found_in = suspects(table)
        group = _sure_group(table, [each for each in found_in if each.place not in named])
        twins = agreeing_rows(telling, table) if group is None else None
        if twins is None and not found_in:
            twins = find_twins(telling, table.copies)
        if twins is not None:
            table = table._replace(copies=twins)
        elif not any(each.is_label and (each.is_sure or each.shares_target) for each in found_in):
            turns = order_of_runs(columns, target) if 2 * repeats < len(target.values) else None
            is_series |= turns is not None
            if turns is not None and wishes.split is None:
                table, account.time, account.has_runs = table._replace(times=turns), None, True
    use = _first_use(table, group, named, moved(wishes.keep), reasons, doubts)
    for column in (target, *(columns[at] for at in use.inputs if at not in use.categories)):
        text = texts[names.index(column.name)]
        account.outliers += _outliers(column, text, np.flatnonzero(used), column is target, account)
    origin = Origin(
        _layout(source),
        reasons,
        said,
        keeps_order=wishes.split == "latest",
        outliers=sorted({each.row for each in account.outliers}),
        rows_without_target=len(account.without_target),
        repeats=repeats,
        has_twins=twins is not None,
        implied=implied,
        has_runs=account.has_runs,
        shuffles_series=is_series and table.times is None,
    )
    return table._replace(use=use, origin=origin), account


def _layout(source: TextTable) -> Layout:
    grid, numbered = source.grid, len(source.header) if source.is_numbered else 0
    return Layout(grid.sheet, source.header_row, grid.separator, grid.encoding, numbered)


def _tells_rows_apart(column: Column, header: Sequence[str], place: int) -> bool:
    """Tells whether rows that differ in it are different examples. Two ids may name one."""
    is_id = screening.IDENTIFIER_NAME.search(column.name) and screening.is_identifier(column)
    is_count = not column.categories and screening.is_identifier(column)
    return not (is_id or is_count or screening.is_row_label(column, header, place))


def _sure_group(table: StoredTable, found: Sequence[Suspect]) -> int | None:
    for each in found:
        # A doctor's id is no help where the rows that are alike are a patient's.
        rivals = (other.place for other in found if other.is_label and other.shares_target)
        if not each.shares_target and any(not table.fixes(at, each.place) for at in rivals):
            continue
        groups = joined(table.identity(each.place), table.copies)
        if each.is_sure and len(set(groups)) >= FEWEST_GROUPS:
            return each.place
    return None


def without_rows(source: TextTable, numbers: Collection[int]) -> TextTable:
    places = [place for place, row in enumerate(source.row_numbers) if row not in numbers]
    return source._replace(
        rows=[source.rows[place] for place in places],
        row_numbers=[source.row_numbers[place] for place in places],
        short_rows=[row for row in source.short_rows if row not in numbers],
    )


def _noting_strays(column: Column, text: TextColumn, account: Account) -> Column:
    strays = column.missing & ~text.blank[text.codes]
    if strays.any() and not column.categories:
        row = int(strays.argmax())
        account.unreadable.append((text.name, text.row_numbers[row], text.texts[row]))
    return column


def _doubt(column: Column, target: Column, header: Sequence[str], place: int) -> str | None:
    if series.clocks([column], target):
        return None
    if screening.copies_target(column, target):
        return COPY
    if screening.is_identifier(column):
        return IDENTIFIER
    return ROW_LABELS if screening.is_row_label(column, header, place) else None


def _outliers(
    column: Column, text: TextColumn, rows: Array, is_target: bool, account: Account
) -> list[Outlier]:
    """`rows` are the places in `text` of the column's values."""
    if column.categories:
        return []
    far = screening.outliers(column.values, FAR_TARGET if is_target else FAR_INPUT)
    found = [Outlier(text.name, text.row_numbers[at], text.texts[at]) for at in rows[far]]
    if found and is_target:
        others = np.delete(column.values, far)
        if abs(column.values[far[0]] - others.mean()) > FARTHEST_TARGET / 10 * others.std():
            raise Refusal(
                f"Row {found[0].row:,} of {quoted(text.name)} has {quoted(found[0].cell)}, which "
                "is so far from the other values that it would be all that the loss measures.",
                answer(f"Leave out row {found[0].row}", skip_rows=account.skipping([found[0].row])),
            )
    return found


def _times(
    columns: list[Column], target: Column, split: str | None, account: Account
) -> Array | None:
    """Returns the rows' times if the latest are to be held out. Rows with none count as early."""
    times = series.clocks(columns, target)
    found = [column for column in times if series.is_series(column, target)]
    account.time = next(iter(found + times), None)
    if split == "random" or not (found or split):
        return None
    if account.time is None:  # the file's order is all there is to go by
        return np.arange(len(target.values))
    values = np.nan_to_num(account.time.values, nan=0)
    if np.all(np.diff(values) <= 0):  # the newest is first, so also among rows of one time
        return np.arange(len(values))[::-1]
    return values


def _only(column: Column, rows: Array) -> Column:
    values = column.values[rows]
    if not column.categories:
        return column._replace(values=values)
    present = np.unique(values[~np.isnan(values)])
    places = np.where(np.isnan(values), np.nan, present.searchsorted(values))
    return column.recoded(places, [column.categories[int(each)] for each in present])


def _usable(column: Column, text: TextColumn) -> Column | str:
    """Returns the column, or why it is of no use."""
    known = column.values[~column.missing]
    if not len(known):
        return "empty"
    if len(known) == 1:
        return "only one cell is filled"
    if len(column.categories) == 1 and column.missing.any():
        # A column of ticks: the empty cells are its other answer.
        return column.recoded(1.0 - column.missing, (EMPTY, *column.categories))
    if not np.ptp(known):
        return "the same in every row"
    if not column.categories:
        return column
    pooled = screening.with_rare_pooled(column)
    if text.partly_numbers and pooled is not column:
        row, cell = text.first(text.strays)
        return f"numbers mixed with text or other units, such as {quoted(cell, 20)} in row {row:,}"
    if pooled is None:
        return IDENTIFIER if screening.is_identifier(column) else "too many different texts"
    return pooled


def _first_use(
    table: StoredTable,
    group: int | None,
    categories: Collection[int],
    keep: Collection[int],
    reasons: dict[str, str],
    doubts: dict[str, str],
) -> Use:
    """Chooses the inputs, and adds to `reasons` why any others are left out."""
    inputs = {
        at: column
        for at, column in enumerate(table.columns)
        if column.name not in reasons and (at != group or at in keep)
    }
    # With nothing else to go by, as in a table of x and y, a doubtful column is the point.
    if all(each.name in doubts for each in inputs.values()):
        counts = [e for e in inputs.values() if not e.categories and doubts[e.name] != COPY]
        for column in inputs.values() if len(inputs) == 1 else counts[-1:]:
            del doubts[column.name]
    reasons |= doubts
    codes, widths = set(categories), {}
    for at, column in enumerate(table.columns):
        is_code = not column.missing.all() and screening.holds_codes(column)
        if (
            coded := (is_code or at in codes)
            and not column.categories
            and screening.as_codes(column)
        ):
            codes.add(at)
        elif is_code and at not in keep and len(inputs) > 1:
            reasons.setdefault(column.name, TOO_MANY_CODES)
        if at in inputs and column.name not in reasons:
            widths[at] = (coded or column).width
    while sum(widths.values()) > MOST_INPUTS:
        del widths[widest := max(widths, key=widths.__getitem__)]
        reasons[inputs[widest].name] = f"its categories would make more than {MOST_INPUTS} inputs"
    if not widths:
        causes = [f"{quoted(name)} ({why})" for name, why in reasons.items()][:6]
        if group is not None:
            causes.append(f"{quoted(table.columns[group].name)} (it keeps rows together)")
        text = f"No column is left to predict {quoted(table.target.name)} from."
        if not causes:
            raise Refusal(f"{text} It is the only one.")
        advice = (
            " `keep` brings back a column that you trust." if doubts or group is not None else ""
        )
        raise Refusal(f"{text} I had to leave out {listed(causes)}.{advice}")
    return Use(tuple(widths), tuple(sorted(codes)), group)


def read_target(text: TextColumn, target: Column, task: str | None) -> Column:
    """Reads the target as classes or amounts. It may still have missing cells."""
    name = quoted(text.name)
    if text.holds_dates or text.holds_clock_times:
        raise Refusal(f"{name} holds dates or times. Choose a target of numbers or categories.")
    numbers = text.holds_numbers
    known = target.values[~target.missing]
    distinct = np.unique(known)
    if not numbers and text.strays.any():
        many = len(distinct) > MOST_CODES
        if task == "regression" or (task is None and many and text.partly_numbers):
            row, cell = text.first(text.strays)
            raise Refusal(
                f"{name} can't be read as amounts: row {row:,} has {quoted(cell)}. Give every row "
                "a plain number in one unit, or use `task:classification`.",
                answer("Treat them as classes", task="classification"),
            )
    if len(known) < FEWEST_ROWS:
        raise Refusal(
            f"Only {len(known)} of the rows have a value for {name}. It takes at least "
            f"{FEWEST_ROWS} to train, validate and test."
        )
    if len(distinct) == 1:
        raise Refusal(f"{name} is the same in every row, so there is nothing to predict.")
    repeated = len(known) >= 3 * len(distinct)
    codes = len(distinct) <= MOST_CODES and repeated and (distinct == distinct.round()).all()
    if numbers and (task == "regression" or (task is None and len(distinct) > 2 and not codes)):
        return target
    if len(distinct) > MOST_CLASSES or 2 * len(distinct) > len(known):
        row, cell = text.first(~text.blank if numbers else text.strays)
        raise Refusal(
            f"{name} has {len(distinct):,} different values in {len(known):,} rows, such as "
            f"{quoted(cell)} in row {row:,}. A target needs to be amounts, or up to {MOST_CLASSES} "
            "classes with several rows each."
        )
    if not numbers:
        return target
    positions = np.where(target.missing, np.nan, distinct.searchsorted(target.values))
    return Column(target.name, positions, tuple(f"{value:.15g}" for value in distinct))


def rare_classes(target: Column) -> str:
    counts = np.bincount(target.values.astype(int)) if target.categories else ()
    rare = [f"{quoted(target.categories[i], 20)} ({n})" for i, n in enumerate(counts) if n < RARE]
    more = [f"{len(rare) - 4} more"] if len(rare) > 4 else []
    return f"Too few rows to learn or to test well: {listed(rare[:4] + more)}." if rare else ""
