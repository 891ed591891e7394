"""An expression with its values, worked out forward and backward."""

import re
from collections.abc import Mapping, Sequence
from string import ascii_lowercase

from engine.gradients.graph import NodeFailed, backward, depends_on_variables, forward
from lessons.backpropagation.assignments import matched, write_values
from lessons.backpropagation.mistakes import no_value
from lessons.backpropagation.parser import Parser
from lessons.backpropagation.tokens import refusal_at
from lessons.kit.command_line import write_line
from lessons.kit.reply import Button, Refusal
from lessons.kit.sums import figure, term

WRITTEN = {
    "+": "{} + {}",
    "-": "{} − {}",
    "*": "{} × {}",
    "/": "{} ÷ {}",
    "^": "{}^{}",
    "negate": "−{}",
}


def written(kind: str, inputs: Sequence[str | float]) -> str:
    """One operation on names or numbers."""
    show = term if kind in WRITTEN else figure
    words = [each if isinstance(each, str) else show(each) for each in inputs]
    return WRITTEN.get(kind, kind + "({})").format(*words)


class Worked:
    """Raises a Refusal, with the place and the cause, for whatever can't be worked out."""

    def __init__(self, source: str, given: Mapping[str, float]) -> None:
        parser = Parser(source, given)
        self.source, self.graph, self.places = source, parser.graph, parser.places
        self.index_of = {node.name: i for i, node in enumerate(self.graph) if node.name}
        given = matched(given, self.index_of)
        if missing := [name for name in self.index_of if name not in given]:
            raise self._missing(missing, given)
        self.variables = {name: given[name] for name in self.index_of}
        self.unused = [name for name in given if name not in self.index_of]
        try:
            self.values = forward(self.graph, self.variables)
            gradients, self.flows = backward(self.graph, self.values)
        except NodeFailed as failure:
            attempt = written(self.graph[failure.node].kind, failure.inputs)
            cause = f"I reach `{attempt}`, and {failure}."
            raise refusal_at(source, self.places[failure.node], cause) from None
        self.value = self.values[-1]
        self.gradients = {name: gradients[i] for name, i in self.index_of.items()}
        self.varies = depends_on_variables(self.graph)
        self.forward_order = [i for i, node in enumerate(self.graph) if node.inputs]
        self.backward_order = [i for i in reversed(self.forward_order) if self.varies[i]]
        self.names = self._name_nodes()

    @property
    def last_step(self) -> int:
        return len(self.forward_order) + len(self.backward_order)

    def formula(self, index: int) -> str:
        """Such as  n1 = a × b,  or a variable's bare name."""
        node = self.graph[index]
        if not node.inputs:
            return self.names[index]
        inputs = [self.names.get(each, self.values[each]) for each in node.inputs]
        return f"{self.names[index]} = {written(node.kind, inputs)}"

    def _name_nodes(self) -> dict[int, str]:
        """Numbers have no name and no box. Results are n1, n2… unless a variable is so called."""
        taken = {name[0] for name in self.index_of if re.fullmatch(r".\d+", name)}
        letter = next(each for each in "nt" + ascii_lowercase if each not in taken)
        names = {index: name for name, index in self.index_of.items()}
        names |= {index: f"{letter}{count}" for count, index in enumerate(self.forward_order, 1)}
        return dict(sorted(names.items())) or {0: "number"}

    def _missing(self, names: list[str], given: Mapping[str, float]) -> Refusal:
        values = write_values({**given, **dict.fromkeys(names, 1)})
        mend = Button(
            label="Use 1 for what is missing", line=write_line("graph", self.source, values)
        )
        place = self.places[self.index_of[names[0]]]
        return refusal_at(self.source, place, no_value(names[0], given), mend)
