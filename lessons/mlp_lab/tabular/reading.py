"""From a table of text to one that a network can learn from, with an account of what was done."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from engine.arrays import Array
from lessons.kit.commands.answers import answer
from lessons.kit.reply import Refusal
from lessons.kit.text import listed, quoted
from lessons.kit.uploads import TextTable
from lessons.mlp_lab.tabular import screening
from lessons.mlp_lab.tabular.columns import TextColumn, decimal_mark, marks_in
from lessons.mlp_lab.tabular.rows import example_columns
from lessons.mlp_lab.tabular.table import EMPTY, Column, Table

MOST_INPUTS = 400
IDENTIFIER = "an identifier, different in each row"
ROW_LABELS = "row numbers with no name, as pandas and R add them"
COPY = "a copy of the target, which gives the answer away"
MOST_CLASSES = 50
# Whole numbers with up to this many values, each used a few times, are taken for class codes.
MOST_CODES = 10
FEWEST_ROWS = 10
RARE = 5


class Wishes(NamedTuple):
    """What the learner said, where the file alone can't settle it."""

    task: str | None = None
    decimal: str | None = None
    skip: Collection[int] = ()  # places of columns
    keep: Collection[int] = ()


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


def read_table(source: TextTable, wishes: Wishes) -> tuple[Table, Account]:
    texts, notes = example_columns(source)
    account, numbers = Account(notes=notes), texts[0].row_numbers
    in_file = marks_in(texts)

    def as_numbers(text: TextColumn) -> Column | None:
        if not text.holds_numbers:
            return None
        if text.strays.any():
            account.unreadable.append((text.name, *text.first(text.strays)))
        return text.as_numbers(decimal_mark(text, in_file, source.grid.separator, wishes.decimal))

    target = read_target(texts[source.column], as_numbers(texts[source.column]), wishes.task)
    account.coded_classes = texts[source.column].holds_numbers and len(target.categories) > 2
    account.without_target = np.array(numbers)[target.missing].tolist()
    used = ~target.missing
    target = _only(target, used)

    inputs, doubts = [], {}
    for place, text in enumerate(texts):
        if place == source.column or (text.blank.all() and not source.header[place]):
            continue
        found: Column | str = "as you asked" if place in wishes.skip else "dates or times"
        if place not in wishes.skip and not text.holds_dates:
            found = _usable(_only(as_numbers(text) or text.as_categories(), used), text, account)
        if isinstance(found, str):
            account.left_out[found].append(text.name)
            continue
        inputs.append(found)
        if place not in wishes.keep and screening.copies_target(found, target):
            doubts[found.name] = COPY
        elif place not in wishes.keep and screening.is_identifier(found):
            doubts[found.name] = IDENTIFIER
        elif place not in wishes.keep and screening.is_row_label(found, source.header, place):
            doubts[found.name] = ROW_LABELS
    return Table(_screened(inputs, doubts, target, account), target), account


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
    if len(inputs) == 1:
        doubts = {}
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
    account.giveaways = [
        column.name
        for column in kept
        if screening.gives_target_away(column, target) or screening.copies_target(column, target)
    ]
    return tuple(kept)


def read_target(text: TextColumn, numbers: Column | None, task: str | None) -> Column:
    """Reads the target as classes or amounts. It may still have missing cells."""
    name = quoted(text.name)
    if text.holds_dates:
        raise Refusal(f"{name} holds dates or times. Choose a target of numbers or categories.")
    target = numbers or text.as_categories()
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
        return numbers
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
