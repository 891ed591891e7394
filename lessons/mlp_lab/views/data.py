"""Introduces a dataset, and tells what was read from an uploaded table and what was left out."""

from collections.abc import Iterator, Sequence

from engine.data.datasets import Dataset
from lessons.kit.lab import Outcome, Suggestion, Turn
from lessons.kit.reply import Button
from lessons.kit.text import counted, listed, number, quoted, shorten
from lessons.kit.uploads import TextTable
from lessons.kit.uploads.grid import GUESSED_LETTERS
from lessons.mlp_lab.bundled import BUNDLED
from lessons.mlp_lab.data import load_data
from lessons.mlp_lab.state import MlpState
from lessons.mlp_lab.tabular.reading import COPY, IDENTIFIER, Account, rare_classes
from lessons.mlp_lab.tabular.table import Table
from lessons.mlp_lab.views.pictures import examples_picture, train_next
from lessons.mlp_lab.views.settings import dataset_title, describe_suiting

TOY_JOBS = {
    "curve": "predict a point's height from how far along it is, which is called regression",
    "imbalanced": "tell a point's class from its position, and only one in ten is of class B",
}
MOST_REASONS = 7
LONGEST = 3500


def dataset_outcome(turn: Turn[MlpState], state: MlpState) -> Outcome:
    before = turn.state
    data = load_data(state, turn.arrays)
    return Outcome(
        text=f"{_introduce(state, data)}\n{describe_suiting(before, state)}".strip(),
        state=state,
        results=state.settings(),
        pictures=[examples_picture(state, data)],
        try_next=train_next(state),
    )


def _introduce(state: MlpState, data: Dataset) -> str:
    title, train, validation = dataset_title(state), len(data.train.x), len(data.validation.x)
    if state.is_toy:
        job = TOY_JOBS.get(state.dataset, "tell a point's class from its position")
        return (
            f"**{title}: {train:,} training points,** with noise {state.noise:g}. The network must "
            f"{job}. Another {validation}, the validation points, are kept back to check it."
        )
    text = (
        f"**{title}: {train:,} training examples.** Another {validation:,} are kept back for "
        f"validation, and {len(data.test.x):,} for a last test."
    )
    if bundled := BUNDLED.get(state.dataset):
        return f"{text} The network must {bundled.job}.\nData: {bundled.credit}."
    return text


def upload_outcome(
    turn: Turn[MlpState], state: MlpState, source: TextTable, table: Table, account: Account
) -> Outcome:
    before = turn.state
    data = load_data(state, turn.arrays)
    lines = [
        describe_table(source, table, account),
        f"{len(data.train.x):,} rows are for training, {len(data.validation.x):,} for validation "
        f"and {len(data.test.x):,} for a last test. {describe_suiting(before, state)}".strip(),
    ]
    if data.axes:
        across, up = map(quoted, (*data.input_names, data.target_name)[:2])
        lines.append(f"In the charts, {across} runs from left to right, and {up} upwards.")
    if len(state.runs) < len(before.runs):
        lines.append("This replaces your earlier table and its runs. `/undo` brings them back.")
    return Outcome(
        text="\n".join(lines),
        state=state,
        results=state.settings() | table_results(table, account),
        pictures=[examples_picture(state, data)],
        buttons=[Button.typing("/train 100")],
        try_next=Suggestion("First see the score to beat.", "/baseline"),
    )


def table_results(table: Table, account: Account) -> dict[str, object]:
    return {
        "rows": len(table.target.values),
        "features": [column.name for column in table.inputs],
        "task": "classification" if table.target.categories else "regression",
        "target": table.target.name,
        "classes": table.target.categories,
        "inputs": sum(column.width for column in table.inputs),
        "left_out": [name for names in account.left_out.values() for name in names],
        "giveaways": account.giveaways,
        "rows_without_target": len(account.without_target),
        "missing_cells": sum(int(column.missing.sum()) for column in table.inputs),
    }


def describe_table(source: TextTable, table: Table, account: Account) -> str:
    lines = [*_what_was_read(source, table, account), *_what_was_not(source, table, account)]
    return shorten("\n".join(filter(None, lines)), LONGEST)


def _some(items: Sequence[str], most: int) -> str:
    return listed([*items[:most], f"{len(items) - most:,} more"] if len(items) > most else items)


def _names(names: Sequence[str], most: int = 6) -> str:
    return _some([quoted(name, 24) for name in names], most)


def _rows(numbers: Sequence[int]) -> str:
    return f"row{'s' * (len(numbers) > 1)} {_some(list(map(str, numbers)), 3)}"


def _what_was_read(source: TextTable, table: Table, account: Account) -> Iterator[str]:
    target = table.target
    sheet = f" from the sheet {quoted(source.grid.sheet, 31)}" if source.grid.sheet else ""
    lead = (
        f"**Read {counted(len(target.values), 'row')}{sheet}.** The target, {quoted(target.name)},"
    )
    if target.categories:
        classes = f"{len(target.categories)} classes: {_names(target.categories, 10)}"
        yield f"{lead} has {classes}. So this is **classification**."
    else:
        span = f"from {number(target.values.min())} to {number(target.values.max())}"
        yield f"{lead} is an amount {span}. So this is **regression**."
    if account.coded_classes:
        yield "If those numbers are amounts, upload it again with `task:regression`."
    if numeric := [column.name for column in table.inputs if not column.categories]:
        yield f"Numbers, scaled by the training rows alone: {_names(numeric)}."
    if worded := [column.name for column in table.inputs if column.categories]:
        yield f"Categories, turned into 0s and 1s: {_names(worded)}."
    if account.pooled:
        yield f"In {_names(account.pooled, 3)}, the rarer categories count as one."


def _what_was_not(source: TextTable, table: Table, account: Account) -> Iterator[str]:
    # The two that the learner most needs to hear of come first.
    reasons = sorted(account.left_out, key=lambda reason: reason not in (COPY, IDENTIFIER))
    for reason in reasons[:MOST_REASONS]:
        yield f"Left out {_names(account.left_out[reason], 3)}: {reason}."
    if others := [name for reason in reasons[MOST_REASONS:] for name in account.left_out[reason]]:
        yield f"Also left out: {_names(others, 3)}."
    if account.can_keep:
        yield "The option `keep` brings back a column that you trust."
    if account.notes:
        yield f"Left out {_rows(account.notes)}: a note, units, a total or a lone cell."
    if rows := account.without_target:
        yield f"Left out {counted(len(rows), 'row')} with the target missing: {_rows(rows)}."
    if short := sorted(set(source.short_rows) - {*account.notes, *account.without_target}):
        yield f"Shorter than the header, so I took the last cells as missing: {_rows(short)}."
    for name, row, cell in account.unreadable[:2]:
        yield (
            f"{quoted(name, 24)} has stray text, such as {quoted(cell, 20)} in row {row}, "
            "which I took as missing."
        )
    if gaps := {column.name: n for column in table.inputs if (n := int(column.missing.sum()))}:
        where = _some([f"{quoted(name, 24)} ({count:,})" for name, count in gaps.items()], 4)
        yield (
            f"{counted(sum(gaps.values()), 'missing cell')}, in {where}. A missing number gets "
            "the training rows' mean, and a missing category counts as none of them."
        )
    yield rare_classes(table.target)
    if account.giveaways:
        verb, it = ("give", "them") if account.giveaways[1:] else ("gives", "it")
        yield (
            f"⚠️ {_names(account.giveaways, 3)} all but {verb} the target away. If you wouldn't "
            f"know {it} before you know the target, leave {it} out with the option `skip`."
        )
    if source.grid.letters_are_guessed:
        yield GUESSED_LETTERS
