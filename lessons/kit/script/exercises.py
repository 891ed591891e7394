"""The format of an exercise: a goal made for one learner, to reach with the lab's own commands."""

import random
import zlib
from typing import Annotated, Any, Self

from pydantic import Field, JsonValue, model_validator

from lessons.kit.script.conditions import Condition, Requirement, ScriptPart, names_in
from lessons.kit.script.formulas import NoValue, Source, draw
from lessons.kit.script.parts import Id, Line, Lines, Paragraph, Sentence, Title

Numbers = dict[str, float | str]
WORDING = {"title", "text", "hints", "explain"}


class Exercise(ScriptPart):
    id: Id
    title: Title
    text: Paragraph
    variants: Annotated[list[Numbers], Field(min_length=1, max_length=30)] = [{}]
    numbers: Annotated[dict[str, Source], Field(max_length=30)] = {}
    defaults: dict[str, JsonValue] = {}  # on top of the lesson's
    setup: Annotated[list[Line], Field(max_length=8)] = []  # the last one's results are start.NAME
    # Each is a command's name, and then perhaps the only options that it may be given.
    commands: Annotated[list[str], Field(min_length=1, max_length=6)]
    locked: list[str] = []
    limits: dict[str, Condition] = {}
    solution: Lines  # the last one's results are solution.NAME
    judged_by: list[str] = []  # commands whose results are judged, besides the solution's last
    goal: dict[str, Requirement] = {}
    rules: dict[str, Requirement] = {}  # a judged command that misses one is refused
    matches: list[str] = []  # results that must equal the solution's
    tries: Annotated[int, Field(ge=1, le=100)] | None = None  # judged commands, for one variant
    hints: Annotated[list[Sentence], Field(min_length=1, max_length=4)]
    explain: Paragraph

    @model_validator(mode="after")
    def _has_a_goal(self) -> Self:
        if not self.goal and not self.matches:
            raise ValueError("give a goal, or results that it matches")
        if not all(each.split() for each in self.commands):
            raise ValueError("commands: each begins with a command's name")
        compared = {name for each in self.goal.values() for name in each.references}
        for name in sorted(compared & self.goal.keys() & self.draw("").keys()):
            raise ValueError(f"{name} names both a number and a result of the goal")
        return self

    @property
    def version(self) -> int:
        """A checksum of the exercise, without its wording or that of its variants."""
        wording: dict[str, Any] = dict.fromkeys([*WORDING, "variants"], True)
        says = {part: {"__all__": {"says", "resume"}} for part in ("goal", "rules")}
        working = self.model_dump_json(exclude=wording | says)
        used = names_in(working)
        variants = [
            {name: value for name, value in each.items() if name in used or type(value) is not str}
            for each in self.variants
        ]
        return zlib.crc32(f"{working}{variants}".encode())

    def has_version(self, version: int) -> bool:
        """Tells whether a saved version is current. 0.2.0's checksum covered some wording."""
        left_out: dict[str, Any] = dict.fromkeys([*WORDING, "rules"], True)
        as_released = self.model_dump_json(exclude=left_out | {"goal": {"__all__": {"resume"}}})
        return version in (self.version, zlib.crc32(as_released.encode()))

    @property
    def allowed(self) -> dict[str, list[str]]:
        """Each command that it offers, with its options. None listed means all."""
        return {name.lstrip("/"): rest for name, *rest in map(str.split, self.commands)}

    @property
    def references(self) -> set[str]:
        """The results of its set-up and its solution that are read while it is being done."""
        parts = [*self.goal.values(), *self.rules.values()]
        worded = names_in(" ".join([self.text, *self.hints, *(each.says or "" for each in parts)]))
        compared = [name for each in parts for name in each.references]
        matched = [f"solution.{name}" for name in self.matches]
        return {name for name in (*worded, *compared, *matched) if "." in name}

    def draw(self, seed: str) -> Numbers:
        """Gives a variant's numbers, with a `seed` for its lab."""
        rng = random.Random(seed)
        for _ in range(200):
            try:
                given: Numbers = {"seed": rng.randrange(2**31), **rng.choice(self.variants)}
                return draw(self.numbers, given, rng)
            except NoValue:
                continue
        raise ValueError("its numbers give no value")
