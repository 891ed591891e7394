"""Reads an expression into a graph. Nothing that a learner types is ever executed.

formula = step (";" step)*                          the last step is the result
step    = [name ("=" | "+=" | "-=" | "*=" | "/=")] sum
sum     = product (("+" | "-") product)*
product = signed (("*" | "/") signed | power)*      2a means 2*a
signed  = ("+" | "-") signed | power                -a^2 means -(a^2)
power   = atom [raised digits] ["^" signed]         a^b^c means a^(b^c)
atom    = number | name | function "(" sum ["," sum] ")" | "(" sum ")"
"""

import math
import re
from collections import Counter
from collections.abc import Collection

from engine.gradients.graph import FUNCTIONS, Node, needed_for
from lessons.backpropagation.reading import LOWERED, Token, refusal_at, respelled, tokenize
from lessons.kit.commands.typed import BadValue, read_number
from lessons.kit.reply import Refusal
from lessons.kit.text import listed, nearest, quoted

MAX_NODES = 100  # variables and operations
MAX_DEPTH = 20
MAX_NAME = 16
ASSIGNING = ("=", "+=", "-=", "*=", "/=")
SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
CLOSERS = {"(": ")", "[": "]", "{": "}"}
SPELLINGS = {name.replace("_", ""): name for name in FUNCTIONS} | {"ln": "log", "√": "sqrt"}


UNCLEAR_DIVISION = "is this above or below the division line? Write `(1/2)*a` or `1/(2*a)`."
UNCLEAR_POWER = "is this part of the exponent? Write `a^(2*b)` or `a^2*b`."
UNCLEAR_E = "`e` is one of your variables, so this has two meanings. Write `2*e - 3` or `0.002`."
UNCLEAR_COMMA = "inside `max`, this comma has two meanings. Write `0.5`, or `0, 5` with a space."
STRAYS = {
    "—": "your keyboard may have joined two minus signs into this dash. Write `-` or `-(-a)`.",
    ",": "a comma doesn't belong here. Only `max` takes two inputs, and values go in `values`.",
}


def function_named(text: str) -> str | None:
    return SPELLINGS.get(re.sub(r"[-_ ]", "", text).casefold())


class Parser:
    """Builds the graph. `valued` has the names with a value, so a(b + c) is read as a product."""

    def __init__(self, source: str, valued: Collection[str]) -> None:
        self.source, self.tokens = source, tokenize(source)
        self.valued = {name.casefold() for name in valued}
        self.graph: list[Node] = []
        self.places: list[Token] = []  # where each node was typed
        self.meanings: dict[str, int] = {}  # the node that each name stands for by now
        self.labels: dict[int, str] = {}  # of named steps: u, and u₂ once it is given a new value
        self.uses_of_name: Counter[str] = Counter()
        self.position = self.size = 0
        result = self._step()
        while self.next.kind == ";":
            self._take()
            if self.next.kind not in (";", "end"):
                result = self._step()
        if self.next.kind != "end":
            raise self._refuse(self.next, _unexpected(self.next))
        self.constants = [name for name, at in self.meanings.items() if self._is_number(at)]
        self._keep_only(needed_for(self.graph, result))

    def _keep_only(self, needed: list[int]) -> None:
        """Drops the steps that the result doesn't use, which leaves the result last."""
        moved = {old: new for new, old in enumerate(needed)}
        self.idle = [label for old, label in self.labels.items() if old not in moved]
        self.labels = {moved[old]: label for old, label in self.labels.items() if old in moved}
        self.places = [self.places[old] for old in needed]
        self.graph = [
            node._replace(inputs=tuple(moved[each] for each in node.inputs))
            for node in (self.graph[old] for old in needed)
        ]

    @property
    def next(self) -> Token:
        return self.tokens[self.position]

    def _take(self) -> Token:
        self.position += 1
        return self.tokens[self.position - 1]

    def _is_number(self, index: int) -> bool:
        return self.graph[index].kind == "number"

    def _step(self) -> int:
        if self.next.kind != "name" or self.tokens[self.position + 1].kind not in ASSIGNING:
            result = self._sum(0)
            if self.next.kind == ";" and self.tokens[self.position + 1].kind not in (";", "end"):
                raise self._refuse(self.next, "the step before this needs a name, as in `u = a*b`.")
            return result
        token, sign = self._take(), self._take()
        if sign.kind == "=":
            result = self._sum(0)
        else:
            result = self._add(sign, Node(sign.kind[0], (self._node_named(token), self._sum(0))))
        name = self._checked_name(token) if sign.kind == "=" else self._intended_name(token)
        self.meanings[name] = result
        if self.graph[result].inputs and result not in self.labels:
            self.uses_of_name[name] += 1
            count = self.uses_of_name[name]
            self.labels[result] = name + (str(count).translate(SUBSCRIPTS) if count > 1 else "")
        return result

    def _checked_name(self, token: Token) -> str:
        if len(token.text) > MAX_NAME:
            raise self._refuse(token, f"this name is too long. The limit is {MAX_NAME} characters.")
        return token.text

    def _intended_name(self, token: Token) -> str:
        """Returns the step's name that the token means, even if a phone has capitalized it."""
        name = token.text
        return name if name.casefold() in self.valued else respelled(name, self.meanings)

    def _node_named(self, token: Token) -> int:
        """Gives the node of a step or a variable. A name that is new is a variable."""
        if (name := self._intended_name(token)) not in self.meanings:
            self.meanings[name] = self._add(token, Node("variable", name=self._checked_name(token)))
            self.uses_of_name[name] += 1
        if self._is_number(index := self.meanings[name]):
            return self._add(token, self.graph[index])  # a copy, which a minus sign may change
        return index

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
            return self._bracketed(depth)[0]
        token = self._take()
        if token.kind == "number":
            return self._number(token)
        if token.kind != "name":
            raise self._refuse(token, _missing_operand(token))
        if token.text.casefold() in self.valued or self._intended_name(token) in self.meanings:
            return self._node_named(token)
        if function := function_named(token.text):
            count = len(FUNCTIONS[function].slopes)
            if self.next.kind not in CLOSERS:
                example = f"{function}({', '.join('xy'[:count])})"
                raise self._refuse(token, f"`{function}` needs brackets, as in `{example}`.")
            return self._add(token, Node(function, self._bracketed(depth, count)))
        if self.next.kind in CLOSERS:
            raise self._refuse(token, _unknown_function(token.text))
        return self._node_named(token)

    def _bracketed(self, depth: int, count: int = 1) -> tuple[int, ...]:
        """Reads so many inputs in brackets, with commas between."""
        first, opener, inputs = self.position, self._take(), [self._sum(depth + 1)]
        while count > 1 and self.next.kind == ",":
            self._take()
            inputs.append(self._sum(depth + 1))
        if self.next.kind in ("end", ";"):
            raise self._refuse(opener, "this bracket is never closed.")
        if (closer := self._take()).kind != CLOSERS[opener.kind]:
            raise self._refuse(closer, _unexpected(closer))
        for token in self.tokens[first : self.position]:
            if count > 1 and token.kind == "number" and "," in token.text:
                raise self._refuse(token, UNCLEAR_COMMA)
        if len(inputs) != count:
            raise self._refuse(
                opener, "`max` takes two inputs. For more, write `max(a, max(b, c))`."
            )
        return tuple(inputs)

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
        if node.kind != "number":
            self.size += 1
        if self.size > MAX_NODES:
            cause = f"this is too large. The limit is {MAX_NODES} variables and operations."
            raise self._refuse(token, cause)
        return len(self.graph) - 1

    def _refuse(self, token: Token, cause: str) -> Refusal:
        return refusal_at(self.source, token, cause)


def _unexpected(token: Token) -> str:
    if token.kind in ("stray", ","):
        usual = (
            f"I can't read {quoted(token.text)}. Use letters, numbers, brackets and `+ - * / ^`."
        )
        return STRAYS.get(token.text, usual)
    if token.kind in (")", "]", "}"):
        return "this bracket has no matching one before it."
    if token.kind in ASSIGNING:
        return (
            "`=` doesn't belong here. Put `;` between steps, as in `u = a*b; u + a`, and give the "
            "variables' numbers in `values`."
        )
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
