"""What the lab remembers of one learner (neurons, inputs and puzzle), and what each may be."""

import re
from itertools import compress
from typing import Annotated, Any, NamedTuple, Self

import numpy as np
from pydantic import Field, model_validator

from engine.arrays import Array
from lessons.kit.commands.typed import BadValue, tidy
from lessons.kit.commands.values import Choice, Number, Value
from lessons.kit.lab import Call, LabState
from lessons.kit.reply import Results
from lessons.kit.text import listed, quoted
from lessons.neuron.arithmetic import (
    BENDS,
    DECIMALS,
    Neuron,
    Working,
    short_sum,
    sum_of,
    work_through,
)

CASES = np.array([[0.0, 0.0], [0.0, 1.0], [1.0, 0.0], [1.0, 1.0]])


class Puzzle(NamedTuple):
    rule: str
    wanted: tuple[bool, ...]  # for each of the four cases
    one_line_will_do: bool = True


PUZZLES = {
    "and": Puzzle("say yes only when both inputs are 1", (False, False, False, True)),
    "or": Puzzle("say yes when at least one input is 1", (False, True, True, True)),
    "xor": Puzzle("say yes when exactly one input is 1", (False, True, True, False), False),
    "nand": Puzzle("say yes unless both inputs are 1", (True, True, True, False)),
}


HIDDEN_NAMES = "ABCDEFGH"

ACTIVATION = Choice(*BENDS)
PUZZLE = Choice(*PUZZLES, "none")
LEARNING_RATE = Number(0.001, 10, ("0.01", "0.03", "0.1", "0.3", "1"))


class HandNumber(Number):
    """A number that is easy to calculate with on paper."""

    def parse(self, raw: Any) -> float:
        value = super().parse(raw)
        if value != (short := round(value, DECIMALS) + 0.0):
            raise BadValue(
                f"Use at most {DECIMALS} decimals, so that you can check the sums by hand.",
                f"{short:g}",
            )
        return value


NUMBER = HandNumber(-100, 100, ("-2", "-1", "-0.5", "0", "0.5", "1", "2"))


class Weights(Value):
    """1 -1 0.5, or 1, -1, 0.5. A comma between two digits is a decimal comma."""

    def parse(self, raw: Any) -> tuple[float, ...]:
        items = re.split(r",?[\s;]+|,(?=[+-])", tidy(raw).strip('[](), "“”'))
        return tuple(map(NUMBER.parse, items))


class NeuronName(Choice):
    def __init__(self) -> None:
        super().__init__(*HIDDEN_NAMES.lower(), "out")

    def parse(self, raw: Any) -> str:
        return "out" if tidy(raw) == "output" else super().parse(raw)


class HiddenCount(Value):
    suggestions = ("0", "2", "3", "4", "8")

    def parse(self, raw: Any) -> int:
        text = "0" if tidy(raw) == "none" else tidy(raw)
        if text not in map(str, range(len(HIDDEN_NAMES) + 1)):
            raise BadValue(
                f"{quoted(raw)} won't work here. This lesson has one hidden layer: give its number "
                f"of neurons, from 0 to {len(HIDDEN_NAMES)}. #activation has deeper networks."
            )
        return int(text)


Digit = Annotated[int, Field(ge=0, le=9)]
Point = tuple[Digit, Digit, bool]  # x1, x2, and whether the answer should be yes


class NeuronState(LabState):
    subject = ("dataset",)

    x1: Annotated[float, NUMBER] = 1
    x2: Annotated[float, NUMBER] = 1
    neurons: tuple[Neuron, ...] = (Neuron((2, 1), -4),)  # any hidden ones, then the output neuron
    activation: Annotated[str, ACTIVATION] = "step"
    dataset: Annotated[str, PUZZLE] = "none"
    lr: Annotated[float, LEARNING_RATE] = 0.1
    points: tuple[Point, Point, Point, Point] | None = None  # an exercise's puzzle, if any

    @model_validator(mode="after")
    def _has_a_weight_for_each_input(self) -> Self:
        counts = [len(neuron.weights) for neuron in self.neurons]
        inputs = [2] * self.hidden + [self.hidden or 2]
        if self.hidden > len(HIDDEN_NAMES) or counts != inputs:
            raise ValueError("each neuron needs one weight for each of its inputs")
        return self

    @property
    def shareable(self) -> tuple[str, ...]:
        return ("seed", "x1", "x2", "neurons", "activation", "dataset", "lr")

    @property
    def hidden(self) -> int:
        return len(self.neurons) - 1

    @property
    def names(self) -> list[str]:
        return [*HIDDEN_NAMES[: self.hidden], "out"]

    @property
    def puzzle(self) -> Puzzle | None:
        if self.points:
            return Puzzle("say yes for the triangles", tuple(yes for *_, yes in self.points))
        return PUZZLES.get(self.dataset)

    @property
    def puzzle_name(self) -> str:
        return "points" if self.points else self.dataset

    @property
    def cases(self) -> Array:
        return np.array(self.points, float)[:, :2] if self.points else CASES

    @property
    def wanted(self) -> tuple[bool, ...]:
        return self.puzzle.wanted if self.puzzle else ()

    def with_hidden(self, count: int) -> Self:
        """Gives it so many hidden neurons, with every weight and bias at 0."""
        blank = [Neuron((0, 0), 0)] * count + [Neuron((0,) * (count or 2), 0)]
        return self.changed(neurons=blank)

    def work(self, inputs: Array | None = None) -> list[Working]:
        """Does each neuron's arithmetic for these inputs, or for the learner's own."""
        inputs = np.array([self.x1, self.x2]) if inputs is None else inputs
        return work_through(self.neurons, self.activation, inputs)

    @property
    def marks(self) -> Array:
        """For each of the puzzle's cases, whether the answer is right."""
        if self.puzzle is None:
            return np.zeros(0, bool)
        return self.work(self.cases)[-1].says_yes == self.wanted

    @property
    def correct(self) -> int:
        return int(self.marks.sum())

    def results(self) -> dict[str, object]:
        *hidden, last = self.work()
        roles, cases = self._hidden_roles(), self.work(self.cases)[-1]
        wrong = cases.says_yes[~self.marks] if self.puzzle else np.zeros(0, bool)
        return {
            **self.model_dump(exclude={"neurons", "points"}),
            "hidden": self.hidden,
            "weights": last.neuron.weights,
            "bias": last.neuron.bias,
            "hidden_neurons": [each.neuron._asdict() for each in hidden],
            "products": last.products,
            "sum": last.total,
            "sum_written": sum_of(last),
            "output": last.output,
            "answer": "yes" if last.says_yes else "no",
            "correct": self.correct if self.puzzle else None,
            "case_sums": listed([short_sum(total) for total in cases.total]),
            "wrong_yeses": int(wrong.sum()),
            "wrong_noes": int((~wrong).sum()),
            "acts_like": [name for name in PUZZLES if name in roles],
            **self._wrong_by_hidden_yeses(roles),
        }

    def _wrong_by_hidden_yeses(self, roles: list[str | None]) -> dict[str, int]:
        """Counts the wrong cases by which of A and B say yes, if those solve `or` and `and`."""
        kinds = ["neither", "a", "a", "both"] if roles == ["or", "and"] else ["other_roles"] * 4
        wrong = list(compress(kinds, ~self.marks))
        return {f"wrong_with_{k}": wrong.count(k) for k in ("neither", "a", "both", "other_roles")}

    def _hidden_roles(self) -> list[str | None]:
        """Names the puzzle that each hidden neuron solves by itself, if any."""
        solves = {puzzle.wanted: name for name, puzzle in PUZZLES.items()}
        return [solves.get(tuple(each.says_yes)) for each in self.work(CASES)[:-1]]

    def present(self, call: Call) -> dict[str, object]:
        name = call.options.given().get("neuron")
        named = dict(zip(map(str.lower, self.names), self.neurons, strict=True))
        weights, bias = named.get(str(name), self.neurons[-1])
        return dict(zip(("bias", "w1", "w2"), (bias, *weights), strict=False))

    def facts(self) -> Results:
        weights, bias = self.neurons[-1]
        roles = self._hidden_roles()
        return super().facts() | {
            "hidden": self.hidden,
            "bias": bias,
            "has_line": any(weights),
            **dict(zip(("w1", "w2"), [*weights, None], strict=False)),
            **dict(zip(("a_solves", "b_solves"), [*roles, None, None], strict=False)),
        }
