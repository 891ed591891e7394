"""What Explain and /ask can say about a reply. All of it is plain text, with no markdown."""

import re
from typing import NamedTuple

from lessons.kit.text import SUPERSCRIPTS

HIDDEN = "…"  # in a kept line, in place of a learner's own text or file
POWER_OF_TEN = re.compile(
    r"(?<![\w.])(\d[\d.]*)(?: ?× ?10(?=[⁻¹²³⁴-⁹])|e(?=[-+]))([-⁻]?)\+?([\d⁰¹²³⁴-⁹]+)(?!\w)"
)


class Mark(NamedTuple):
    """One entry of a chart's key. All but its meaning is worked out from what was drawn."""

    look: str  # such as "faint orange line"
    meaning: str
    place: str = ""  # such as "bottom right". Empty where it spans the chart
    colours: tuple[str, ...] = ()
    shapes: tuple[str, ...] = ()


class Figure(NamedTuple):
    """A number in a reply or its chart."""

    name: str  # such as "Validation loss". It is the same from run to run
    shown: str  # exactly as the reply or the chart writes it
    how: str  # what it is, and how it came about in this run


class Chart(NamedTuple):
    alt: str
    key: tuple[Mark, ...]


class Origin(NamedTuple):
    """How a lab's reply came about."""

    lines: tuple[str, ...] = ()
    settings: tuple[tuple[str, str], ...] = ()  # each one's label and value, after the lines
    step: str = ""  # the id of the step that it finished or missed
    simply: str = ""  # that in simpler words, as markdown
    is_example: bool = False  # a demonstration, and not the learner's own run
    subject: int | None = None  # a checksum of what is measured: the data, formula or surface


class Screen(NamedTuple):
    """All that is kept of a reply, to explain it later."""

    charts: tuple[Chart, ...]
    figures: tuple[Figure, ...]
    origin: Origin


def notation_in(text: str) -> Figure | None:
    """Explains the first number that is written with a power of ten."""
    if not (found := POWER_OF_TEN.search(text)):
        return None
    places = int(found[3].translate({digit: plain for plain, digit in SUPERSCRIPTS.items()}))
    how = (
        f"{found[0]} is {found[1]} with its decimal point moved {places} places to the left."
        if found[2]
        else f"{found[0]} is {found[1]} with its decimal point moved {places} places to the right."
    )
    return Figure("Scientific notation", found[0], how)
