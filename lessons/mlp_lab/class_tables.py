"""A class's table: parts a teacher's file, and predicts the rows that were held back from it."""

import hashlib
import json
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from contextlib import suppress

import numpy as np

from engine.arrays import Array
from engine.data.datasets import Dataset, Scale
from lessons.kit.array_store import ArrayStore
from lessons.kit.challenge import ChallengeRun
from lessons.kit.class_table import (
    FEWEST_HELD,
    MOST_HELD,
    ClassTables,
    Earlier,
    GivenTable,
    Predicted,
)
from lessons.kit.competition import board_rows
from lessons.kit.cost import expect
from lessons.kit.reply import Refusal, Reply
from lessons.kit.script.perform import as_results
from lessons.kit.text import counted, quoted
from lessons.mlp_lab.challenge import for_homework
from lessons.mlp_lab.commands.data import (
    UploadOptions,
    answers_to,
    find_source,
    read_upload,
    rows_named,
    second_thoughts,
)
from lessons.mlp_lab.cost import holding_cost
from lessons.mlp_lab.data import load_data, table_of
from lessons.mlp_lab.model import Model
from lessons.mlp_lab.recipe import CLASS, Recipe, UploadedTable
from lessons.mlp_lab.state import MlpState, Run
from lessons.mlp_lab.trials import linear_model
from lessons.mlp_lab.views.columns import asking, table_results
from lessons.mlp_lab.views.data import details_of, summary_of
from lessons.tables.cell_hashes import NEARLY_ALL, CellHashes, hashes_of, originals_in
from lessons.tables.columns import TextColumn
from lessons.tables.doubts import doubts_about
from lessons.tables.files import TextTable, fold
from lessons.tables.files.delimited import code_page_menus
from lessons.tables.new_rows import Encoding, encode_rows
from lessons.tables.related import find_copies
from lessons.tables.rows import cells_by_name, example_columns
from lessons.tables.series import without_calendar
from lessons.tables.stored import StoredTable, get_table, put_table
from lessons.tables.table import Column, Table, coded_like, network_inputs, table_dataset


class NetworkTables(ClassTables[MlpState]):
    options = UploadOptions
    line = f"/dataset {CLASS}"

    def read(
        self,
        options: UploadOptions,
        share: float,
        known: Collection[int],
        earlier: Sequence[Earlier],
    ) -> tuple[GivenTable, Reply]:
        whole, arrays = find_source(options), ArrayStore()
        marks = row_marks(whole)
        is_known = sum(mark in known for mark in marks.values()) >= NEARLY_ALL * len(marks)
        if _agree_by_chance(whole):
            # Another file may have equal rows too, so only this very file's are taken for these.
            salt = sum(marks.values()) % 2**48
            marks = {row: mark ^ salt for row, mark in marks.items()}
        taken = {row for row, mark in marks.items() if is_known or mark in known}
        notes = example_columns(whole)[1] if share else []  # a total would include hidden rows
        chosen, group = dict[int, int](), None
        if share:
            chosen, group = _rows_to_hold(options, whole, share, taken, notes, earlier)
        if group:  # the rest of the rows must be grouped as all were
            options = options.model_copy(update={"group": group})
        source, read, account = read_upload(options, without={*chosen, *notes})
        account.notes = sorted({*account.notes, *notes})
        table, stored = read.table(), read.in_use_only()
        assert read.origin
        doubts = doubts_about(read, read.use, read.origin.answers)
        lines = [*asking(doubts.questions), *summary_of(source, read, account)]
        lines += details_of(source, read, account)
        hidden = None
        if chosen:
            hidden, odd = _encoded(whole, chosen, stored, options.dates)
            lines += odd
        held_rows = len(hidden.target.values) if hidden else 0
        if chosen and held_rows < FEWEST_HELD:
            raise _too_few(held_rows)
        if len(chosen) < 0.9 * share * len(whole.rows):
            lines.append(
                f"I held back fewer rows than you asked for. The most is {MOST_HELD:,}, related "
                "rows go together, and rows that learners can get in another table can't be hidden."
            )
        if held_rows < len(chosen):
            lines.append(
                f"Left out {counted(len(chosen) - held_rows, 'held-back row')}: the target is "
                "missing, unreadable, or a class that no other row has."
            )
        if hidden and hidden.groups is not None:
            groups = counted(len(np.unique(hidden.groups)), "group")
            lines.append(f"Related rows are held back together, in {groups}.")
        held = arrays.blobs[put_table(StoredTable.of(hidden), arrays)] if hidden else b""
        table_dataset(table, np.random.default_rng(0))  # it refuses what can't be trained on
        label = UploadedTable.of(stored, arrays)
        hashes = _hashes(stored, held)
        given_table = GivenTable(
            label=json.dumps(label),
            data=arrays.blobs[label.cells],
            classes=len(table.target.categories),
            held=held,
            held_rows=held_rows,
            board_rows=board_rows(held_rows, hidden.groups if hidden else None),
            shown_marks=[marks[row] for row in source.row_numbers],
            held_marks=[marks[row] for row in chosen],
            cell_hashes=hashes.to_bytes(),
            exposes=[each.number for each in earlier if _copies(each, hashes)[1]],
        )
        answers = [each for asked in doubts.questions[:1] for each in answers_to(asked, options)]
        return given_table, Reply(
            text="\n".join(lines),
            results=as_results(table_results(read, read.use, doubts)),
            buttons=(*answers, *second_thoughts(options, table, account)),
            menus=code_page_menus(source.grid),
        )

    def data_key(self, label: str) -> str:
        return _recipe(label).data_key

    def locks_in_the_way(self, fresh: MlpState, locked: Collection[str]) -> list[str]:
        needed = {"dataset": CLASS, "sample": 0, "rows": 0}
        return [name for name in needed if name in locked and getattr(fresh, name) != needed[name]]

    def last_run(self, state: MlpState, label: str) -> ChallengeRun | None:
        if (run := state.last_run) is None:
            return None
        counts = all(stage.recipe.data_key == self.data_key(label) for stage in run.stages)
        entry = for_homework(run, counts=counts, is_current=run is state.current_run)
        # Another cutoff gives other answers, so it is another entry.
        return entry._replace(key=f"{entry.key} {run.cutoff}") if run.cutoff else entry

    def predict(self, saved: str, arrays: ArrayStore, held: bytes) -> Predicted:
        run = Run.model_validate_json(saved)
        expect(holding_cost(run.recipe))
        data = load_data(run.recipe, arrays)
        hidden, x = _held_rows(held, run.recipe, arrays)
        predicted = _predicted(hidden, Model.saved(run, data, arrays).predict(x), data)
        if not (cutoff := run.cutoff):
            return predicted
        return predicted._replace(decisions=cutoff.choose(predicted.answers) == np.arange(2))

    def baselines(self, label: str, arrays: ArrayStore, held: bytes) -> tuple[Predicted, Predicted]:
        expect(holding_cost(recipe := _recipe(label)))
        data = load_data(recipe, arrays)
        hidden, x = _held_rows(held, recipe, arrays)
        linear = linear_model(recipe, data).predict(x)
        blind = np.tile(data.train.y.mean(axis=0), (len(x), 1))
        return _predicted(hidden, blind, data), _predicted(hidden, linear, data)


def row_marks(source: TextTable) -> dict[int, int]:
    """Hashes each row, whatever the order of rows and columns. Equal rows are counted apart."""
    repeats: Counter[str] = Counter()
    marks = {}
    for number, row in zip(source.row_numbers, source.rows, strict=True):
        cells = json.dumps(sorted(filter(None, map(fold, row))))
        repeats[cells] += 1
        digest = hashlib.sha256(f"{repeats[cells]}{cells}".encode()).digest()
        marks[number] = int.from_bytes(digest[:6])
    return marks


def _agree_by_chance(source: TextTable) -> bool:
    """Tells whether some rows have the same cells, in any order, and yet are no copies."""
    if len({tuple(sorted(row)) for row in source.rows}) == len(source.rows):
        return False
    cells = cells_by_name(source.header, source.rows)
    columns = [Column(name, np.array(list(map(hash, each)))) for name, each in cells.items()]
    return find_copies(columns[:-1], columns[-1]) is None


def _rows_to_hold(
    options: UploadOptions,
    source: TextTable,
    share: float,
    taken: set[int],
    notes: list[int],
    earlier: Sequence[Earlier],
) -> tuple[dict[int, int], str | None]:
    """Picks row numbers in random order, or of a series the latest. Related rows go together.

    So the same file always loses the same rows. Each has the number of its group, and the column
    that made the groups comes too.
    """
    shuffled: list[int] = np.random.default_rng(0).permutation(source.row_numbers).tolist()
    unused = {*notes, *rows_named(options.skip_rows, source)}
    order, group_of, group, read = shuffled, {row: row for row in shuffled}, None, None
    with suppress(Refusal):  # it is raised again, unless only hidden rows cause it
        _, stored, account = read_upload(options)
        read = stored.table()
    if read:
        left_out = {*account.notes, *account.without_target, *account.skipped_rows}
        used = [row for row in source.row_numbers if row not in left_out]
        if read.times is not None:
            order = [used[place] for place in read.times.argsort(kind="stable")]
        else:
            _ask_about_rows(stored, options)
        if read.groups is not None:
            group_of |= {row: used[at] for row, at in zip(used, read.groups, strict=True)}
        hashes, group = _hashes(stored), read.group
        seen = {used[at] for each in earlier if each.is_known for at in _copies(each, hashes)[0]}
        if len(seen) > len(taken):  # or they are the same rows, but for which of two equal ones
            taken = taken | seen
    members = defaultdict(list)
    for row in order:
        members[group_of[row]].append(row)
    wanted, chosen = min(round(share * len(order)), MOST_HELD), set[int]()
    is_series = read and read.times is not None
    for rows in reversed(members.values()) if is_series else members.values():
        if taken.isdisjoint(rows) and len(chosen) + len(rows) <= wanted:
            chosen.update(rows)
    if len(chosen := chosen - unused) < FEWEST_HELD and taken:
        raise Refusal(
            f"Learners have seen, or can get, {len(taken):,} of these rows, so too few are left to "
            f"hold back. A competition needs {FEWEST_HELD} rows that none of them has seen. "
            "Nothing changed."
        )
    if len(chosen) < FEWEST_HELD:
        raise _too_few(len(chosen))
    in_turn = dict.fromkeys(group_of[row] for row in shuffled if row in chosen)
    return {row: each for each in in_turn for row in members[each] if row in chosen}, group


def _ask_about_rows(stored: StoredTable, options: UploadOptions) -> None:
    """Rows can't be hidden again once they are seen, so this question can't wait."""
    assert stored.origin
    for question in doubts_about(stored, stored.use, stored.origin.answers).questions:
        if question.is_about_rows:
            text = f"{question.text} I need that before I hold rows back, so nothing changed."
            raise Refusal(text, *answers_to(question, options))


def _as_read(stored: StoredTable) -> Table:
    """Gives the columns that are in use, with their codes still as numbers."""
    return Table(tuple(stored.columns[place] for place in stored.use.inputs), stored.target)


def _hashes(stored: StoredTable, held: bytes = b"") -> CellHashes:
    parts = [_as_read(each) for each in (stored, *([_stored(held)] if held else []))]
    columns = [
        same[0]._replace(values=np.concatenate([each.values for each in same]))
        for same in zip(*((*part.inputs, part.target) for part in parts), strict=True)
    ]
    # Two shops' daily tables have the same calendar, and are no copies for that.
    columns = [*without_calendar(columns[:-1]), columns[-1]]
    return hashes_of(columns)._replace(shown=len(stored.target.values))


def _stored(data: bytes) -> StoredTable:
    return get_table("table", ArrayStore({"table": data}))


def _copies(earlier: Earlier, new: CellHashes) -> tuple[list[int], list[int]]:
    """Gives the places in `new` of an earlier table's shown rows, and of its held-back ones."""
    if earlier.cell_hashes:
        old = CellHashes.from_bytes(earlier.cell_hashes)
    else:
        old = _hashes(_stored(earlier.data), earlier.held)
    found = [(at, row) for at, row in originals_in(old, new).items() if at < new.shown]
    shown = [at for at, row in found if row < old.shown]
    return shown, [at for at, row in found if row >= old.shown]


def _too_few(rows: int) -> Refusal:
    return Refusal(
        f"That holds back only {counted(rows, 'usable row')}, which is too small for a "
        f"competition. It takes at least {FEWEST_HELD}, and hundreds to rank on. Nothing changed."
    )


def _encoded(
    source: TextTable, chosen: dict[int, int], stored: StoredTable, dates: str | None
) -> tuple[Table, list[str]]:
    """Reads those rows by the table's own rules, and warns of cells that could sway a ranking.

    Any row whose target the table doesn't know is left out.
    """
    rows, numbers = dict(zip(source.row_numbers, source.rows, strict=True)), list(chosen)
    cells = cells_by_name(source.header, (rows[number] for number in numbers))
    columns = (*_as_read(stored).inputs, stored.target)
    unscaled = [Scale()] * sum(column.width for column in columns)
    encoded = encode_rows(Encoding(columns, unscaled, np.dtype(float)), cells, dates)
    *inputs, target = encoded.columns
    odd = [
        f"⚠️ Held-back row {numbers[each.rows[0]]} has {quoted(each.cell, 20)} in "
        f"{quoted(each.column, 40)}, far beyond the other rows. If it is a mistake, leave it out "
        "with the option `skip_rows`."
        for each in encoded.remarks
        if each.kind == "far" and each.column == target.name
    ]
    # A class that is a number may be written 1.0 or 1,0.
    text = TextColumn(target.name, cells[target.name], numbers)
    places = {name: place for place, name in enumerate(target.categories)}
    for mark in ("point", "comma"):
        coded = [places.get(f"{value:.15g}", np.nan) for value in text.numbers(mark)[text.codes]]
        target = target._replace(values=np.where(target.missing, coded, target.values))
    groups = np.array(list(chosen.values())) if len({*chosen.values()}) < len(chosen) else None
    return Table(tuple(inputs), target, groups=groups).only(~target.missing), odd


def _recipe(label: str) -> Recipe:
    return Recipe(dataset=CLASS, table=UploadedTable(*json.loads(label)))


def _held_rows(held: bytes, recipe: Recipe, arrays: ArrayStore) -> tuple[StoredTable, Array]:
    """Returns them, and their inputs as that recipe chooses and scales them."""
    hidden, table, data = _stored(held), table_of(recipe, arrays), load_data(recipe, arrays)
    assert table
    named = {column.name: column for column in hidden.columns}
    inputs = [coded_like(column, named[column.name]) for column in table.inputs]
    return hidden, network_inputs(inputs, data.input_scales, data.train.x.dtype)


def _predicted(hidden: StoredTable, outputs: Array, data: Dataset) -> Predicted:
    truth = hidden.target.values
    if data.task == "regression":
        return Predicted(truth, data.in_target_units(outputs)[:, 0], groups=hidden.copies)
    chances = outputs.astype(float)
    if data.task == "two-class":
        chances = np.hstack([1 - chances, chances])
    return Predicted(truth.astype(int), chances, groups=hidden.copies)
