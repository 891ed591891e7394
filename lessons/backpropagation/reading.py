"""Reads what a learner types, as phones and textbooks write it: tokens, values and names."""

import math
import re
import unicodedata
from collections.abc import Collection, Mapping
from typing import NamedTuple

from lessons.kit.commands.typed import BadValue, read_number
from lessons.kit.commands.values import Text
from lessons.kit.reply import Button, Refusal
from lessons.kit.text import listed, quoted

LETTER = "A-Za-zÀ-ÖØ-öø-ɏΑ-ωЁ-ё"
NAME = rf"[{LETTER}][{LETTER}0-9_]*"
RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹⁻"
LOWERED = str.maketrans(RAISED, "0123456789-")
SIGNS = str.maketrans("−–‐×·⋅∙∗✕✖÷∕⁄ˆ", "---*******///^")
TOKEN = re.compile(
    rf"(?P<number>(?:[0-9]+(?:[.,][0-9]+|\.)?|\.[0-9]+)(?:[eE][+-]?[0-9]+)?)"
    rf"|(?P<name>(?i:leaky[- ]relu)\b|{NAME}|√)"
    rf"|(?P<raised>⁻?[{RAISED[:-1]}]+)"
    r"|(?P<sign>\*\*|[-+*/]=|[-+*/^=;,()\[\]{}])"
    r"|(?P<stray>\S)"
)
SHOWN_AROUND = 15
ASSIGNMENT = re.compile(rf"(?<![\w.])({NAME})\s*[=:]")
BETWEEN = " ,;"
OPEN_ENDS = tuple("+-*/^=,;")
CONTINUATIONS = ("+", "- ", "*", "/", "^", "=", ";")


class Token(NamedTuple):
    kind: str  # "number", "name", "raised", "stray", "end", or the sign itself
    text: str
    start: int

    @property
    def end(self) -> int:
        return self.start + len(self.text)


def plain_characters(text: str) -> str:
    """Replaces look-alike characters one for one, so positions hold. It keeps the ² of a²."""

    def plain(char: str) -> str:
        usual = char if char in RAISED else unicodedata.normalize("NFKC", char)
        if not char.isprintable() or char == "\ufe0f":
            return " "
        return usual if len(usual) == 1 else char

    return "".join(map(plain, text)).translate(SIGNS)


def in_one_line(source: str, limit: int) -> str:
    """Puts `;` between lines, unless an operator or an open bracket carries the step on."""
    text = ""
    for line in filter(None, map(str.strip, source.splitlines())):
        before, after = plain_characters(text), plain_characters(line)
        is_open = sum(map(before.count, "([{")) > sum(map(before.count, ")]}"))
        goes_on = is_open or before.endswith(OPEN_ENDS) or after.startswith(CONTINUATIONS)
        text += f" {line}" if goes_on or not text else f"; {line}"
    return text.strip() if len(text) <= limit else text.strip().replace("; ", ";")


def tokenize(source: str) -> list[Token]:
    tokens = []
    for match in TOKEN.finditer(plain_characters(source)):
        kind = match[0].replace("**", "^") if match.lastgroup == "sign" else str(match.lastgroup)
        tokens.append(Token(kind, match[0], match.start()))
    return [*tokens, Token("end", "", len(source))]


def refusal_at(source: str, token: Token, cause: str, *buttons: Button) -> Refusal:
    """Makes a refusal that quotes the formula, with an arrow under the token."""
    first, last = max(0, token.start - SHOWN_AROUND), token.start + SHOWN_AROUND
    shown = "".join(char if char.isprintable() else " " for char in source[first:last])
    lead = "…" if first else ""
    shown = lead + shown.replace("`", "'") + ("…" if last < len(source) else "")
    pointer = " " * (len(lead) + token.start - first) + "↑"
    place = "At the end" if token.kind == "end" else f"At character {token.start + 1}"
    return Refusal(f"{place}: {cause}\n```\n{shown}\n{pointer}\n```", *buttons)


def read_values(text: str) -> dict[str, float]:
    """Reads  a=2 b=-3.  Cutting at each name, not at commas, lets a=0,5 have its decimal comma."""
    before, *parts = ASSIGNMENT.split(plain_characters(text).strip('"“”{}'))
    if before.strip(BETWEEN) or not parts:
        raise Refusal(f"I can't read {quoted(before)}. Give each value a name, as in `a=2 b=-3`.")
    values: dict[str, float] = {}
    for name, written in zip(parts[::2], parts[1::2], strict=True):
        if name in values:
            raise Refusal(f"{quoted(name)} is given two values.")
        if not (number := re.sub(r"^ *([+-]?) *", r"\1", written).rstrip(BETWEEN)):
            raise Refusal(f"{quoted(name)} has no value after its `=`.")
        try:
            values[name] = read_number(number, "values such as `a=2 b=-0.5`")
        except BadValue as error:
            raise Refusal(f"The value of {quoted(name)}: {error}") from None
        if not math.isfinite(values[name]):
            raise Refusal(f"The value of {quoted(name)} overflows: it is too large to store.")
    return values


def write_values(values: Mapping[str, float]) -> str:
    return " ".join(f"{name}={value:.12g}" for name, value in values.items())


def respelled(name: str, names: Collection[str]) -> str:
    """Finds the one of `names` that is meant. Phones capitalize a first letter unasked."""
    alike = [each for each in names if each.casefold() == name.casefold()]
    return alike[0] if len(alike) == 1 else name


def matched(values: Mapping[str, float], names: Collection[str]) -> dict[str, float]:
    """Corrects the case of the values' names to that in `names`, unless two would then clash."""
    found: dict[str, float] = {}
    for name, value in values.items():
        meant = respelled(name, names)
        found[name if meant in values or meant in found else meant] = value
    return found


def read_names(text: str, names: Collection[str]) -> tuple[str, ...]:
    typed = [respelled(each, names) for each in re.findall(r"[^ ,;]+", plain_characters(text))]
    if [each.casefold() for each in typed] == ["none"]:
        return ()
    require_known(typed, names)
    return tuple(name for name in names if name in typed)


class Assignments(Text):
    """Text such as a=2 b=-3."""

    def parse(self, raw: object) -> str:
        read_values(text := super().parse(raw))
        return text


class Names(Text):
    """Variables' names, without values."""

    def parse(self, raw: object) -> str:
        text = super().parse(raw)
        if not re.fullmatch(rf"(?:{NAME}\b|[{BETWEEN}])++", plain_characters(text)):
            raise BadValue(f"{quoted(text)} won't work here. Give only names, as in `x y`.")
        return text


def require_known(typed: Collection[str], names: Collection[str]) -> None:
    if unknown := [name for name in typed if name not in names]:
        known = listed([quoted(name) for name in names]) or "none"
        raise Refusal(f"Your graph has no variable {quoted(unknown[0])}. It has {known}.")
