"""A question's numbers: drawn from ranges, and worked out by formula.

A formula is parsed and its tree is worked out here. It is never run as code.
"""

import ast
import math
import operator
import random
from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Annotated, Any, Self, TypeAlias

from pydantic import Field, model_validator

from lessons.kit.script.conditions import ScriptPart

Formula = Annotated[str, Field(min_length=1, max_length=200)]

OPERATORS: dict[type, Callable[..., float]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: math.pow,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
}
FUNCTIONS: dict[str, Callable[..., float]] = {
    "abs": abs,
    "min": min,
    "max": max,
    "floor": math.floor,
    "ceil": math.ceil,
    "sqrt": math.sqrt,
    "exp": math.exp,
    "ln": math.log,
    "tanh": math.tanh,
    "sigmoid": lambda x: 1 / (1 + math.exp(-x)),
    "relu": lambda x: max(0, x),
}


class NoValue(ArithmeticError):
    """A sound formula that these numbers give no value, as in a division by zero."""


class Range(ScriptPart):
    low: Annotated[float, Field(alias="from", ge=-1e9, le=1e9)]
    to: Annotated[float, Field(ge=-1e9, le=1e9)]
    step: Annotated[float, Field(ge=1e-6)] = 1

    model_config = {"serialize_by_alias": True}

    @model_validator(mode="after")
    def _runs_upwards(self) -> Self:
        if self.to < self.low:
            raise ValueError("`to` must be at least `from`")
        return self

    def draw(self, rng: random.Random) -> float:
        steps = math.floor((self.to - self.low) / self.step + 1e-9)
        return self.low + self.step * rng.randint(0, steps)


# A range, a list to pick from, or a formula of the numbers before it.
Source: TypeAlias = Range | Annotated[list[float], Field(min_length=1, max_length=50)] | Formula


def draw(
    sources: Mapping[str, Source], given: Mapping[str, float | str], rng: random.Random
) -> dict[str, float | str]:
    """Returns `given` with a value for each source. Raises NoValue."""
    numbers = dict(given)
    for name, source in sources.items():
        if isinstance(source, str):
            numbers[name] = work_out(source, numbers)
        else:
            drawn = source.draw(rng) if isinstance(source, Range) else rng.choice(source)
            numbers[name] = round(drawn, 9) + 0.0
    return numbers


def work_out(formula: str, numbers: Mapping[str, object]) -> float:
    """Evaluates a formula. Raises ValueError for a bad formula, and NoValue for bad numbers."""
    try:
        return float(f"{_value(_parsed(formula), numbers):.12g}") + 0.0
    except (TypeError, RecursionError):
        raise ValueError(f"{formula}: a function has too many or too few numbers") from None
    except SyntaxError as error:
        raise ValueError(f"{formula}: {error.msg}") from None


@lru_cache(maxsize=4096)
def _parsed(formula: str) -> ast.expr:
    written = formula.replace("^", "**").replace("×", "*").replace("÷", "/").replace("−", "-")
    return ast.parse(written, mode="eval").body


def _value(node: ast.expr, numbers: Mapping[str, Any]) -> float:
    match node:
        case ast.Constant(int() | float() as constant):
            return _finite(float, constant)
        case ast.Name(name) if isinstance(numbers.get(name), int | float):
            return float(numbers[name])
        case ast.UnaryOp(sign, one) if type(sign) in OPERATORS:
            function, parts = OPERATORS[type(sign)], [one]
        case ast.BinOp(one, sign, other) | ast.Compare(one, [sign], [other]) if (
            type(sign) in OPERATORS
        ):
            function, parts = OPERATORS[type(sign)], [one, other]
        case ast.Call(ast.Name(name), parts, []) if name in FUNCTIONS:
            function = FUNCTIONS[name]
        case _:
            raise SyntaxError(
                f"{ast.unparse(node)} isn't a number defined before it, arithmetic, or one of "
                + ", ".join(FUNCTIONS)
            )
    return _finite(function, *(_value(part, numbers) for part in parts))


def _finite(function: Callable[..., float], *values: float) -> float:
    try:
        value = float(function(*values))
    except (ArithmeticError, ValueError):
        raise NoValue from None
    if not math.isfinite(value):
        raise NoValue
    return value + 0.0
