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
from lessons.kit.text import listed, quoted, told_apart
from lessons.kit.uploads import MOST_MEGABYTES, TextTable, find_table, fold, read_grids
from lessons.kit.uploads.body import same_name
from lessons.kit.uploads.delimited import CODE_PAGES, OTHER_LETTERS
from lessons.kit.uploads.grid import MOST_LINES
from lessons.mlp_lab.data import suited
from lessons.mlp_lab.recipe import DATASET, NOISE, POINTS, UPLOAD, UploadedTable, for_dataset
from lessons.mlp_lab.state import MlpState
from lessons.mlp_lab.tabular.categories import markers_kept, merged_by_case
from lessons.mlp_lab.tabular.dates import DAY_FIRST, MONTH_FIRST
from lessons.mlp_lab.tabular.reading import (
    COPY,
    IDENTIFIER,
    Account,
    Wishes,
    read_table,
    without_rows,
)
from lessons.mlp_lab.tabular.rows import column_names
from lessons.mlp_lab.tabular.table import Table
from lessons.mlp_lab.views.data import dataset_outcome, upload_outcome

MOST_ANSWERS, MOST_SKIPPED = 6, 100


class DatasetOptions(Options):
    name: Annotated[str, DATASET] = option("Which examples")
    points: Annotated[int | None, POINTS] = option("How many training points or rows", None)
    noise: Annotated[float | None, NOISE] = option("How far points stray, from 0 to 1", None)
    sample: Annotated[int, SEED] = option("Another draw or split. 0 is the lesson's own", 0)


@shared_command("dataset")
def set_dataset(turn: Turn[MlpState], options: DatasetOptions) -> Outcome:
    before = turn.state
    table = before.table_for(options.name)
    state = before.changed(dataset=options.name, sample=options.sample, rows=0, table=table)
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
    skip: Annotated[str | None, Text(1000)] = option(
        "Columns to leave out, with commas between", None
    )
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
    dates: Annotated[str | None, Choice(DAY_FIRST, MONTH_FIRST)] = option(
        "How to read 01/02/2024, where the file leaves it open", None
    )
    missing: Annotated[str | None, Text()] = option(
        "What else stands for a missing cell, such as -999, with commas between", None
    )
    exact: Annotated[str | None, Text(1000)] = option(
        "Columns to read as written: capitals matter, and NA is an answer", None
    )
    header: Annotated[bool | None, YesNo()] = option(
        "Whether the first row has the columns' names", None
    )
    encoding: Annotated[str | None, Choice(*CODE_PAGES)] = option(
        "The file's alphabet, if its letters come out wrong", None
    )


def find_source(options: UploadOptions) -> TextTable:
    grids = read_grids(options.file, options.encoding)
    return find_table(grids, options.target, options.sheet, options.header)


def read_upload(
    options: UploadOptions, without: Collection[int] = ()
) -> tuple[TextTable, Table, Account]:
    """Reads a file as `/upload` does. A question is a Refusal, with its answers as controls.

    `describe_table` and `table_results` report on it, and `second_thoughts` goes under that.
    The rows numbered in `without` play no part.
    """
    source = find_source(options)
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
    uploaded = UploadedTable.of(table, turn.arrays)

    before = turn.state
    # Each table that a state names travels with every command, so only one may be its own.
    runs = tuple(
        run for run in before.runs if run.recipe.table == uploaded or not run.recipe.is_on_own_table
    )
    state = before.changed(
        dataset=UPLOAD, table=uploaded, upload=uploaded, sample=0, rows=0, runs=runs
    )
    outcome = upload_outcome(turn, suited(turn, state), source, table, account)
    answers = second_thoughts(options, table, account)
    return replace(outcome, buttons=[*outcome.buttons, *answers])


def second_thoughts(options: UploadOptions, table: Table, account: Account) -> list[Button]:
    """Offers the other answer, wherever the report says that it had to guess."""
    letters = [OTHER_LETTERS] * account.letters_guessed
    return [*islice(_other_answers(options, table, account), MOST_ANSWERS), *letters]


def _other_answers(options: UploadOptions, table: Table, account: Account) -> Iterator[Button]:
    short, target = account.short_names, table.target

    def adding(label: str, option: str, *values: str) -> Button:
        listing = ", ".join(filter(None, [getattr(options, option), *values]))
        return answer(label, **{option: listing})

    if rows := sorted({each.row for each in account.outliers})[:MOST_SKIPPED]:
        label = f"Leave out those {len(rows)} rows" if rows[1:] else f"Leave out row {rows[0]}"
        yield answer(label, skip_rows=account.skipping(rows))
    if account.coded_classes:
        yield answer("They are amounts", task="regression")
    if giveaways := [short[name] for name in account.giveaways]:
        yield adding(f"Leave out {listed(giveaways)}", "skip", *giveaways)
    if table.times is not None:
        yield answer("Split at random", split="random")
    elif account.time and account.time.notation.dates:
        yield answer("Keep back the latest rows", split="latest")
    for marker in account.target_markers[:1] if not options.missing else ():
        yield adding(f"{marker} is a class", "exact", short[target.name])
    for marker in markers_kept(target)[:1]:
        yield adding(f"{marker} means missing", "missing", marker)
    if merged := [short[each.name] for each in (target, *table.inputs) if merged_by_case(each)]:
        yield adding("Capitals matter", "exact", *merged[:MOST_ANSWERS])
    for reason in (COPY, IDENTIFIER) if account.can_keep else ():
        for name in account.left_out.get(reason, [])[:2]:
            yield adding(f"Keep {short[name]}", "keep", short[name])


def _places(option: str, typed: str | None, header: list[str]) -> set[int]:
    """Finds columns by their names, whole or as a reply shortens them. A name may have commas."""
    names = column_names(header)
    spellings = (header, told_apart(names), names)
    places = {same_name(name): at for each in spellings for at, name in enumerate(each) if name}
    found, rest = set(), typed or ""
    while rest := rest.lstrip(",; "):
        ends = [comma.start() for comma in re.finditer("[,;]|$", rest)]
        if not (end := max((at for at in ends if same_name(rest[:at]) in places), default=0)):
            raise Refusal(
                f"There is no column {quoted(rest[: ends[0]])}. Put commas between the names.",
                typed_answer("Change the names", option),
            )
        found.add(places[same_name(rest[:end])])
        rest = rest[end:]
    return found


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
