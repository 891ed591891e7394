"""The network lab's state, and the find-the-bug case that the learner is on."""

from typing import ClassVar

from lessons.kit.lab import Record
from lessons.kit.reply import Results
from lessons.mlp_lab.state import MlpState


class Case(Record):
    """One case of /bug. Its number and seed decide the bug, which runs on a separate network."""

    number: int
    seed: int
    solved: bool = False


class DropoutState(MlpState):
    kept: ClassVar[tuple[str, ...]] = (*MlpState.kept, "case")

    case: Case | None = None

    def facts(self) -> Results:
        return super().facts() | {"other_dropout": max((self.input_dropout, *self.layer_dropout))}

    @property
    def shareable(self) -> tuple[str, ...]:
        return (*super().shareable, "case") if super().shareable else ()
