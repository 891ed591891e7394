"""The part of lesson.toml that /ask answers from."""

from typing import Annotated

from pydantic import Field

from lessons.kit.script.conditions import ScriptPart

Phrasing = Annotated[str, Field(min_length=1, max_length=120)]


class Faq(ScriptPart):
    """A question that learners ask, in several of their ways, with its answer."""

    asked: Annotated[list[Phrasing], Field(min_length=1, max_length=12)]  # the first is its title
    answer: Annotated[str, Field(min_length=1, max_length=900)]
    step: str | None = None  # the id of the step that shows it; it may since have been cut
    line: Annotated[str, Field(pattern=r"^/\S", max_length=300)] | None = None  # or an experiment
