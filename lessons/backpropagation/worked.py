"""An expression with its values, worked out forward and backward, and checked by nudging."""

import math
import re
from collections.abc import Collection, Mapping, Sequence
from string import ascii_lowercase
from typing import NamedTuple

from engine.gradients.graph import (
    ChainStep,
    NodeFailed,
    backward,
    depends_on_variables,
    finite_difference,
    forward,
)
from lessons.backpropagation.parser import Parser
from lessons.backpropagation.reading import matched, refusal_at, write_values
from lessons.kit.commands.line import write_line
from lessons.kit.reply import Button, Refusal
from lessons.kit.text import figure, quoted, term

NUDGE = 1e-4
CORNERED = ("relu", "leaky_relu", "abs", "max")
ACTIVATIONS = ("relu", "leaky_relu", "sigmoid", "tanh")
WRITTEN = {
    "+": "{} + {}",
    "-": "{} − {}",
    "*": "{} × {}",
    "/": "{} ÷ {}",
    "^": "{}^{}",
    "negate": "−{}",
}


def written(kind: str, inputs: Sequence[str | float]) -> str:
    """Writes one operation on names or numbers."""
    show = term if kind in WRITTEN else figure
    words = [each if isinstance(each, str) else show(each) for each in inputs]
    return WRITTEN[kind].format(*words) if kind in WRITTEN else f"{kind}({', '.join(words)})"


class Worked:
    """Works out both passes, or raises a Refusal with the place and the cause."""

    def __init__(self, source: str, given: Mapping[str, float]) -> None:
        parser = Parser(source, given)
        self.source, self.graph, self.places = source, parser.graph, parser.places
        self.idle, self.constants = parser.idle, parser.constants
        self.index_of = {node.name: i for i, node in enumerate(self.graph) if node.name}
        given = matched(given, self.index_of)
        if missing := [name for name in self.index_of if name not in given]:
            raise self._missing(missing, given)
        self.variables = {name: given[name] for name in self.index_of}
        self.unused = [name for name in given if name not in self.index_of]
        try:
            self.values = forward(self.graph, self.variables)
            gradients, self.chain = backward(self.graph, self.values)
        except NodeFailed as failure:
            attempt = written(self.graph[failure.node].kind, failure.inputs)
            cause = f"I reach `{attempt}`, and {failure}."
            raise refusal_at(source, self.places[failure.node], cause) from None
        self.value = self.values[-1]
        self.gradients = {name: gradients[i] for name, i in self.index_of.items()}
        self.neuron_gradients = [
            gradients[i] for i in sorted(gradients) if self.graph[i].kind in ACTIVATIONS
        ]
        self.varies = depends_on_variables(self.graph)
        self.forward_order = [i for i, node in enumerate(self.graph) if node.inputs]
        self.backward_order = [i for i in reversed(self.forward_order) if self.varies[i]]
        self.names = self._name_nodes(parser.labels)

    @property
    def last_step(self) -> int:
        return len(self.forward_order) + len(self.backward_order)

    def formula(self, index: int) -> str:
        """Writes a node as  n1 = a × b,  or a variable's bare name."""
        node = self.graph[index]
        if not node.inputs:
            return self.names[index]
        inputs = [self.names.get(each, self.values[each]) for each in node.inputs]
        return f"{self.names[index]} = {written(node.kind, inputs)}"

    def _name_nodes(self, labels: Mapping[int, str]) -> dict[int, str]:
        """Names nameless results n1, n2… unless that is taken. Numbers get no name or box."""
        names = {index: name for name, index in self.index_of.items()} | dict(labels)
        taken = {name[0] for name in names.values() if re.fullmatch(r".\d+", name)}
        letter = next(each for each in f"nt{ascii_lowercase}#" if each not in taken)
        nameless = [index for index in self.forward_order if index not in names]
        names |= {index: f"{letter}{count}" for count, index in enumerate(nameless, 1)}
        return dict(sorted(names.items())) or {0: "number"}

    def _missing(self, names: list[str], given: Mapping[str, float]) -> Refusal:
        values = write_values({**given, **dict.fromkeys(names, 1)})
        mend = Button(
            label="Use 1 for what is missing", line=write_line("graph", self.source, values)
        )
        place = self.places[self.index_of[names[0]]]
        return refusal_at(self.source, place, _no_value(names[0], given), mend)


def _no_value(name: str, valued: Collection[str]) -> str:
    text = f"{quoted(name)} has no value."
    pieces = re.findall("|".join(sorted(valued, key=len, reverse=True)), name) if valued else []
    if "".join(pieces) == name:
        return f"{text} To multiply, write {quoted('*'.join(pieces))}."
    if name == "e":
        text += " For e to the power x, write `exp(x)`."
    return f"{text} Put one in `values`, such as {quoted(name + '=1')}."


class Moment(NamedTuple):
    """What is known after some steps."""

    values: dict[int, float]
    gradients: dict[int, float]  # so far: more may yet be added
    node: int | None  # the one that the last step worked on
    chain: list[ChainStep]  # what it passed back; none on the way forward


def moment_at(worked: Worked, step: int) -> Moment:
    ahead = worked.forward_order[step:]
    behind = worked.backward_order[: max(0, step - len(worked.forward_order))]
    values = {index: worked.values[index] for index in worked.names if index not in ahead}
    gradients = {link.to: link.total for link in worked.chain if link.node in behind}
    if behind or (step == worked.last_step and worked.variables):
        gradients[len(worked.graph) - 1] = 1.0
    node = [*worked.forward_order, *worked.backward_order][step - 1] if step else None
    chain = [link for link in worked.chain if behind and link.node == node]
    return Moment(values, gradients, node, chain)


class Measured(NamedTuple):
    nudge: float
    slope: float | None  # None where the nudge leads to values that don't work
    agrees: bool


def _measure(worked: Worked, name: str, nudge: float) -> Measured:
    try:
        slope = finite_difference(worked.graph, worked.variables, name, nudge)
    except NodeFailed:
        return Measured(nudge, None, False)
    agrees = math.isclose(slope, worked.gradients[name], rel_tol=1e-4, abs_tol=1e-8)
    return Measured(nudge, slope if math.isfinite(slope) else None, agrees)


def measure(worked: Worked, name: str) -> Measured:
    """Estimates a gradient with the best of three nudges.

    A large nudge misses sharp bends, and rounding hides a small one.
    """
    size = 10.0 ** math.floor(math.log10(max(abs(worked.variables[name]) or 1, 1e-200)))
    tries = [_measure(worked, name, nudge) for nudge in (NUDGE, NUDGE / 100, NUDGE * size)]
    return min(tries, key=lambda each: (not each.agrees, each.slope is None))


def at_a_corner(worked: Worked, names: Collection[str]) -> str | None:
    """Names a function that a nudge of these variables may push across its corner."""
    moved = {worked.index_of[name] for name in names}
    for index, node in enumerate(worked.graph):
        if moved.isdisjoint(node.inputs):
            continue
        moved.add(index)
        if node.kind in CORNERED:
            inputs = [worked.values[each] for each in node.inputs]
            corner = inputs[1] if node.kind == "max" else 0
            if abs(inputs[0] - corner) < 10 * NUDGE:
                return node.kind
    return None


def updated(worked: Worked, names: list[str], rate: float) -> Worked:
    moved = {name: worked.variables[name] - rate * worked.gradients[name] for name in names}
    if not all(map(math.isfinite, moved.values())):
        raise Refusal("A variable overflows: it is too large to store.")
    return Worked(worked.source, worked.variables | moved)
