"""What a notebook is made of: its text, its checks, and the mistakes that they can tell apart."""

import tomllib
import zlib
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from importlib.resources import files
from types import SimpleNamespace
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from engine.arrays import Array
from lessons.kit.script.conditions import ScriptPart
from lessons.notebooks.checker import Function, observed

# Raise it when a check changes, so that a notebook with the old inputs is turned away.
EDITION = 1
CASES = 3  # inputs for each check. The first is small enough to work by hand
PRACTICE = 0  # the seed of the inputs that the notebook checks on the spot

Random: TypeAlias = np.random.RandomState  # whose numbers, unlike a Generator's, never change
Inputs: TypeAlias = dict[str, Any]
# Each is a mistake's id, and after a colon any one of its forms.
Faults: TypeAlias = Collection[str]
Observed: TypeAlias = str | dict[str, tuple[list[int], list[float]]]


class Task(ScriptPart):
    text: str
    stub: str


class Mistake(ScriptPart):
    name: str
    hint: str
    is_right: bool = False  # only another convention, which passes


class Text(ScriptPart):
    title: str
    intro: str
    tasks: dict[str, Task]  # by the name of the function
    checks: dict[str, str]
    training: str
    measure: str  # what its training run records
    mistakes: dict[str, Mistake]


class Check(NamedTuple):
    id: str
    names: tuple[str, ...]  # the results that it looks at
    inputs: Callable[[Random, int], Inputs]  # for each of the CASES
    slack: float = 0  # for a result that is left to chance


class Part(NamedTuple):
    """Checks that are diagnosed together. A fault is named only if it explains all of them."""

    function: str
    checks: Sequence[Check]
    faults: Sequence[str]


@dataclass(frozen=True, kw_only=True, eq=False)
class Notebook:
    name: str
    lab: str  # whose lessons offer it at their end
    parts: Sequence[Part]
    # Given faults, it returns the functions with those. Learners never get it.
    solution: Callable[[Faults], Sequence[Function]]
    # Learners get the source of the rest.
    observers: Sequence[Function]  # `observe_NAME` calls the function NAME, and names its results
    train: Function  # takes the functions and a seed, and returns its measure after each step
    helpers: Sequence[Function]  # that `train` calls
    calls: Mapping[str, str] = field(default_factory=dict)  # where one's check needs another

    @cached_property
    def text(self) -> Text:
        source = files(__package__) / "topics" / f"{self.name.replace('-', '_')}.toml"
        return Text.model_validate(tomllib.loads(source.read_text(encoding="utf-8")))

    @property
    def total(self) -> int:
        return len(self.text.checks)

    def mistake(self, fault: str) -> Mistake:
        return self.text.mistakes[fault.partition(":")[0]]

    def cases(self, check: Check, seed: int) -> list[Inputs]:
        random = Random([seed, zlib.crc32(check.id.encode())])
        drawn = (check.inputs(random, case) for case in range(CASES))
        return [{name: np.asarray(value).tolist() for name, value in e.items()} for e in drawn]

    def answers(self, part: Part, check: Check, seed: int, faults: Faults) -> list[Observed]:
        """Gives what code with these faults returns for each case."""
        code = SimpleNamespace(**dict(zip(self.text.tasks, self.solution(faults), strict=True)))
        observe = next(e for e in self.observers if e.__name__ == f"observe_{part.function}")
        return [observed(observe, code, each, check.names) for each in self.cases(check, seed)]

    def conventions(self, part: Part) -> list[tuple[str, ...]]:
        """Lists the ways to be right, the usual one first."""
        return [(), *((each,) for each in part.faults if self.mistake(each).is_right)]


def numbers(random: Random, *shape: int) -> Array:
    """Draws numbers with one decimal, from 0.3 to 2 either side of 0."""
    return random.randint(3, 21, shape) * random.choice([-1, 1], shape) / 10
