"""/columns: what each column of the table is used for."""

from collections.abc import Collection
from typing import Annotated

from lessons.kit.commands.declaration import Options, option
from lessons.kit.commands.values import OwnText
from lessons.kit.cost import Cost
from lessons.kit.lab import Outcome, Turn, command
from lessons.kit.reply import Button, Refusal
from lessons.kit.text import quoted
from lessons.mlp_lab.cost import DRAWING_SECONDS, SCREENING_SECONDS
from lessons.mlp_lab.data import column_choice, stored_table, use_of
from lessons.mlp_lab.recipe import CLASS
from lessons.mlp_lab.state import Decided, MlpState
from lessons.mlp_lab.verdict import answers_in
from lessons.mlp_lab.views.columns import SEND_AGAIN, columns_outcome
from lessons.tables.doubts import NO_GROUP
from lessons.tables.rows import NoSuchColumn, columns_named, group_named
from lessons.tables.stored import Answers, StoredTable, Use

DATES_OPTION = "How to read 01/02/2024, where the file leaves it open"
ENCODING_OPTION = "The file's alphabet, if its letters come out wrong"
SKIP_OPTION = "Columns to leave out, with commas between"
CATEGORIES_OPTION = "Columns whose values are categories, such as postcodes"
KNOWN_OPTION = "Columns that give the target away, but that you do know beforehand"
GROUP_OPTION = f"The column that names a person or thing, whose rows stay together, or {NO_GROUP}"


class ColumnsOptions(Options):
    skip: Annotated[str | None, OwnText(1000)] = option(SKIP_OPTION, None)
    keep: Annotated[str | None, OwnText(1000)] = option("Columns to bring back", None)
    categories: Annotated[str | None, OwnText(1000)] = option(CATEGORIES_OPTION, None)
    numbers: Annotated[str | None, OwnText(1000)] = option(
        "Columns of numbers that shouldn't be categories after all", None
    )
    group: Annotated[str | None, OwnText(300)] = option(GROUP_OPTION, None)
    known: Annotated[str | None, OwnText(1000)] = option(KNOWN_OPTION, None)


def _table_in(turn: Turn[MlpState]) -> StoredTable:
    if (stored := stored_table(turn.state, turn.arrays)) is None:
        raise Refusal(
            "These examples are no table, so they have no columns to choose.",
            Button.typing("/dataset penguins"),
            Button.asking("Use my own table", "/upload", "file"),
        )
    return stored


@command(
    "columns",
    "See how each column of the table is used, and change that",
    estimate=lambda state, options: Cost(DRAWING_SECONDS + SCREENING_SECONDS),
)
def columns(turn: Turn[MlpState], options: ColumnsOptions) -> Outcome:
    state, stored = turn.state, _table_in(turn)
    if not options.given():
        return columns_outcome(turn, state, stored)
    try:
        use, answers = _apply_options(
            stored, use_of(state, stored), answers_in(state, stored), options
        )
    except NoSuchColumn as error:
        raise _no_such_column(state, stored, error.name) from None
    choice = column_choice(state, stored, use)
    after = state.changed(column_use=choice).deciding(Decided(use=choice, answers=answers))
    return columns_outcome(turn, after, stored)


def _apply_options(
    stored: StoredTable, use: Use, answers: Answers, options: ColumnsOptions
) -> tuple[Use, Answers]:
    names = [column.name for column in stored.columns]
    skip, keep, categories, numbers, known = (
        columns_named(getattr(options, each), names)
        for each in ("skip", "keep", "categories", "numbers", "known")
    )
    if both := (skip & keep) | (categories & numbers):
        raise Refusal(f"That says two opposite things of {quoted(names[min(both)])}.")
    if worded := [place for place in numbers if stored.columns[place].categories]:
        raise Refusal(
            f"{quoted(names[worded[0]])} holds text, so it can't be read as numbers. "
            "If a word in it stands for a gap, send the file again with that word as `missing`."
        )
    back = keep | ((categories | numbers) - skip)
    _check_usable(stored, back)
    group, inputs, not_groups = use.group, set(use.inputs), {*answers.not_groups, *categories}
    if group in categories:
        group = None
    if options.group:
        group = group_named(options.group, names)
        if group is None and use.group is None and stored.origin and stored.origin.has_twins:
            raise Refusal("To part near twins, send the file again with `group:none`.")
        if group in (None, use.group):  # which says that no other column is one
            not_groups = set(range(len(names)))
        not_groups -= {group}
    if group != use.group:
        if use.group is not None and _can_be_input(stored, use.group):
            inputs.add(use.group)
        inputs -= {group}
    skip = {*answers.skipped, *skip} - back
    inputs = (inputs | back) - skip
    known = {*answers.known, *known} - skip
    codes = {place for place in categories if not stored.columns[place].categories}
    return (
        Use(tuple(sorted(inputs)), tuple(sorted({*use.categories, *codes} - numbers)), group),
        Answers(*(tuple(sorted(each)) for each in (known, not_groups, skip))),
    )


def _can_be_input(stored: StoredTable, place: int) -> bool:
    """Tells whether the column has cells, and wasn't left out for a reason of its own."""
    column = stored.columns[place]
    return not (column.missing.all() or (stored.origin and column.name in stored.origin.reasons))


def _check_usable(stored: StoredTable, places: Collection[int]) -> None:
    for column in (stored.columns[place] for place in sorted(places)):
        if column.missing.all():
            why = stored.origin.reasons.get(column.name) if stored.origin else None
            name = quoted(column.name)
            if why is None:
                raise Refusal(f"Your teacher left {name} out, so its cells were never stored.")
            raise Refusal(f"I kept no cells of {name}, so I can't bring it back. Left out: {why}.")


def _no_such_column(state: MlpState, stored: StoredTable, name: str) -> Refusal:
    text, listing = f"This table has no column {quoted(name)}.", Button.typing("/columns")
    if columns_named(name, [stored.target.name], strict=False):
        return Refusal(f"{quoted(name)} is the target, and no input.", listing)
    if state.dataset == CLASS:
        return Refusal(f"{text} What a teacher leaves out is never stored.", listing)
    if state.table and stored.origin is None:
        text += " It is from before I kept what was left out, so send its file again for that."
        return Refusal(text, SEND_AGAIN, listing)
    return Refusal(f"{text} Put commas between the names.", listing)


@command("how-it-was-read", "See what was done with your file", buttons_only=True)
def how_it_was_read(turn: Turn[MlpState], options: Options) -> Outcome:
    stored = _table_in(turn)
    if not (stored.origin and stored.origin.notes):
        raise Refusal("That was about a file of yours, and you are now on another table.")
    return Outcome(text="\n".join(stored.origin.notes), buttons=[Button.typing("/columns")])
