"""A class's table: parts a teacher's file, and predicts the rows that were held back from it."""

import hashlib
import json
from collections import Counter
from collections.abc import Collection, Sequence
from contextlib import suppress

import numpy as np

from engine.arrays import Array
from engine.data.datasets import Dataset
from lessons.kit.array_store import ArrayStore
from lessons.kit.cell_hashes import CellHashes, bands, originals_in, short_hashes
from lessons.kit.challenge import ChallengeRun
from lessons.kit.class_table import FEWEST_HELD, MOST_HELD, ClassTables, Earlier, Parted, Predicted
from lessons.kit.cost import expect
from lessons.kit.lab import Outcome
from lessons.kit.reply import Refusal
from lessons.kit.text import counted, quoted
from lessons.kit.uploads import TextTable, fold
from lessons.mlp_lab.challenge import for_homework
from lessons.mlp_lab.commands.data import (
    UploadOptions,
    find_source,
    read_upload,
    rows_named,
    second_thoughts,
)
from lessons.mlp_lab.cost import holding_cost
from lessons.mlp_lab.data import load_data
from lessons.mlp_lab.model import Model
from lessons.mlp_lab.recipe import CLASS, Recipe, UploadedTable
from lessons.mlp_lab.state import MlpState, Run
from lessons.mlp_lab.tabular.columns import TextColumn
from lessons.mlp_lab.tabular.new_rows import encode_rows
from lessons.mlp_lab.tabular.rows import cells_by_name, example_columns
from lessons.mlp_lab.tabular.table import (
    Table,
    get_table,
    network_inputs,
    put_table,
    table_dataset,
)
from lessons.mlp_lab.trials import linear_model
from lessons.mlp_lab.views.data import describe_table, table_results


class NetworkTables(ClassTables[MlpState]):
    options = UploadOptions
    line = f"/dataset {CLASS}"

    def read(
        self,
        options: UploadOptions,
        share: float,
        known: Collection[int],
        earlier: Sequence[Earlier],
    ) -> tuple[Parted, Outcome]:
        whole, arrays = find_source(options), ArrayStore()
        marks = row_marks(whole)
        taken = {row for row, mark in marks.items() if mark in known}
        notes = example_columns(whole)[1] if share else []  # a total would include hidden rows
        chosen = _rows_to_hold(options, whole, share, taken, notes, earlier) if share else []
        source, table, account = read_upload(options, without={*chosen, *notes})
        account.notes = sorted({*account.notes, *notes})
        held, held_rows, lines = b"", 0, [describe_table(source, table, account)]
        if chosen:
            hidden, odd = _encoded(whole, chosen, table)
            lines += odd
            if (held_rows := len(hidden.target.values)) < FEWEST_HELD:
                raise _too_few(held_rows)
            reference = put_table(hidden, arrays)
            held = arrays.blobs[reference]
        if held_rows < len(chosen):
            lines.append(
                f"Left out {counted(len(chosen) - held_rows, 'held-back row')}: the target is "
                "missing, unreadable, or a class that no other row has."
            )
        table_dataset(table, np.random.default_rng(0))  # it refuses what can't be trained on
        stored = UploadedTable.of(table, arrays)
        hashes = hashes_of(table, held)
        parted = Parted(
            label=json.dumps(stored),
            data=arrays.blobs[stored.cells],
            classes=len(table.target.categories),
            held=held,
            held_rows=held_rows,
            shown_marks=[marks[row] for row in source.row_numbers],
            held_marks=[marks[row] for row in chosen],
            cell_hashes=hashes.to_bytes(),
            exposes=[each.number for each in earlier if _copies(each, hashes)[1]],
        )
        return parted, Outcome(
            text="\n".join(lines),
            results=table_results(table, account),
            buttons=list(second_thoughts(options, table, account)),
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
        truth, x = _held_rows(held, data)
        predicted = _predicted(truth, Model.saved(run, data, arrays).predict(x), data)
        if not (cutoff := run.cutoff):
            return predicted
        return predicted._replace(decisions=cutoff.choose(predicted.answers) == np.arange(2))

    def baselines(self, label: str, arrays: ArrayStore, held: bytes) -> tuple[Predicted, Predicted]:
        expect(holding_cost(recipe := _recipe(label)))
        data = load_data(recipe, arrays)
        truth, x = _held_rows(held, data)
        linear = linear_model(recipe, data).predict(x)
        blind = np.tile(data.train.y.mean(axis=0), (len(x), 1))
        return _predicted(truth, blind, data), _predicted(truth, linear, data)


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


def _rows_to_hold(
    options: UploadOptions,
    source: TextTable,
    share: float,
    taken: set[int],
    notes: list[int],
    earlier: Sequence[Earlier],
) -> list[int]:
    """Picks row numbers by their places alone, in random order. Of a series, it picks the latest.

    So the same file always loses the same rows, whatever they hold.
    """
    shuffled: list[int] = np.random.default_rng(0).permutation(source.row_numbers).tolist()
    unused = {*notes, *rows_named(options.skip_rows, source)}
    order = shuffled
    with suppress(Refusal):  # it is raised again, unless only hidden rows cause it
        _, table, account = read_upload(options)
        left_out = {*account.notes, *account.without_target, *account.skipped_rows}
        used = [row for row in source.row_numbers if row not in left_out]
        if table.times is not None:
            order = [used[place] for place in table.times.argsort(kind="stable")[::-1]]
        hashes = hashes_of(table)
        seen = (place for each in earlier if each.is_known for place in _copies(each, hashes)[0])
        taken = taken | {used[place] for place in seen}
    wanted = min(round(share * len(order)), MOST_HELD)
    chosen = set([row for row in order if row not in taken][:wanted]) - unused
    if len(chosen) < FEWEST_HELD and taken:
        raise Refusal(
            f"Learners have seen, or can get, {len(taken):,} of these rows, so too few are left to "
            f"hold back. A competition needs {FEWEST_HELD} rows that none of them has seen. "
            "Nothing changed."
        )
    if len(chosen) < FEWEST_HELD:
        raise _too_few(len(chosen))
    return [row for row in shuffled if row in chosen]


def hashes_of(table: Table, held: bytes = b"") -> CellHashes:
    """Hashes the cells as they were read, so 5.10 in one file is 5,1 in another."""
    parts = [table, _stored(held)] if held else [table]
    names, cells, banded = [], [], []
    for same in zip(*((*part.inputs, part.target) for part in parts), strict=True):
        column = same[0]._replace(values=np.concatenate([each.values for each in same]))
        values, codes = np.unique(column.values, return_inverse=True)
        words = dict(enumerate(column.categories))
        names.append(fold(column.name))
        cells.append(short_hashes(fold(words.get(v) or f"{v:.12g}") for v in values)[codes])
        banded.append(cells[-1] if words else bands(column.values))
    shown = len(table.target.values)
    return CellHashes(short_hashes(names), np.stack(cells, 1), np.stack(banded, 1), shown)


def _stored(data: bytes) -> Table:
    return get_table("table", ArrayStore({"table": data}))


def _copies(earlier: Earlier, new: CellHashes) -> tuple[list[int], list[int]]:
    """Gives the places in `new` of an earlier table's shown rows, and of its held-back ones."""
    if earlier.cell_hashes:
        old = CellHashes.from_bytes(earlier.cell_hashes)
    else:
        old = hashes_of(_stored(earlier.data), earlier.held)
    found = [(at, row) for at, row in originals_in(old, new).items() if at < new.shown]
    shown = [at for at, row in found if row < old.shown]
    return shown, [at for at, row in found if row >= old.shown]


def _too_few(rows: int) -> Refusal:
    return Refusal(
        f"That holds back only {counted(rows, 'usable row')}, which is too small for a "
        f"competition. It takes at least {FEWEST_HELD}, and hundreds to rank on. Nothing changed."
    )


def _encoded(source: TextTable, numbers: list[int], table: Table) -> tuple[Table, list[str]]:
    """Reads those rows by the table's own rules, and warns of cells that could sway a ranking.

    Any row whose target the table doesn't know is left out.
    """
    rows = dict(zip(source.row_numbers, source.rows, strict=True))
    cells = cells_by_name(source.header, (rows[number] for number in numbers))
    with_target = Table((*table.inputs, table.target), table.target)
    data = table_dataset(with_target, np.random.default_rng(0))
    encoded = encode_rows(with_target, data, cells)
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
    return Table(tuple(inputs), target).only(~target.missing), odd


def _recipe(label: str) -> Recipe:
    return Recipe(dataset=CLASS, table=UploadedTable(*json.loads(label)))


def _held_rows(held: bytes, data: Dataset) -> tuple[Array, Array]:
    """Returns their targets, and their inputs as scaled by this dataset's training rows."""
    table = _stored(held)
    return table.target.values, network_inputs(table.inputs, data.input_scales, data.train.x.dtype)


def _predicted(truth: Array, outputs: Array, data: Dataset) -> Predicted:
    if data.task == "regression":
        return Predicted(truth, data.in_target_units(outputs)[:, 0])
    chances = outputs.astype(float)
    if data.task == "two-class":
        chances = np.hstack([1 - chances, chances])
    return Predicted(truth.astype(int), chances)
