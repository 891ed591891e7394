"""The network lab's state, which here holds on to its table, and remembers what was tested."""

from typing import ClassVar, Self

from lessons.kit.lab import Record
from lessons.mlp_lab.data import suited_batch
from lessons.mlp_lab.recipe import DATA_SETTINGS
from lessons.mlp_lab.state import Cutoff, MlpState


class Tested(Record):
    """The run and cutoff that /test last scored. The report gives test scores only for these."""

    run: int
    cutoff: Cutoff | None


class Conclusion(Record):
    text: str
    target: str  # a report on another target goes without it
    run: int


class ProjectState(MlpState):
    without_cures: ClassVar[str] = "plain training"
    kept: ClassVar[tuple[str, ...]] = (*MlpState.kept, "tested", "conclusion")

    tested: Tested | None = None
    conclusion: Conclusion | None = None

    @property
    def shareable(self) -> tuple[str, ...]:
        return (*super().shareable, "tested") if super().shareable else ()

    def reset(self, fresh: Self) -> Self:
        """Resets the settings but keeps the table, so that /reset and steps don't swap it away."""
        first = super().reset(fresh)
        if self.is_toy or self.has_data_of(fresh):
            return first
        first = first.changed(**{name: getattr(self, name) for name in DATA_SETTINGS})
        # A batch size that is still the lesson's may be locked.
        return first if self.batch == fresh.batch else first.changed(batch=suited_batch(first))
