"""Backpropagation on single numbers.

A graph is a list of nodes in which each comes after its inputs, and the last is the result.
Values flow forward through the list, and gradients flow back.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np

from engine.parts.activations import ACTIVATIONS


class Undefined(ArithmeticError):
    """There is no answer for these inputs. The message says why."""


class Operation(NamedTuple):
    apply: Callable[..., float]
    slopes: tuple[Callable[..., float], ...]  # d result / d input, one for each input


def divide(a: float, b: float) -> float:
    if b == 0:
        raise Undefined("this is a division by zero")
    return a / b


def power(a: float, b: float) -> float:
    if a == 0 and b < 0:
        raise Undefined("0 to a negative power is a division by zero")
    if a < 0 and b != int(b):
        raise Undefined("a negative number has no fractional power")
    return math.pow(a, b)


def power_slope_of_base(a: float, b: float) -> float:
    """b a^(b - 1)"""
    if a == 0 and 0 < b < 1:
        raise Undefined("a root is infinitely steep at 0, so it has no gradient")
    return b * power(a, b - 1) if b else 0.0


def power_slope_of_exponent(a: float, b: float) -> float:
    """a^b log(a)"""
    if a < 0 or a == b == 0:
        raise Undefined("the exponent has no gradient, as that needs the log of the base")
    return power(a, b) * math.log(a) if a else 0.0


def log(a: float) -> float:
    if a <= 0:
        raise Undefined(f"there is no log of {'a negative number' if a else 'zero'}")
    return math.log(a)


def sqrt(a: float) -> float:
    if a < 0:
        raise Undefined("there is no square root of a negative number")
    return math.sqrt(a)


def sigmoid(a: float) -> float:
    """1 / (1 + exp(-a)), in a form that stays exact near 0, where a log may follow."""
    return math.exp(min(a, 0)) / (1 + math.exp(-abs(a)))


def max_slope(a: float, other: float) -> float:
    """The larger input gets the whole gradient. At a tie they share it, as in PyTorch."""
    if a == other:
        return 0.5
    return 1.0 if a > other else 0.0


def _activation(name: str) -> Operation:
    apply, slope = ACTIVATIONS[name]
    return Operation(
        lambda a: float(apply(np.array(a, float))),
        (lambda a: float(slope(np.array(a, float), apply(np.array(a, float)))),),
    )


FUNCTIONS = {
    "exp": Operation(math.exp, (math.exp,)),
    "log": Operation(log, (lambda a: 1 / a,)),
    "sqrt": Operation(sqrt, (lambda a: power_slope_of_base(a, 0.5),)),
    "sin": Operation(math.sin, (math.cos,)),
    "cos": Operation(math.cos, (lambda a: -math.sin(a),)),
    "abs": Operation(abs, (lambda a: float(np.sign(a)),)),
    "max": Operation(max, (max_slope, lambda a, b: max_slope(b, a))),
    **{name.replace("-", "_"): _activation(name) for name in ACTIVATIONS},
    "sigmoid": Operation(sigmoid, (lambda a: sigmoid(a) * sigmoid(-a),)),
}

OPERATIONS = {
    "+": Operation(lambda a, b: a + b, (lambda a, b: 1.0, lambda a, b: 1.0)),
    "-": Operation(lambda a, b: a - b, (lambda a, b: 1.0, lambda a, b: -1.0)),
    "*": Operation(lambda a, b: a * b, (lambda a, b: b, lambda a, b: a)),
    "/": Operation(divide, (lambda a, b: 1 / b, lambda a, b: -(a / b) / b)),
    "^": Operation(power, (power_slope_of_base, power_slope_of_exponent)),
    "negate": Operation(lambda a: -a, (lambda a: -1.0,)),
    **FUNCTIONS,
}


class Node(NamedTuple):
    kind: str  # "variable", "number", or one of OPERATIONS
    inputs: tuple[int, ...] = ()  # positions in the graph
    name: str = ""  # of a variable
    number: float = 0.0


Graph: TypeAlias = Sequence[Node]


class ChainStep(NamedTuple):
    """One use of the chain rule: a node passes  local * incoming  back to one of its inputs."""

    node: int
    to: int
    local: float  # d node / d input
    incoming: float  # d result / d node
    before: float | None  # what the input had already got from its other uses, if any

    @property
    def share(self) -> float:
        return self.local * self.incoming

    @property
    def total(self) -> float:
        """The input's gradient so far. A value that is used twice gets both shares."""
        return (self.before or 0.0) + self.share


class NodeFailed(ArithmeticError):
    def __init__(self, node: int, inputs: Sequence[float], cause: str) -> None:
        super().__init__(cause)
        self.node, self.inputs = node, inputs


def forward(graph: Graph, variables: Mapping[str, float]) -> list[float]:
    """The value of every node."""
    values: list[float] = []
    for index, node in enumerate(graph):
        if node.inputs:
            inputs = [values[each] for each in node.inputs]
            values.append(_checked(OPERATIONS[node.kind].apply, index, inputs, "result"))
        else:
            values.append(variables[node.name] if node.kind == "variable" else node.number)
    return values


def backward(graph: Graph, values: Sequence[float]) -> tuple[dict[int, float], list[ChainStep]]:
    """Returns d result / d node for all but the constants, and each use of the chain rule."""
    gradients = {len(graph) - 1: 1.0}  # the result changes exactly as fast as itself
    steps = []
    varies = depends_on_variables(graph)
    for index, node in reversed(list(enumerate(graph))):
        inputs = [values[each] for each in node.inputs]
        for position, to in enumerate(node.inputs):
            if varies[to]:
                local = _checked(OPERATIONS[node.kind].slopes[position], index, inputs, "gradient")
                step = ChainStep(index, to, local, gradients[index], gradients.get(to))
                if not math.isfinite(step.total):
                    raise _overflow(index, inputs, "gradient")
                gradients[to] = step.total
                steps.append(step)
    return gradients, steps


def depends_on_variables(graph: Graph) -> list[bool]:
    """Marks the nodes that a variable can change. The others need no gradient."""
    varies: list[bool] = []
    for node in graph:
        varies.append(node.kind == "variable" or any(varies[each] for each in node.inputs))
    return varies


def needed_for(graph: Graph, result: int) -> list[int]:
    """Lists, in order, the nodes that this one is worked out from, and itself."""
    needed = {result}
    for index in reversed(range(result + 1)):
        if index in needed:
            needed.update(graph[index].inputs)
    return sorted(needed)


def finite_difference(graph: Graph, variables: Mapping[str, float], name: str, h: float) -> float:
    """A gradient without calculus: nudge one variable both ways, and divide rise by run."""
    above = forward(graph, {**variables, name: variables[name] + h})[-1]
    below = forward(graph, {**variables, name: variables[name] - h})[-1]
    return (above - below) / (2 * h)


def _checked(function: Callable[..., float], node: int, inputs: list[float], what: str) -> float:
    try:
        with np.errstate(all="ignore"):
            answer = function(*inputs)
    except Undefined as error:
        raise NodeFailed(node, inputs, str(error)) from None
    except OverflowError:
        answer = math.inf
    if not math.isfinite(answer):
        raise _overflow(node, inputs, what)
    return answer


def _overflow(node: int, inputs: list[float], what: str) -> NodeFailed:
    return NodeFailed(
        node, inputs, f"the {what} overflows: it is too large for a computer's numbers"
    )
