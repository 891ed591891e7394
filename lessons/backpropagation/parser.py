"""Reads an expression into a graph. Nothing that a learner types is ever executed.

sum     = product (("+" | "-") product)*
product = signed (("*" | "/") signed | power)*      2a means 2*a
signed  = ("+" | "-") signed | power                -a^2 means -(a^2)
power   = atom [raised digits] ["^" signed]         a^b^c means a^(b^c)
atom    = number | variable | function "(" sum ")" | "(" sum ")"
"""

import math
import re
from collections.abc import Collection

from engine.gradients.graph import FUNCTIONS, Node
from lessons.backpropagation.reading import LOWERED, Token, refusal_at, tokenize
from lessons.kit.commands.values import BadValue, read_number
from lessons.kit.reply import Refusal
from lessons.kit.text import listed, nearest, quoted

MAX_NODES = 36  # variables and operations: as many as one picture can show on a phone
MAX_DEPTH = 20
MAX_NAME = 16
CLOSERS = {"(": ")", "[": "]", "{": "}"}
SPELLINGS = {name.replace("_", ""): name for name in FUNCTIONS} | {"ln": "log", "√": "sqrt"}


UNCLEAR_DIVISION = "is this above or below the division line? Write `(1/2)*a` or `1/(2*a)`."
UNCLEAR_POWER = "is this part of the exponent? Write `a^(2*b)` or `a^2*b`."
UNCLEAR_E = "`e` is one of your variables, so this has two meanings. Write `2*e - 3` or `0.002`."
STRAYS = {
    "—": "your keyboard may have joined two minus signs into this dash. Write `-` or `-(-a)`.",
    ",": "a comma doesn't belong here. Each function takes one input, and values go in `values`.",
}


def function_named(text: str) -> str | None:
    return SPELLINGS.get(re.sub(r"[-_ ]", "", text).casefold())


class Parser:
    """Builds the graph. `valued`, the names with a value, tells a(b + c) from a function."""

    def __init__(self, source: str, valued: Collection[str]) -> None:
        self.source, self.tokens = source, tokenize(source)
        self.valued = {name.casefold() for name in valued}
        self.graph: list[Node] = []
        self.places: list[Token] = []  # where each node was typed
        # A formula may be copied with its name, as in  loss = ...
        self.position = 2 if [token.kind for token in self.tokens[:2]] == ["name", "="] else 0
        self._sum(0)
        if self.next.kind != "end":
            raise self._refuse(self.next, _unexpected(self.next))

    @property
    def next(self) -> Token:
        return self.tokens[self.position]

    def _take(self) -> Token:
        self.position += 1
        return self.tokens[self.position - 1]

    def _sum(self, depth: int) -> int:
        left = self._product(depth)
        while self.next.kind in ("+", "-"):
            sign = self._take()
            left = self._add(sign, Node(sign.kind, (left, self._product(depth))))
        return left

    def _product(self, depth: int) -> int:
        left, divided = self._signed(depth), False
        while self.next.kind in ("*", "/", "name", *CLOSERS):
            sign = self._take() if self.next.kind in ("*", "/") else self.next._replace(kind="")
            if divided and not sign.kind:
                raise self._refuse(sign, UNCLEAR_DIVISION)
            divided = sign.kind == "/"
            left = self._add(sign, Node(sign.kind or "*", (left, self._signed(depth))))
        return left

    def _signed(self, depth: int) -> int:
        if depth > MAX_DEPTH:
            raise self._refuse(
                self.next, f"this is nested too deep. The limit is {MAX_DEPTH} levels."
            )
        if self.next.kind not in ("+", "-"):
            return self._power(depth)
        sign, inner = self._take(), self._signed(depth + 1)
        if sign.kind == "+":
            return inner
        if (node := self.graph[inner]).kind == "number":
            self.graph[inner] = node._replace(number=-node.number)
            return inner
        return self._add(sign, Node("negate", (inner,)))

    def _power(self, depth: int) -> int:
        base = self._atom(depth)
        if self.next.kind == "raised":
            raised = self._take()
            base = self._add(raised, Node("^", (base, self._number(raised))))
        if self.next.kind != "^":
            return base
        sign, exponent = self._take(), self._signed(depth + 1)
        last = self.tokens[self.position - 1]
        if last.kind == "number" and self.next.kind == "name" and last.end == self.next.start:
            raise self._refuse(self.next, UNCLEAR_POWER)
        return self._add(sign, Node("^", (base, exponent)))

    def _atom(self, depth: int) -> int:
        if self.next.kind in CLOSERS:
            return self._bracketed(depth)
        token = self._take()
        if token.kind == "number":
            return self._number(token)
        if token.kind != "name":
            raise self._refuse(token, _missing_operand(token))
        if function := function_named(token.text):
            if self.next.kind not in CLOSERS:
                raise self._refuse(token, f"`{function}` needs brackets, as in `{function}(x)`.")
            return self._add(token, Node(function, (self._bracketed(depth),)))
        if self.next.kind in CLOSERS and token.text.casefold() not in self.valued:
            raise self._refuse(token, _unknown_function(token.text))
        if len(token.text) > MAX_NAME:
            raise self._refuse(token, f"this name is too long. The limit is {MAX_NAME} characters.")
        variable = Node("variable", name=token.text)
        return self.graph.index(variable) if variable in self.graph else self._add(token, variable)

    def _bracketed(self, depth: int) -> int:
        opener, inner = self._take(), self._sum(depth + 1)
        if self.next.kind == "end":
            raise self._refuse(opener, "this bracket is never closed.")
        if (closer := self._take()).kind != CLOSERS[opener.kind]:
            raise self._refuse(closer, _unexpected(closer))
        return inner

    def _number(self, token: Token) -> int:
        if re.search(r"[eE][+-]", token.text) and "e" in self.valued:
            raise self._refuse(token, UNCLEAR_E)
        try:
            number = read_number(token.text.translate(LOWERED), "a shorter one")
        except BadValue as error:
            raise self._refuse(token, str(error)) from None
        if not math.isfinite(number):
            raise self._refuse(token, f"{quoted(token.text)} overflows: it is too large to store.")
        return self._add(token, Node("number", number=number))

    def _add(self, token: Token, node: Node) -> int:
        self.graph.append(node)
        self.places.append(token)
        if sum(each.kind != "number" for each in self.graph) > MAX_NODES:
            cause = f"this is too large to draw. The limit is {MAX_NODES} variables and operations."
            raise self._refuse(token, cause)
        return len(self.graph) - 1

    def _refuse(self, token: Token, cause: str) -> Refusal:
        return refusal_at(self.source, token, cause)


def _unexpected(token: Token) -> str:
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


def _missing_operand(token: Token) -> str:
    if token.kind == "stray":
        return _unexpected(token)
    before = "" if token.kind == "end" else f" before {quoted(token.text)}"
    return f"a number or a variable is missing{before}."


def _unknown_function(name: str) -> str:
    guess = f" Did you mean `{meant}`?" if (meant := nearest(name, FUNCTIONS)) else ""
    return (
        f"I don't know the function {quoted(name)}.{guess} There are {listed(list(FUNCTIONS))}. "
        "If it is a variable, give it a value."
    )
