"""The kinds of text in lesson.toml, and an answer to choose."""

import zlib
from collections.abc import Sequence
from typing import Annotated

from pydantic import Field

from lessons.kit.script.conditions import ScriptPart

ID, LINE = r"^[a-z][a-z0-9-]{0,29}$", r"^/\S"
ANSWER_ID = r"^[a-z0-9-]{1,30}$"
PATTERNS = {
    ANSWER_ID: "use up to 30 small letters, digits and hyphens",
    ID: "use up to 30 small letters, digits and hyphens, and start with a letter",
    LINE: "a command starts with a slash, as in /train 60",
}

# The lengths keep a reply within one Discord message, with room for the lab's own caption.
Id = Annotated[str, Field(pattern=ID)]
Title = Annotated[str, Field(min_length=1, max_length=80)]
Sentence = Annotated[str, Field(min_length=1, max_length=400)]
Paragraph = Annotated[str, Field(min_length=1, max_length=900)]
Line = Annotated[str, Field(pattern=LINE, max_length=300)]
Lines = Annotated[list[Line], Field(min_length=1, max_length=8)]
AnswerId = Annotated[str, Field(pattern=ANSWER_ID)]


def id_from(wording: str) -> str:
    """Gives the id of an answer that has none, or that was stored before answers had them."""
    return f"{zlib.crc32(wording.encode()):08x}"[:6]


class Answer(ScriptPart):
    id: AnswerId | None = None
    text: Annotated[str, Field(min_length=1, max_length=200)]
    why: Sentence
    right: bool = False

    @property
    def key(self) -> str:
        return self.id or id_from(self.text)


def check_one_right(answers: Sequence[Answer]) -> None:
    if len(answers) < 2 or sum(answer.right for answer in answers) != 1:
        raise ValueError("give 2 to 5 answers. Exactly one answer needs right = true")
    if len({answer.id for answer in answers if answer.id}) < sum(bool(each.id) for each in answers):
        raise ValueError("two answers have the same id")
