"""A learner's expression, its values, and how far they have stepped through it."""

import math
import re
from collections.abc import Collection
from contextlib import suppress
from typing import Annotated, NamedTuple, Self

from pydantic import Field, model_validator

from lessons.backpropagation.worked import Worked
from lessons.kit.commands.values import Number, Text
from lessons.kit.lab import LabState, Record
from lessons.kit.reply import Refusal, Results

LEARNING_RATE = Number(1e-6, 100, ("0.01", "0.1", "0.5", "1"))


class Preset(NamedTuple):
    about: str
    expression: str
    values: dict[str, float]
    fixed: tuple[str, ...] = ()


PRESETS = {
    "simple": Preset("A product and a sum.", "a*b + c", {"a": 2, "b": -3, "c": 1}),
    "chain": Preset("One product feeds another.", "a*b*c", {"a": 5, "b": 2, "c": 4}),
    "neuron": Preset(
        "A neuron with weight w and bias b reads x. The loss is its squared miss of the target y.",
        "(sigmoid(w*x + b) - y)^2",
        {"w": 0.5, "x": 2, "b": -1, "y": 1},
        ("x", "y"),
    ),
    "mlp": Preset(
        "Two hidden neurons read x, with the weights w1 and w2 and the biases b1 and b2. v1 and v2 "
        "weigh their outputs. The target is y.",
        "(v1*tanh(w1*x + b1) + v2*tanh(w2*x + b2) - y)^2",
        {"v1": 0.5, "w1": 0.8, "x": 1, "b1": -0.3, "v2": -0.6, "w2": -0.4, "b2": 0.7, "y": 1},
        ("x", "y"),
    ),
    "dropped": Preset(
        "Two hidden neurons under dropout 0.5. Each is multiplied by its m: 2 if it is kept, and "
        "0 if it is dropped.",
        "(v1*(m1*relu(w1*x)) + v2*(m2*relu(w2*x)) - y)^2",
        {"v1": 0.5, "m1": 2, "w1": 0.5, "x": 1, "v2": 0.8, "m2": 0, "w2": 1.5, "y": 1},
        ("m1", "x", "m2", "y"),
    ),
}
# The graphs that the lesson is about. Any other is the learner's own.
TAUGHT = PRESETS | {"twice": Preset("A value that is used twice.", "a*b + a", {"a": 2, "b": 3})}
MINE = "mine"
EXPRESSION = Text(1000, (*PRESETS, "a*b + a", "u = a*b; u*u + a", "tanh(w*x + b)"))
DATA = re.compile(r"[xyt]_?\d*|(?:input|target|label)\w*|y_?true", re.IGNORECASE)


def data_among(names: Collection[str]) -> tuple[str, ...]:
    """Picks the usual names of inputs and targets. A formula in only x, y and z has none."""
    data = tuple(filter(DATA.fullmatch, names))
    return data if set(names) - {*data, "z"} else ()


class Formula(Record):
    expression: str
    values: dict[str, float]
    fixed: tuple[str, ...]


class GraphState(LabState):
    subject = ("expression",)

    expression: Annotated[str, EXPRESSION] = PRESETS["simple"].expression
    values: dict[str, float] = PRESETS["simple"].values
    fixed: tuple[str, ...] = ()  # data, which updates leave alone
    lr: Annotated[float, LEARNING_RATE] = 0.1
    step: Annotated[int, Field(ge=0)] = 0
    set_aside: Formula | None = None  # the learner's own formula, while another is in use

    @model_validator(mode="after")
    def _can_be_worked_out(self) -> Self:
        try:
            if self.step > self.work().last_step:
                raise ValueError("step is past the end of the graph")
        except Refusal as refusal:
            raise ValueError(refusal.text) from None
        return self

    def work(self) -> Worked:
        return Worked(self.expression, self.values)

    @property
    def shareable(self) -> tuple[str, ...]:
        taught = any(self.expression == each.expression for each in TAUGHT.values())
        return ("seed", "expression", "values", "fixed", "lr", "step") if taught else ()

    @property
    def graph(self) -> str:
        """Names the taught graph that this is, however it is spelled, or else gives "own"."""
        for name, taught in TAUGHT.items():
            if taught.values.keys() == self.values.keys():
                # Values at which no neuron is off, so that every term counts.
                values = {each: 0.3 + 0.17 * place for place, each in enumerate(self.values)}
                with suppress(Refusal):
                    # And their own, at which a relu or an abs of theirs may make a difference.
                    if all(
                        math.isclose(
                            *(Worked(each.expression, at).value for each in (self, taught))
                        )
                        for at in (values, self.values)
                    ):
                        return name
        return "own"

    @property
    def own_formula(self) -> Formula | None:
        if self.graph != "own":
            return self.set_aside
        return Formula(expression=self.expression, values=self.values, fixed=self.fixed)

    @property
    def way_to_own(self) -> str | None:
        return f"/graph {MINE}" if self.graph == "own" else None

    def reset(self, fresh: Self) -> Self:
        return fresh.changed(set_aside=self.own_formula)

    def facts(self) -> Results:
        graph = self.graph
        first_values = graph in TAUGHT and self.values == TAUGHT[graph].values
        return super().facts() | {
            "graph": graph,
            "first_values": first_values,
            "neurons": len(self.work().neuron_gradients),
            "variables": len(self.values),
            "movable": len(self.values.keys() - self.fixed),
        }
