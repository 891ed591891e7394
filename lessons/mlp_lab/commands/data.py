"""/dataset and /upload: the examples to learn from."""

import re
from collections.abc import Collection, Iterator
from dataclasses import replace
from itertools import islice
from typing import Annotated

from lessons.kit.commands.answers import answer, answer_menus, typed_answer
from lessons.kit.commands.declaration import Options, option
from lessons.kit.commands.shared import shared_command
from lessons.kit.commands.values import Choice, File, Text, Upload, YesNo
from lessons.kit.lab import SEED, Outcome, Turn, command
from lessons.kit.reply import Button, Refusal
from lessons.kit.text import quoted
from lessons.mlp_lab.commands.columns import (
    CATEGORIES_OPTION,
    DATES_OPTION,
    ENCODING_OPTION,
    GROUP_OPTION,
    KNOWN_OPTION,
    SKIP_OPTION,
)
from lessons.mlp_lab.data import suited
from lessons.mlp_lab.last_looks import as_memory, remembered
from lessons.mlp_lab.recipe import DATASET, NOISE, POINTS, UPLOAD, UploadedTable, for_dataset
from lessons.mlp_lab.state import MlpState
from lessons.mlp_lab.views.data import dataset_outcome, details_of, upload_outcome
from lessons.tables.categories import markers_kept, merged_by_case
from lessons.tables.dates import DAY_FIRST, MONTH_FIRST
from lessons.tables.doubts import Question
from lessons.tables.files import MOST_MEGABYTES, TextTable, find_table, fold, read_grids
from lessons.tables.files.delimited import CODE_PAGES, code_page_menus
from lessons.tables.files.grid import MOST_LINES
from lessons.tables.reading import Account, Wishes, read_table, without_rows
from lessons.tables.rows import NoSuchColumn, columns_named, group_named
from lessons.tables.stored import StoredTable
from lessons.tables.table import Table

MOST_ANSWERS, MOST_SKIPPED = 6, 100


class DatasetOptions(Options):
    name: Annotated[str, DATASET] = option("Which examples")
    points: Annotated[int | None, POINTS] = option("How many training points or rows", None)
    noise: Annotated[float | None, NOISE] = option("How far points stray, from 0 to 1", None)
    sample: Annotated[int, SEED] = option("Another draw or split. 0 is the lesson's own", 0)


@shared_command("dataset")
def set_dataset(turn: Turn[MlpState], options: DatasetOptions) -> Outcome:
    state = turn.state.on_dataset(options.name).changed(sample=options.sample, rows=0)
    amounts = options.model_dump(include={"points", "noise"}, exclude_none=True)
    state = suited(turn, state.changed(**for_dataset(state, amounts)))
    return dataset_outcome(turn, state)


class UploadOptions(Options):
    file: Annotated[Upload, File(MOST_MEGABYTES, may_be_kept=True)] = option(
        "A table: .csv, .tsv, .txt, .xlsx or .ods"
    )
    target: Annotated[str | None, Text(300)] = option(
        "The column to predict. Leave it out to pick from a list", None, label="Column to predict"
    )
    task: Annotated[str | None, Choice("classification", "regression")] = option(
        "Whether the target's numbers are classes or amounts, if I guess wrong", None
    )
    skip: Annotated[str | None, Text(1000)] = option(SKIP_OPTION, None)
    keep: Annotated[str | None, Text(1000)] = option(
        "Columns to use even though they look like identifiers or give the target away", None
    )
    sheet: Annotated[str | None, Text()] = option("Which sheet of a workbook", None)
    decimal: Annotated[str | None, Choice("point", "comma")] = option(
        "The decimal mark, where the file leaves it open", None
    )
    skip_rows: Annotated[str | None, Text(1000)] = option(
        "Rows to leave out, by their numbers in the file, such as 2, 40-45", None
    )
    split: Annotated[str | None, Choice("random", "latest")] = option(
        "Which rows to keep back. For a series in time, I take the latest", None
    )
    dates: Annotated[str | None, Choice(DAY_FIRST, MONTH_FIRST)] = option(DATES_OPTION, None)
    missing: Annotated[str | None, Text()] = option(
        "What else stands for a missing cell, such as -999, with commas between", None
    )
    exact: Annotated[str | None, Text(1000)] = option(
        "Columns to read as written: capitals matter, and NA is an answer", None
    )
    header: Annotated[bool | None, YesNo()] = option(
        "Whether the first row has the columns' names", None
    )
    encoding: Annotated[str | None, Choice(*CODE_PAGES)] = option(ENCODING_OPTION, None)
    group: Annotated[str | None, Text(300)] = option(GROUP_OPTION, None)
    categories: Annotated[str | None, Text(1000)] = option(CATEGORIES_OPTION, None)
    known: Annotated[str | None, Text(1000)] = option(KNOWN_OPTION, None)


def find_source(options: UploadOptions) -> TextTable:
    grids = read_grids(options.file, options.encoding)
    return find_table(grids, options.target, options.sheet, options.header)


def read_upload(
    options: UploadOptions, without: Collection[int] = ()
) -> tuple[TextTable, StoredTable, Account]:
    """Reads a file as `/upload` does. A question is a Refusal, with its answers as controls.

    The rows numbered in `without` play no part.
    """
    source = find_source(options)
    group = _group(options.group, source)
    wishes = Wishes(
        options.task,
        options.decimal,
        skip=_places("skip", options.skip, source.header),
        keep=_places("keep", options.keep, source.header),
        exact=_places("exact", options.exact, source.header),
        skip_rows=rows_named(options.skip_rows, source),
        missing=list(filter(None, map(fold, re.split("[,;]", options.missing or "")))),
        dates=options.dates,
        split=options.split,
        categories=_places("categories", options.categories, source.header),
        known=_places("known", options.known, source.header),
        group=group,
        no_group=bool(options.group) and group is None,
    )
    source = without_rows(source, without)
    try:
        table, account = read_table(source, wishes)
    except Refusal as refusal:
        if refusal.buttons:
            raise
        others = [name for at, name in enumerate(source.header) if at != source.column]
        menus = answer_menus("Predict another column", "target", list(dict.fromkeys(others)))
        raise Refusal(refusal.text, menus=menus) from None
    return source, table, account


@command("upload", "Learn from a table of your own")
def upload(turn: Turn[MlpState], options: UploadOptions) -> Outcome:
    source, table, account = read_upload(options)
    assert table.origin
    origin = table.origin._replace(notes=details_of(source, table, account))
    uploaded = UploadedTable.of(table._replace(origin=origin), turn.arrays)

    before = turn.state
    # Each table that a state names travels with every command, so only one may be its own.
    runs = tuple(
        run for run in before.runs if run.recipe.table == uploaded or not run.recipe.is_on_own_table
    )
    state = before.changed(upload=uploaded, sample=0, rows=0, runs=runs).on_dataset(UPLOAD)
    state = suited(turn, state.changed(column_use=None).deciding(None))
    outcome = upload_outcome(turn, state, source, table, account)
    return replace(
        outcome,
        buttons=[*outcome.buttons, *second_thoughts(options, table.table(), account)],
        menus=code_page_menus(source.grid),
        memory=as_memory(remembered(turn)),
    )


def second_thoughts(options: UploadOptions, table: Table, account: Account) -> list[Button]:
    """Makes buttons that read the file again, each reversing one guess."""
    return list(islice(_other_answers(options, table, account), MOST_ANSWERS))


def answers_to(question: Question, options: UploadOptions) -> list[Button]:
    """Makes a button for each answer to the question, which reads the file again."""
    return [
        answer(each.label, group=each.columns[0])
        if each.option == "group"
        else adding(options, each.label, each.option, *each.columns)
        for each in question.choices
    ]


def adding(options: UploadOptions, label: str, option: str, *values: str) -> Button:
    return answer(label, **{option: ", ".join(filter(None, [getattr(options, option), *values]))})


def _other_answers(options: UploadOptions, table: Table, account: Account) -> Iterator[Button]:
    short, target = account.short_names, table.target
    if rows := sorted({each.row for each in account.outliers})[:MOST_SKIPPED]:
        label = f"Leave out those {len(rows)} rows" if len(rows) > 1 else f"Leave out row {rows[0]}"
        yield answer(label, skip_rows=account.skipping(rows))
    if account.coded_classes:
        yield answer("They are amounts", task="regression")
    if table.times is not None:
        yield answer("Split at random", split="random")
    elif account.time and account.time.notation.dates:
        yield answer("Keep back the latest rows", split="latest")
    if account.target_markers and not options.missing:
        yield adding(
            options, f"{account.target_markers[0]} is a class", "exact", short[target.name]
        )
    if markers := markers_kept(target):
        yield adding(options, f"{markers[0]} means missing", "missing", markers[0])
    if merged := [short[each.name] for each in (target, *table.inputs) if merged_by_case(each)]:
        yield adding(options, "Capitals matter", "exact", *merged[:MOST_ANSWERS])


def _places(option: str, typed: str | None, header: list[str]) -> set[int]:
    try:
        return columns_named(typed, header)
    except NoSuchColumn as error:
        raise Refusal(
            f"There is no column {quoted(error.name)}. Put commas between the names.",
            typed_answer("Change the names", option),
        ) from None


def _group(typed: str | None, source: TextTable) -> int | None:
    change = typed_answer("Change the name", "group")
    try:
        place = group_named(typed, source.header) if typed else None
    except NoSuchColumn as error:
        raise Refusal(f"There is no column {quoted(error.name)}.", change) from None
    if place == source.column:
        raise Refusal("The target can't also be the column that keeps rows together.", change)
    return place


def rows_named(typed: str | None, source: TextTable) -> set[int]:
    rows = set(source.row_numbers)
    found: set[int] = set()
    for part in re.findall(r"[^,;\s]+", re.sub(r"\s*[-–]\s*", "-", typed or "")):
        span = re.fullmatch(r"([0-9]{1,6})(?:-([0-9]{1,6}))?", part)
        numbers = range(int(span[1]), min(int(span[2] or span[1]), MOST_LINES) + 1) if span else ()
        if rows.isdisjoint(numbers):
            raise Refusal(
                f"There is no row {quoted(part)} with an example in it. Number the rows as a "
                "spreadsheet does, with commas between.",
                typed_answer("Change the rows", "skip_rows"),
            )
        found.update(numbers)
    return found
