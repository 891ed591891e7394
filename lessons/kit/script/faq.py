"""The part of lesson.toml that /ask answers from."""

from typing import Annotated

from pydantic import Field

from lessons.kit.script.conditions import ScriptPart
from lessons.kit.script.parts import Line, Paragraph

Phrasing = Annotated[str, Field(min_length=1, max_length=120)]


class Faq(ScriptPart):
    """A question that learners ask, in several of their ways, with its answer."""

    asked: Annotated[list[Phrasing], Field(min_length=1, max_length=12)]  # the first is its title
    answer: Paragraph
    step: str | None = None  # the id of the step that shows it; it may since have been cut
    line: Line | None = None  # or an experiment
