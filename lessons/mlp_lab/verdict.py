"""Decides whether a test score is one to report."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from lessons.kit.lab import Turn
from lessons.mlp_lab.data import stored_table, use_of
from lessons.mlp_lab.last_looks import Looks
from lessons.mlp_lab.state import MlpState
from lessons.tables.doubts import Doubts, doubts_about
from lessons.tables.giveaways import find_giveaways
from lessons.tables.related import find_copies
from lessons.tables.stored import Answers, StoredTable
from lessons.tables.table import Table

SHUFFLED_SERIES = (
    "These rows follow one another, and were split at random as asked. So the score is for filling "
    "gaps between known rows, and may be far too good for later ones."
)
GROUPED_SERIES = (
    "These rows have an order in time, and were split by group. So the score is for new groups in "
    "the same period, and may be too good for later times."
)
MOST_SPLIT_COPIES = 0.02  # of the rows. Fewer can't move a score by more than luck does


class Standing(NamedTuple):
    """The known reasons to doubt scores on the table in use."""

    doubts: Doubts = Doubts([], [], [], [], [])
    splits_copies: bool = False  # as a table from 0.2.0 may, or one with columns left out since
    shuffles_series: bool = False
    groups_series: bool = False  # a series that is split by group, and so not by time

    @property
    def is_settled(self) -> bool:
        return not (self.doubts.questions or self.splits_copies)

    def caveats(self, write: Callable[[str], str]) -> Iterator[str]:
        """Says what the learner's own choice of split means. `write` writes a column's name."""
        if self.shuffles_series:
            yield SHUFFLED_SERIES
        if self.groups_series:
            yield GROUPED_SERIES
        for name in self.doubts.not_groups[:1]:
            yield (
                f"Rows with the same {write(name)} are alike, and the answer was that they may be "
                "split. So the score doesn't hold for new values of that."
            )

    def is_final(self, looks: Looks) -> bool:
        return self.is_settled and looks.is_first


def standing_of(turn: Turn[MlpState]) -> Standing:
    state = turn.state
    if state.table is None or (stored := stored_table(state, turn.arrays)) is None:
        return Standing()
    use = use_of(state, stored)
    doubts = doubts_about(stored, use, answers_in(state, stored))
    is_checked = stored.origin is not None and {*stored.use.inputs} <= {*use.inputs}
    table, shuffles = stored.table(use), bool(stored.origin and stored.origin.shuffles_series)
    is_out_of_order = table.times is None and (shuffles or stored.times is not None)
    return Standing(
        doubts,
        splits_copies=not is_checked and _splits_copies(table),
        shuffles_series=is_out_of_order and use.group is None,
        groups_series=is_out_of_order and use.group is not None,
    )


def left_out_giveaways(turn: Turn[MlpState]) -> list[tuple[str, ...]]:
    """Finds the file's giveaways that are no longer inputs."""
    if not turn.state.column_use or (stored := stored_table(turn.state, turn.arrays)) is None:
        return []
    in_use = {stored.columns[place].name for place in use_of(turn.state, stored).inputs}
    return [each for each in find_giveaways(stored.table()) if not in_use.issuperset(each)]


def _splits_copies(table: Table) -> bool:
    if table.times is not None or (copies := find_copies(table.inputs, table.target)) is None:
        return False
    groups = np.arange(len(copies)) if table.groups is None else table.groups
    return bool(np.mean(groups[copies] != groups) > MOST_SPLIT_COPIES)


def answers_in(state: MlpState, stored: StoredTable) -> Answers:
    """Gives the learner's last answers about the table or, failing those, what came with it."""
    if decided := state.decided.get(state.data_key):
        return decided.answers
    return stored.origin.answers if stored.origin else Answers()
