"""/dataset and /upload: the examples to learn from."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Annotated

from lessons.kit.commands.answers import answer, answer_menus, typed_answer
from lessons.kit.commands.declaration import Options, option
from lessons.kit.commands.shared import shared_command
from lessons.kit.commands.values import Choice, File, Text, Upload
from lessons.kit.lab import SEED, Outcome, Turn, command
from lessons.kit.reply import Button, Refusal
from lessons.kit.text import listed, quoted
from lessons.kit.uploads import MOST_MEGABYTES, TextTable, find_table, read_grids
from lessons.kit.uploads.body import same_name
from lessons.mlp_lab.data import suited
from lessons.mlp_lab.recipe import DATASET, NOISE, POINTS, UPLOAD, UploadedTable, for_dataset
from lessons.mlp_lab.state import MlpState
from lessons.mlp_lab.tabular.reading import COPY, IDENTIFIER, Account, Wishes, read_table
from lessons.mlp_lab.tabular.rows import column_names
from lessons.mlp_lab.tabular.table import Table, put_table
from lessons.mlp_lab.views.data import dataset_outcome, upload_outcome

# The estimate is made before the file is fetched. Most take a small part of this.
UPLOAD_SECONDS = 2


class DatasetOptions(Options):
    name: Annotated[str, DATASET] = option("Which examples")
    points: Annotated[int | None, POINTS] = option("How many training points or rows", None)
    noise: Annotated[float | None, NOISE] = option("How far points stray, from 0 to 1", None)
    sample: Annotated[int, SEED] = option("Another draw or split. 0 is the lesson's own", 0)


@shared_command("dataset")
def set_dataset(turn: Turn[MlpState], options: DatasetOptions) -> Outcome:
    before = turn.state
    table = before.upload if options.name == UPLOAD else None
    state = before.changed(dataset=options.name, sample=options.sample, rows=0, table=table)
    amounts = options.model_dump(include={"points", "noise"}, exclude_none=True)
    state = suited(turn, state.changed(**for_dataset(state, amounts)))
    return dataset_outcome(turn, state)


class UploadOptions(Options):
    file: Annotated[Upload, File(MOST_MEGABYTES, may_be_kept=True)] = option(
        "A table: .csv, .tsv, .txt or .xlsx"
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


def read_upload(options: UploadOptions) -> tuple[TextTable, Table, Account]:
    """Reads a file as `/upload` does. A question is a Refusal, with its answers as controls.

    `describe_table` and `table_results` report on it, and `second_thoughts` goes under that.
    """
    source = find_table(read_grids(options.file), options.target, options.sheet)
    skip = _places("skip", options.skip, source.header)
    keep = _places("keep", options.keep, source.header)
    try:
        table, account = read_table(source, Wishes(options.task, options.decimal, skip, keep))
    except Refusal as refusal:
        if refusal.buttons:
            raise
        others = [name for at, name in enumerate(source.header) if at != source.column]
        menus = answer_menus("Predict another column", "target", list(dict.fromkeys(others)))
        raise Refusal(refusal.text, menus=menus) from None
    return source, table, account


@command("upload", "Learn from a table of your own", estimate=lambda state, options: UPLOAD_SECONDS)
def upload(turn: Turn[MlpState], options: UploadOptions) -> Outcome:
    source, table, account = read_upload(options)
    inputs, rows = sum(column.width for column in table.inputs), len(table.target.values)
    uploaded = UploadedTable(put_table(table, turn.arrays), rows, inputs, table.target.width)

    before = turn.state
    # Each table that a state names travels with every command, so it may name only one.
    runs = tuple(run for run in before.runs if run.recipe.table in (None, uploaded))
    state = before.changed(
        dataset=UPLOAD, table=uploaded, upload=uploaded, sample=0, rows=0, runs=runs
    )
    outcome = upload_outcome(turn, suited(turn, state), source, table, account)
    return replace(outcome, buttons=[*outcome.buttons, *second_thoughts(options, account)])


def second_thoughts(options: UploadOptions, account: Account) -> Iterator[Button]:
    """Offers the other answer, wherever the report says that it had to guess."""
    if account.coded_classes:
        yield answer("They are amounts", task="regression")
    if account.giveaways:
        skip = ", ".join(filter(None, [options.skip, *account.giveaways]))
        yield answer(f"Leave out {listed(account.giveaways)}", skip=skip)
    for reason in (COPY, IDENTIFIER) if account.can_keep else ():
        for name in account.left_out.get(reason, [])[:2]:
            yield answer(f"Keep {name}", keep=", ".join(filter(None, [options.keep, name])))


def _places(option: str, typed: str | None, header: list[str]) -> set[int]:
    places = {same_name(name): place for place, name in enumerate(column_names(header))}
    if typed is None:
        return set()
    names = [typed] if same_name(typed) in places else re.split("[,;]", typed)
    for name in filter(str.strip, names):
        if same_name(name) not in places:
            raise Refusal(
                f"There is no column {quoted(name)}. Put commas between the names.",
                typed_answer("Change the names", option),
            )
    return {places[same_name(name)] for name in names if name.strip()}
