"""Decides whether a test score is one to report."""

from typing import NamedTuple

from lessons.kit.lab import Turn
from lessons.mlp_lab.data import stored_table, use_of
from lessons.mlp_lab.last_looks import Looks
from lessons.mlp_lab.state import MlpState
from lessons.mlp_lab.tabular.doubts import Doubts, doubts_about
from lessons.mlp_lab.tabular.related import find_copies
from lessons.mlp_lab.tabular.stored import Answers, StoredTable


class Standing(NamedTuple):
    """What is known to speak against scores on the table in use."""

    doubts: Doubts = Doubts([], [], [], [], [])
    parts_copies: bool = False  # as a table that release 0.2.0 stored may

    @property
    def is_settled(self) -> bool:
        return not (self.doubts.questions or self.parts_copies)

    def is_final(self, looks: Looks) -> bool:
        return self.is_settled and looks.is_first


def standing_of(turn: Turn[MlpState]) -> Standing:
    state = turn.state
    if state.table is None or (stored := stored_table(state, turn.arrays)) is None:
        return Standing()
    doubts = doubts_about(stored, use_of(state, stored), answers_in(state, stored))
    is_unchecked = stored.origin is None and stored.times is None
    return Standing(doubts, is_unchecked and find_copies(stored.columns, stored.target) is not None)


def answers_in(state: MlpState, stored: StoredTable) -> Answers:
    """Gives the learner's last answers about the table or, failing those, what came with it."""
    if decided := state.decided.get(state.data_key):
        return decided.answers
    return stored.origin.answers if stored.origin else Answers()
