"""What a lab declares so that a teacher can set "make it overfit, then fix it" on it."""

from abc import ABC, abstractmethod
from collections.abc import Collection
from dataclasses import dataclass
from typing import ClassVar, Generic, NamedTuple, TypeVar

from lessons.kit.array_store import ArrayStore
from lessons.kit.reply import Reply

# Overfitting: validation loss ends at these multiples of its own best, and of the training loss.
OVERFIT_RISE, OVERFIT_GAP = 1.5, 2

State = TypeVar("State")


class ChallengeRun(NamedTuple):
    """One of a learner's runs, as homework sees it."""

    number: int
    counts: bool  # it learned from the learner's own points, and from nothing else
    is_current: bool  # it is the last, and no setting has changed since
    losses: tuple[float, float, float] | None  # training, validation, best; None if it diverged
    key: str  # equal for runs that gave the same network
    saved: str | None  # as JSON for `score`, if it left a network

    @property
    def overfits(self) -> bool:
        if self.losses is None:
            return False
        train, validation, best = self.losses
        return validation >= max(OVERFIT_GAP * train, OVERFIT_RISE * best)


@dataclass(frozen=True)
class Challenge(ABC, Generic[State]):
    """One learner's variant: points of their own, and hidden ones to score a fix on."""

    settings: ClassVar[Collection[str]]  # those that must not be locked

    variant: int  # from 1 to 2^31 - 1

    @property
    @abstractmethod
    def points(self) -> str:
        """The points' name in a sentence, such as "60 moons points"."""

    @property
    @abstractmethod
    def data_key(self) -> str:
        """The data key of any state that is on the learner's own points."""

    @abstractmethod
    def is_loaded(self, state: State) -> bool:
        """Tells whether the state is on the learner's own points."""

    @abstractmethod
    def load(self, state: State, *, afresh: bool) -> State:
        """Puts the state on the learner's own points, and if `afresh` on the first settings too."""

    @abstractmethod
    def describe_changes(self, before: State, after: State) -> str:
        """Lists the settings that differ, in words."""

    @abstractmethod
    def keeps_points(self, command: str, options: Collection[str]) -> bool:
        """Tells whether that command, with those options given, leaves the points alone."""

    @abstractmethod
    def runs(self, state: State) -> list[ChallengeRun]:
        """Lists the learner's runs, oldest first."""

    @abstractmethod
    def score(self, saved: str, arrays: ArrayStore, secret: int) -> Reply:
        """Scores a run on hidden points. In the result `gain`, 0 is guessing and 1 a good fix."""
