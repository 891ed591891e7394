"""Puts numbers and users' text into replies, which are written in Discord's markdown."""

import difflib
import math
import re
from collections.abc import Iterable, Sequence
from itertools import takewhile

ZERO_WIDTH_SPACE = "\u200b"
JOINERS = "\u200c\u200d"  # invisible, but part of Persian names and of many emoji
SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
FENCE = "```"
MENTION = re.compile(r"(?P<kept>https?://[^\s<]+|`[^`]+`)|(?<=<)@|@(?=everyone|here)")
GAP = "\n*… Some of this is left out, to fit in one message …*\n"


def shorten(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1] + "…"


def told_apart(names: Sequence[str], limit: int = 30) -> list[str]:
    """Shortens names so that they still differ, by leaving out the words that they share."""

    def short(name: str, room: int) -> str:
        rivals = [each for each in names if each != name and each[: room - 1] == name[: room - 1]]
        if len(name) <= room or not rivals:
            return shorten(name, room)
        shared = max(sum(takewhile(bool, map(str.__eq__, name, each))) for each in rivals)
        start = max(name.rfind(" ", 0, shared) + 1, shared - room // 3)
        return shorten(f"{name[: room // 3]}…{name[start:]}", room)

    while len(set(shorts := [short(name, limit) for name in names])) < len(set(names)):
        limit += 10
    return shorts


def abridged(text: str, limit: int) -> str:
    """Leaves out the middle of a long text, since its end has the conclusion and the next step."""
    if len(text) <= limit:
        return text
    room = limit - len(GAP) - 2 * len(f"{FENCE}\n")
    head = _whole_lines(text[: room // 2])
    tail = _whole_lines(text[len(head) - room :][::-1])[::-1]
    if head.count(FENCE) % 2:
        head = f"{head}\n{FENCE}"
    if tail.count(FENCE) % 2:
        tail = f"{FENCE}\n{tail}"
    return head + GAP + tail


def _whole_lines(text: str) -> str:
    """Drops the last line, which was cut. Of a very long one, it drops only unclosed code."""
    lines, _, cut = text.rpartition("\n")
    if len(cut) < len(lines):
        return lines
    return text.rpartition("`")[0] if cut.count("`") % 2 else text


def one_line(text: str) -> str:
    """Turns line breaks, control characters and direction overrides into spaces."""
    return " ".join(_printable(text).split())


def _printable(text: str) -> str:
    return "".join(char if char.isprintable() or char in JOINERS else " " for char in text)


def quoted(text: object, limit: int = 60) -> str:
    """Writes a user's text as inline code, where markdown, links and mentions have no effect."""
    return "`" + (shorten(one_line(str(text)), limit).replace("`", "'") or " ") + "`"


def code_block(text: str) -> str:
    """Writes a user's lines as a block of code, which nothing in them can end."""
    lines = map(_printable, text.expandtabs(4).splitlines())
    inside = re.sub("`(?=`)", f"`{ZERO_WIDTH_SPACE}", "\n".join(lines))
    return f"{FENCE}py\n{inside}\n{FENCE}"


def plain(text: str, limit: int = 200) -> str:
    """Escapes a user's text, so that it has no formatting, links or mentions."""
    escaped = re.sub(r"([\\*_~`|<>\[\]#]|^-)", r"\\\1", shorten(one_line(text), limit))
    return re.sub(r"(@|:(?=//))", rf"\1{ZERO_WIDTH_SPACE}", escaped)


def without_mentions(text: str) -> str:
    """Disables the mentions in a teacher's text, and keeps its formatting and links."""
    return MENTION.sub(lambda found: found["kept"] or f"@{ZERO_WIDTH_SPACE}", text)


def number(value: float) -> str:
    """Writes about three significant digits, without an exponent at everyday sizes."""
    return with_minus(f"{value:,.0f}") if 999.5 <= abs(value) < 1e9 else figure(value, 3)


def percent(share: float) -> str:
    return f"{100 * share:.1f}".removesuffix(".0") + "%"


def capitalized(text: str) -> str:
    """Capitalizes the first letter. Unlike str.capitalize(), it leaves "ReLU" as it is."""
    return text[:1].upper() + text[1:]


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(items: Sequence[str], conjunction: str = "and") -> str:
    if len(items) < 2:
        return "".join(items)
    return f"{', '.join(items[:-1])} {conjunction} {items[-1]}"


def nearest(word: str, known: Iterable[str]) -> str | None:
    return next(iter(difflib.get_close_matches(word[:100].casefold(), list(known), n=1)), None)


def with_minus(written: str) -> str:
    """Replaces hyphens with minus signs, since a hyphen is too short to read as one."""
    return written.replace("-", "−")


def figure(value: float, digits: int = 4) -> str:
    """Writes significant digits, with a real minus sign, and 1×10⁻⁵ in place of 1e-05."""
    rounded = f"{abs(value):.{digits}g}"
    if 10**digits <= float(rounded) < 1e6:
        rounded = f"{abs(value):.0f}"
    front, _, power = (f"−{rounded}" if value < 0 else rounded).partition("e")
    return f"{front}×10{str(int(power)).translate(SUPERSCRIPTS)}" if power else front


def term(value: float, digits: int = 4) -> str:
    """Writes a figure to go beside an operator: in brackets, unless it is plain and positive."""
    text = figure(value, digits)
    return f"({text})" if value < 0 or "×" in text else text


def equals(value: float, *operands: float, digits: int = 4) -> str:
    """Writes a sum's result after =, or after ≈ where it or an operand is rounded when written."""
    if abs(value) < 1e-13 * sorted([0, 0, *map(abs, operands)])[-2]:  # two terms cancel to noise
        value = 0
    is_exact = all(math.isclose(float(f"{each:.{digits}g}"), each) for each in (value, *operands))
    return f"{'=' if is_exact else '≈'} {figure(value, digits)}"
