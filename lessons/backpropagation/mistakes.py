"""Says what is wrong at a place in an expression, and how to mend it."""

import re
from collections.abc import Collection

from engine.gradients.graph import FUNCTIONS
from lessons.backpropagation.tokens import Token
from lessons.kit.text import listed, nearest, quoted

UNCLEAR_DIVISION = "is this above or below the division line? Write `(1/2)*a` or `1/(2*a)`."
UNCLEAR_POWER = "is this part of the exponent? Write `a^(2*b)` or `a^2*b`."
UNCLEAR_E = "`e` is one of your variables, so this has two meanings. Write `2*e - 3` or `0.002`."
STRAYS = {
    "—": "your keyboard may have joined two minus signs into this dash. Write `-` or `-(-a)`.",
    ",": "a comma doesn't belong here. Each function takes one input, and values go in `values`.",
}


def unexpected(token: Token) -> str:
    if token.kind == "stray":
        usual = (
            f"I can't read {quoted(token.text)}. Use letters, numbers, brackets and `+ - * / ^`."
        )
        return STRAYS.get(token.text, usual)
    if token.kind in (")", "]", "}"):
        return "this bracket has no matching one before it."
    if token.kind == "=":
        return '`=` doesn\'t belong here. Give values apart, as in `/graph "a*b" values:"a=2 b=3"`.'
    return f"an operator, such as `*` or `+`, is missing before {quoted(token.text)}."


def missing_operand(token: Token) -> str:
    if token.kind == "stray":
        return unexpected(token)
    before = "" if token.kind == "end" else f" before {quoted(token.text)}"
    return f"a number or a variable is missing{before}."


def unknown_function(name: str) -> str:
    guess = f" Did you mean `{meant}`?" if (meant := nearest(name, FUNCTIONS)) else ""
    return (
        f"I don't know the function {quoted(name)}.{guess} There are {listed(list(FUNCTIONS))}. "
        "If it is a variable, give it a value."
    )


def no_value(name: str, valued: Collection[str]) -> str:
    text = f"{quoted(name)} has no value."
    pieces = re.findall("|".join(sorted(valued, key=len, reverse=True)), name) if valued else []
    if "".join(pieces) == name:
        return f"{text} To multiply, write {quoted('*'.join(pieces))}."
    if name == "e":
        text += " For e to the power x, write `exp(x)`."
    return f"{text} Put one in `values`, such as {quoted(name + '=1')}."
