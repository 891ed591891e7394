"""The network lab's state, which here holds on to its table, and has the report's conclusion."""

from typing import ClassVar, Self

from lessons.kit.lab import Record
from lessons.mlp_lab.data import suited_batch
from lessons.mlp_lab.last_looks import Tested
from lessons.mlp_lab.recipe import DATA_SETTINGS
from lessons.mlp_lab.state import MlpState


class Conclusion(Record):
    text: str
    target: str  # a report on another target goes without it
    run: int


class ProjectState(MlpState):
    without_cures: ClassVar[str] = "plain training"
    kept: ClassVar[tuple[str, ...]] = (*MlpState.kept, "tested", "conclusion")

    tested: Tested | None = None  # as release 0.2.0 saved it
    conclusion: Conclusion | None = None

    def belongings(self) -> list[str]:
        return [*super().belongings(), *(["your conclusion"] if self.conclusion else [])]

    def reset(self, fresh: Self) -> Self:
        """Resets the settings but keeps the table, so that /reset and steps don't swap it away."""
        first = super().reset(fresh)
        if self.is_toy or self.has_data_of(fresh):
            return first
        first = first.changed(**{name: getattr(self, name) for name in DATA_SETTINGS})
        # A batch size that is still the lesson's may be locked.
        return first if self.batch == fresh.batch else first.changed(batch=suited_batch(first))
