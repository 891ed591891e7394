"""Finds the figures that a question quotes, also rounded, with a comma or without their %."""

import re
from typing import NamedTuple

from lessons.kit.commands.typed import tidy

NUMBER = re.compile(
    r"(- ?)?(?<![\w.])(\d*[.,]?\d+(?:,\d{3})*)(?:(?:e|×10\^)([-+]?\d{1,3}))?(?![a-z\d])"
)


class Quoted(NamedTuple):
    """A number's size. People drop a minus sign, but don't add one."""

    value: float
    last_place: float  # what a 1 in its last digit is worth
    is_negative: bool

    @property
    def is_distinct(self) -> bool:
        """Whether it is unlikely to be a count, or the number of a step."""
        return self.last_place < 1 or self.value > 12


def numbers_in(text: str) -> list[Quoted]:
    found = []
    for minus, digits, power in NUMBER.findall(tidy(text)):
        is_grouped = re.fullmatch(r"[1-9]\d{0,2}(,\d{3})+", digits)
        written = digits.replace(",", "") if is_grouped else digits.replace(",", ".", 1)
        whole, _, part = written.replace(",", "").partition(".")
        exponent = int(power or 0)
        size, last_place = float(f"{whole}.{part}e{exponent}"), float(f"1e{exponent - len(part)}")
        found.append(Quoted(size, last_place, bool(minus)))
    return found


def is_in(typed: Quoted, text: str, *, roughly: bool = False) -> bool:
    """Tells whether the text has the number. Roughly, it may be rounded, cut short or a share."""
    for value, _, is_negative in numbers_in(text):
        if typed.is_negative and not is_negative:
            continue
        if value == typed.value:
            return True
        for each in (value, value / 100) if "%" in text else (value,):
            gap = (each - typed.value) / typed.last_place if typed.last_place else 1
            if roughly and -0.51 < gap < 1 and abs(each - typed.value) < 0.15 * each:
                return True
    return False
