"""What a learner's screens hold, the newest first, and the answers that point into that."""

from collections.abc import Sequence
from typing import NamedTuple

from lessons.kit.explained import Figure, Mark, Screen

KINDS = "mark", "absent", "key", "number", "change", "step"
SCREENS_SEARCHED = 4  # for a number


class Seen(NamedTuple):
    """An answer that the screens hold."""

    kind: str
    rows: tuple[int, ...] = ()  # of `key_of` or of `figures_of`
    says_more: bool = False  # the question asks why, so the step's simpler words belong with it
    marks: tuple[int, ...] = ()  # of `key_of`, which a question about a number names too

    @property
    def key(self) -> str:
        return f"screen:{self.kind}"


def key_of(screens: Sequence[Screen]) -> list[Mark]:
    """Gives the marks of the last reply that had a chart."""
    charts = next((each.charts for each in screens if each.charts), ())
    return [mark for chart in charts for mark in chart.key]


def figures_of(screens: Sequence[Screen]) -> list[tuple[int, Figure]]:
    """Gives the figures of the newest screens, each with how many screens back it is."""
    newest = enumerate(screens[:SCREENS_SEARCHED])
    return [(age, figure) for age, screen in newest for figure in screen.figures]


def earlier_like(screens: Sequence[Screen]) -> int | None:
    """Counts back to the last screen with the newest one's main figure, or else its second."""
    names = [{each.name for each in screen.figures} for screen in screens]
    wanted = (each.name for screen in screens[:1] for each in screen.figures[:2])
    return next((n for name in wanted for n in range(1, len(names)) if name in names[n]), None)


def words_on(screens: Sequence[Screen]) -> str:
    figures = (" ".join(each) for age, each in figures_of(screens) if not age)
    return ". ".join([*figures, *(f"{each.look}. {each.meaning}" for each in key_of(screens))])
