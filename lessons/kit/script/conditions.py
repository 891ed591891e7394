"""How a script reads a command's results: conditions on them, and {placeholders} for them."""

import math
import operator
import re
from collections.abc import Mapping
from typing import Annotated, Any, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from lessons.kit.text import figure, number, percent, plain

Scalar = bool | float | str
COMPARISONS = {
    "at_least": operator.ge,
    "at_most": operator.le,
    "above": operator.gt,
    "below": operator.lt,
}
PLACEHOLDER = re.compile(r"\{([a-z][\w.-]*)(:%)?\}")


class ScriptPart(BaseModel):
    model_config = ConfigDict(
        frozen=True, extra="forbid", allow_inf_nan=False, str_strip_whitespace=True
    )


class Condition(ScriptPart):
    """A test of a value. `times` and `plus` name results: a bound becomes bound * times + plus."""

    equals: Scalar | None = None
    one_of: list[Scalar] | None = None
    contains: Scalar | list[Scalar] | None = None
    at_least: float | None = None
    at_most: float | None = None
    above: float | None = None
    below: float | None = None
    times: str | None = None
    plus: str | None = None

    @model_validator(mode="before")
    @classmethod
    def _bare_value_means_equals(cls, given: Any) -> Any:
        return {"equals": given} if isinstance(given, bool | int | float | str) else given

    @model_validator(mode="after")
    def _tests_something(self) -> Self:
        tests = ["equals", "one_of", "contains", *COMPARISONS]
        if all(getattr(self, test) is None for test in tests):
            raise ValueError(f"needs one of {', '.join(tests)}")
        return self

    @property
    def references(self) -> list[str]:
        return [name for name in (self.times, self.plus) if name]

    @property
    def members(self) -> list[Scalar]:
        if isinstance(self.contains, list):
            return self.contains
        return [] if self.contains is None else [self.contains]

    def holds(self, value: object, known: Mapping[str, object]) -> bool:
        if self.equals is not None and not _same(value, self.equals):
            return False
        if self.one_of is not None and not any(_same(value, each) for each in self.one_of):
            return False
        if not all(isinstance(value, list) and each in value for each in self.members):
            return False
        scale = known.get(self.times) if self.times else 1
        offset = known.get(self.plus) if self.plus else 0
        return all(
            isinstance(value, int | float)
            and isinstance(scale, int | float)
            and isinstance(offset, int | float)
            and compare(value, bound * scale + offset)
            for name, compare in COMPARISONS.items()
            if (bound := getattr(self, name)) is not None
        )

    def describe(self) -> str:
        parts = self.model_dump(exclude_none=True, include={"equals", "one_of", *COMPARISONS})
        return " and ".join(
            f"{test.replace('_', ' ').replace('equals', 'exactly')} {_written(bound)}"
            for test, bound in parts.items()
        )


Reason = Annotated[str, Field(min_length=1, max_length=200)]


class GoalPart(Condition):
    resume: str | None = None  # the line of the step that leads toward it


class Requirement(GoalPart):
    """One thing that a step needs, or one part of its goal."""

    says: Reason | None = None  # where it is missed


class Claim(GoalPart):
    """Something that a step says will happen. `chalknet check` tests it across seeds."""

    says: Annotated[str, Field(min_length=1, max_length=300)]
    result: str
    missed: Reason | None = None  # makes it part of the goal, and is said to a run that lacks it

    @property
    def references(self) -> list[str]:
        return [self.result, *super().references]

    def is_true(self, known: Mapping[str, object]) -> bool:
        return self.holds(known.get(self.result), known)


def _same(value: object, wanted: Scalar) -> bool:
    if isinstance(value, int | float) and isinstance(wanted, int | float):
        return math.isclose(value, wanted, abs_tol=1e-12)
    return value == wanted


def _written(bound: object) -> str:
    if isinstance(bound, list):
        return ", ".join(map(_written, bound))
    return f"{bound:g}" if isinstance(bound, float) else str(bound)


def names_in(text: str) -> list[str]:
    return [match[1] for match in PLACEHOLDER.finditer(text)]


def fill(text: str, known: Mapping[str, object]) -> str:
    """Fills {name} and {name:%}. Unlike str.format, it can't reach attributes."""

    def written(match: re.Match[str]) -> str:
        value = known.get(match[1])
        if isinstance(value, int | float):
            return _share(value) if match[2] else number(value)
        if isinstance(value, list):
            return plain(", ".join(map(str, value)), 100)
        return "?" if value is None else plain(str(value), 100)

    return PLACEHOLDER.sub(written, text)


def _share(value: float) -> str:
    """Writes a percentage, which is all or nothing only where the share is."""
    nearly = {"0%": "under 0.1%", "100%": "over 99.9%"} if 0 < value < 1 else {}
    return nearly.get(percent(value), percent(value))


def fill_exactly(text: str, known: Mapping[str, object]) -> str:
    """Fills as fill() does, but with enough digits to work with."""

    def written(match: re.Match[str]) -> str:
        value = known.get(match[1])
        if match[2] or isinstance(value, bool) or not isinstance(value, int | float):
            return fill(match[0], known)
        return figure(value, 6 if float(f"{value:.6g}") == value else 4)

    return PLACEHOLDER.sub(written, text)


def fill_line(line: str, known: Mapping[str, object]) -> str:
    """Fills a command's placeholders, with values as they would be typed."""

    def typed(value: object) -> str:
        if isinstance(value, list):
            return ",".join(map(typed, value))
        return f"{value:.12g}" if isinstance(value, float) else str(value)

    return PLACEHOLDER.sub(lambda match: typed(known.get(match[1], match[0])), line)
