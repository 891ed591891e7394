"""Counts a learner's uses of /test. The count belongs to the rows, whichever file they came in."""

from typing import NamedTuple, Self

import numpy as np

from lessons.kit.lab import Turn
from lessons.kit.reply import Message
from lessons.mlp_lab.data import stored_table
from lessons.mlp_lab.recipe import Recipe
from lessons.mlp_lab.state import RUNS_KEPT, Cutoff, MlpState, Run
from lessons.tables.cell_hashes import CellHashes, hashes_of, originals_in
from lessons.tables.related import find_copies
from lessons.tables.stored import StoredTable

SAMPLED_ROWS, SAMPLED_COLUMNS = 32, 12
DATASETS_KEPT, SAMPLES_KEPT, FEW_COLUMNS = 30, 4, 5


class Sample(Message):
    """Hashes of a few of a table's cells, by which it is known again."""

    names: bytes
    cells: bytes
    bands: bytes  # of those cells, which no change of unit alters
    commonest: int  # how many rows have the commonest target
    rows: int


class Tested(Message):
    """A network that /test scored, and its cutoff then."""

    run: str | int  # the reference to its weights, or from 0.2.0 its number
    cutoff: Cutoff | None


class Looks(Message):
    key: str  # of the data, at the first look
    samples: list[Sample] = []  # of the latest files that had these rows
    count: int = 0
    provisional: int = 0  # those among them that left a question open
    tested: list[Tested] = []

    def after(self, run: Run, *, is_settled: bool) -> Self:
        """Adds one look. It goes by the weights, so it holds if the same network is made again."""
        tested = [*self.tested, Tested(run=run.weights or run.number, cutoff=run.cutoff)]
        counts = {"count": self.count + 1, "provisional": self.provisional + int(not is_settled)}
        return self.model_copy(update=counts | {"tested": tested[-RUNS_KEPT:]})

    @property
    def is_first(self) -> bool:
        """Whether the latest look counts as the first. One provisional look is forgiven."""
        return self.count - min(self.provisional, 1) <= 1


class Memory(Message):
    looks: list[Looks]


class Rows(NamedTuple):
    """The identity of some data, to compare with what was tested before."""

    key: str
    hashes: CellHashes | None = None
    sample: Sample | None = None

    @classmethod
    def of(cls, recipe: Recipe, table: StoredTable | None) -> Self:
        if not (recipe.table and table):
            return cls(recipe.data_key)
        has_twins = table.origin and table.origin.has_twins
        varied = sorted(table.columns, key=lambda column: -len(np.unique(column.values)))
        columns = [each for each in varied if not each.missing.all()][: SAMPLED_COLUMNS - 1]
        copies = table.copies if table.origin else find_copies(table.columns, table.target)
        distinct = slice(None) if copies is None or has_twins else np.unique(copies)
        *columns, target = (e._replace(values=e.values[distinct]) for e in (*columns, table.target))
        hashes, rows = hashes_of([*columns, target]), len(target.values)
        places = np.random.default_rng(0).permutation(rows)[:SAMPLED_ROWS]
        sample = Sample(
            names=hashes.names.astype("<u2").tobytes(),
            cells=hashes.cells[places].astype("<u2").tobytes(),
            bands=hashes.banded[places].astype("<u2").tobytes(),
            commonest=np.unique(target.values, return_counts=True)[1].max(),
            rows=rows,
        )
        return cls(recipe.data_key, hashes._replace(banded=hashes.cells), sample)

    def are_those_of(self, looks: Looks) -> bool:
        return looks.key == self.key or any(map(self._have, looks.samples))

    def _have(self, old: Sample) -> bool:
        if not (self.hashes and (new := self.sample)):
            return False
        if (old.names, old.bands, old.rows) == (new.names, new.bands, new.rows):
            return True
        # Where most rows agree by chance, any table of the kind has the sample's rows.
        is_dense = 2 * len(np.unique(self.hashes.cells, axis=0)) < new.rows
        if is_dense and abs(old.commonest - new.commonest) > abs(old.rows - new.rows):
            return False
        if is_dense and abs(old.rows - new.rows) > 0.02 * new.rows:
            return False
        names = np.frombuffer(old.names, "<u2")
        cells = np.frombuffer(old.cells, "<u2").reshape(-1, len(names))
        is_other = names[-1] not in self.hashes.names and self.hashes.names[-1] not in names
        is_renamed = np.isin(cells[:, -1], self.hashes.cells[:, -1]).mean() > 0.9
        if is_other and not is_renamed and len(names) <= FEW_COLUMNS:
            return False  # they share a calendar or a plan, and no answer
        found = originals_in(CellHashes(names, cells, cells, len(cells)), self.hashes)
        return 2 * len(set(found.values())) >= min(len(cells), new.rows)


def remembered(turn: Turn[MlpState]) -> list[Looks]:
    if turn.memory:
        return Memory.model_validate_json(turn.memory).looks
    # Up to release 0.2.0, the state had the counts.
    state, found = turn.state, []
    tables = {each.data_key: each for each in state.on_each_table()}
    for key, count in state.earlier_looks(turn.uses.get("test", 0)).items():
        recipe = tables.get(key)
        sample = Rows.of(recipe, stored_table(recipe, turn.arrays)).sample if recipe else None
        found.append(Looks(key=key, samples=[sample] if sample else [], count=count))
    return found


def as_memory(looks: list[Looks]) -> str | None:
    return Memory(looks=looks[-DATASETS_KEPT:]).model_dump_json() if looks else None


def looks_here(turn: Turn[MlpState]) -> tuple[Looks, list[Looks]]:
    """Returns the count of /test on the rows in use, and the counts for other data."""
    rows = Rows.of(turn.state, stored_table(turn.state, turn.arrays) if turn.state.table else None)
    here, others = list[Looks](), list[Looks]()
    for each in remembered(turn):
        (here if rows.are_those_of(each) else others).append(each)
    samples = [*(each for looks in here for each in looks.samples), *filter(None, [rows.sample])]
    return Looks(
        key=rows.key,
        samples=list(dict.fromkeys(samples))[-SAMPLES_KEPT:],
        count=sum(each.count for each in here),
        provisional=sum(each.provisional for each in here),
        tested=[each for looks in here for each in looks.tested],
    ), others
