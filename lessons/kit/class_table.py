"""What a lab declares so that a teacher can give a channel a table, and hold a competition on it.

A table is known by its label: JSON that the lab writes, and that names the table's arrays. A
lesson finds its channel's label in the default `class_table`.
"""

from abc import ABC, abstractmethod
from collections.abc import Collection, Sequence
from typing import Any, ClassVar, Generic, NamedTuple, TypeVar

from engine.arrays import Array
from lessons.kit.array_store import ArrayStore
from lessons.kit.challenge import ChallengeRun
from lessons.kit.commands.declaration import Options
from lessons.kit.reply import Message, Reply

CLASS_TABLE = "class_table"
FEWEST_HELD, MOST_HELD = 30, 3000

State = TypeVar("State")


class GivenTable(Message):
    """A file in two parts: the table that learners get, and the rows that are held back."""

    label: str
    data: bytes
    classes: int  # 0 where the target is an amount
    held: bytes = b""
    held_rows: int = 0
    board_rows: int = 0  # how many of them are for the public board
    # A hash of each row in either part, by which it is known again in another file.
    shown_marks: list[int]
    held_marks: list[int] = []
    cell_hashes: bytes
    exposes: list[int]  # the earlier tables whose held-back rows it shows


class Earlier(Message):
    """A table that the class was given before, in any channel."""

    number: int
    is_known: bool  # learners have seen its rows, or can get them
    cell_hashes: bytes = b""
    # These are given only where it has no hashes, as release 0.2.0 made none.
    data: bytes = b""
    held: bytes = b""


class Predicted(NamedTuple):
    truth: Array  # (rows,): class numbers, or amounts
    answers: Array  # (rows, classes) of probabilities, or (rows,) of amounts
    decisions: Array | None = None  # (rows, classes): true for the answer, where a cutoff picks it
    groups: Array | None = None  # (rows,): related rows share a number, and follow one another


class ClassTables(ABC, Generic[State]):
    options: ClassVar[type[Options]]  # how a file is to be read
    line: ClassVar[str]  # puts a learner on the channel's table

    @abstractmethod
    def read(
        self, options: Any, share: float, known: Collection[int], earlier: Sequence[Earlier]
    ) -> tuple[GivenTable, Reply]:
        """Holds back that share of the rows, and reads only the rest.

        It holds back none that has a `known` mark, or is in an `earlier` table that is known.

        Also returns the reply that tells the teacher what was read.
        """

    @abstractmethod
    def data_key(self, label: str) -> str:
        """Gives the data key of any state that is on that table."""

    @abstractmethod
    def locks_in_the_way(self, fresh: State, locked: Collection[str]) -> list[str]:
        """Lists the locked settings that keep learners from the channel's table."""

    @abstractmethod
    def last_run(self, state: State, label: str) -> ChallengeRun | None:
        """Gives the learner's last run. It `counts` if it learned from that table alone."""

    @abstractmethod
    def predict(self, saved: str, arrays: ArrayStore, held: bytes) -> Predicted:
        """Gives a run's answers for the held-back rows."""

    @abstractmethod
    def baselines(self, label: str, arrays: ArrayStore, held: bytes) -> tuple[Predicted, Predicted]:
        """Gives the answers of a blind guess, and of a linear model."""
