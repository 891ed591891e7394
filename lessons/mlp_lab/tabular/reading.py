"""From a table of text to one that a network can learn from, with an account of what was done."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from engine.arrays import Array
from lessons.kit.commands.answers import answer
from lessons.kit.reply import Refusal
from lessons.kit.text import listed, quoted, told_apart
from lessons.kit.uploads import TextTable
from lessons.kit.uploads.grid import tidy_cell
from lessons.mlp_lab.tabular import screening, series
from lessons.mlp_lab.tabular.categories import as_categories
from lessons.mlp_lab.tabular.columns import TextColumn, decimal_mark, marks_in
from lessons.mlp_lab.tabular.rows import example_columns
from lessons.mlp_lab.tabular.table import EMPTY, FARTHEST_TARGET, Column, Table

MOST_INPUTS = 400
IDENTIFIER = "an identifier, different in each row"
ROW_LABELS = "row numbers with no name, as pandas and R add them"
COPY = "a copy of the target, which gives the answer away"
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


class Outlier(NamedTuple):
    column: str
    row: int
    cell: str


@dataclass
class Account:
    notes: list[int] = field(default_factory=list)  # row numbers
    without_target: list[int] = field(default_factory=list)
    left_out: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))  # by reason
    unreadable: list[tuple[str, int, str]] = field(default_factory=list)  # column, row, cell
    pooled: list[str] = field(default_factory=list)
    giveaways: list[str] = field(default_factory=list)
    coded_classes: bool = False
    can_keep: bool = False  # some column was left out only on suspicion
    letters_guessed: bool = False
    skipped_rows: list[int] = field(default_factory=list)
    target_markers: list[str] = field(default_factory=list)  # such as NA, taken for no answer
    outliers: list[Outlier] = field(default_factory=list)
    time: Column | None = None  # what the rows are split by or, in other tables, could be
    short_names: dict[str, str] = field(default_factory=dict)  # which options take too

    def skipping(self, rows: Sequence[int]) -> str:
        """Writes the option `skip_rows` with these rows added."""
        return ",".join(map(str, sorted({*self.skipped_rows, *rows})))


def read_table(source: TextTable, wishes: Wishes) -> tuple[Table, Account]:
    texts, notes = example_columns(without_rows(source, wishes.skip_rows), wishes.missing)
    names, numbers = [text.name for text in texts], np.array(texts[0].row_numbers)
    account = Account(notes, short_names=dict(zip(names, told_apart(names), strict=True)))
    account.skipped_rows = [row for row in source.row_numbers if row in wishes.skip_rows]
    account.letters_guessed = bool(source.grid.code_page)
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

    inputs, doubts, times = [], {}, []
    for place, text in enumerate(texts):
        if place == source.column or (text.blank.all() and not source.header[place]):
            continue
        found: Column | str = "as you asked" if place in wishes.skip else "times with no date"
        if place in wishes.skip:
            with suppress(Refusal):  # a series is still one without its dates as an input
                times.append(_only(read(place), used))
        elif not text.holds_clock_times:
            found = _usable(_only(_noting_strays(read(place), text, account), used), text, account)
        if isinstance(found, str):
            account.left_out[found].append(text.name)
            continue
        inputs.append(found)
        times.append(found)
        if place not in wishes.keep and (doubt := _doubt(found, target, source.header, place)):
            doubts[found.name] = doubt
    kept = _screened(inputs, doubts, target, account)
    for column in (target, *kept):
        text = texts[names.index(column.name)]
        account.outliers += _outliers(column, text, np.flatnonzero(used), column is target, account)
    return Table(kept, target, _times(times, target, wishes.split, account)), account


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
    if series.is_time(column):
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
    times = [column for column in columns if series.is_time(column)]
    found = [column for column in times if series.is_series(column, target)]
    account.time = next(iter(found + times), None)
    if split == "random" or not (found or split):
        return None
    if account.time is None:  # the file's order is all there is to go by
        return np.arange(len(target.values))
    return np.nan_to_num(account.time.values, nan=0)


def _only(column: Column, rows: Array) -> Column:
    values = column.values[rows]
    if not column.categories:
        return column._replace(values=values)
    present = np.unique(values[~np.isnan(values)])
    places = np.where(np.isnan(values), np.nan, present.searchsorted(values))
    return column.recoded(places, [column.categories[int(each)] for each in present])


def _usable(column: Column, text: TextColumn, account: Account) -> Column | str:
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
    if pooled is not column:
        account.pooled.append(column.name)
    return pooled


def _screened(
    inputs: list[Column], doubts: dict[str, str], target: Column, account: Account
) -> tuple[Column, ...]:
    # With nothing else to go by, as in a table of x and y, a doubtful column is the point.
    if len(doubts) == len(inputs):
        counts = [each for each in inputs if not each.categories and doubts[each.name] != COPY]
        for column in inputs if len(inputs) == 1 else counts[-1:]:
            del doubts[column.name]
    account.can_keep = bool(doubts)
    kept = [column for column in inputs if column.name not in doubts]
    while sum(column.width for column in kept) > MOST_INPUTS:
        widest = max(kept, key=lambda column: column.width)
        doubts[widest.name] = f"its categories would make more than {MOST_INPUTS} inputs"
        kept = [column for column in kept if column is not widest]
    for name, reason in doubts.items():
        account.left_out[reason].append(name)
    if not kept:
        reasons = [f"{quoted(names[0])} ({why})" for why, names in account.left_out.items()]
        raise Refusal(
            f"No column is left to predict {quoted(target.name)} from. "
            + (f"I had to leave out {listed(reasons[:6])}." if reasons else "It is the only one.")
            + " `keep` brings back a column that you trust." * account.can_keep
        )
    account.giveaways = [column.name for column in kept if _gives_away(column, target)]
    return tuple(kept)


def _gives_away(column: Column, target: Column) -> bool:
    """A target that only grows with time is a trend, and no leak."""
    return screening.gaps_give_target_away(column, target) or (
        not series.is_time(column)
        and (screening.gives_target_away(column, target) or screening.copies_target(column, target))
    )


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
        raise Refusal(
            f"{name} has {len(distinct):,} different values in {len(known):,} rows. A target "
            f"needs to be amounts, or up to {MOST_CLASSES} classes with several rows each."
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
