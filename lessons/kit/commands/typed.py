"""Reads text and numbers as people type them, for settings and for answers alike."""

import re
import unicodedata
from typing import NamedTuple

from lessons.kit.text import quoted

RAISED = re.compile(r"(?<=\d)(?=[⁻⁺⁰¹²³⁴-⁹])")
FRACTION_SIGN = re.compile(r"(\d{0,9})([¼-¾⅐-⅞])")
OTHER_MARKS = str.maketrans("−٫。٬、٪", "-..,,%")
LONGEST_NUMBER = 40
NUMBER = re.compile(
    r"""[=≈~]?\ ?\(?(?P<sign>[+\-–]?)\ ?
    (?:(?P<digits>[.,]?\d(?:[\d.,'’\ ]*?[\d.,])?)(?:\.\.\.)?)?
    (?:\ ?e(?P<e>[+-]?\d{1,3})
      |(?(digits)\ ?[x×*·⋅]\ ?)10\ ?(?:\^|\*\*)\ ?\(?(?P<power>[+\-–]?\d{1,3})\)?)?
    \)?\ ?(?P<percent>%)?""",
    re.VERBOSE,
)
DIGITS = re.compile(
    r"""(?P<whole>\d*|[1-9]\d{0,2}(?P<group>[.,'’\ ])\d{3}(?:(?P=group)\d{3})*)
    (?:(?!(?P=group))[.,](?P<part>\d*|(?:\d{3}\ )+\d{1,3}))?""",
    re.VERBOSE,
)
MIXED = re.compile(r"(?P<sign>-?)(?P<whole>\d{1,9}) (?P<top>\d\d?)")
THOUSANDS_OR_DECIMAL = re.compile(r"[1-9]\d{0,2}([.,])\d{3}")


class BadValue(ValueError):
    """`meant` is what the user probably wanted to type. It is offered on a button."""

    def __init__(self, text: str, meant: str | None = None) -> None:
        super().__init__(text)
        self.meant = meant


class Reading(NamedTuple):
    """A number, and what the way that it was written says about it."""

    value: float
    last_place: float = 0  # what a 1 in its last digit is worth. A fraction is exact
    is_percent: bool = False
    as_thousands: float | None = None  # 1.200 is 1200 where a point groups thousands


def tidy(raw: object) -> str:
    """Undoes what phone keyboards do to typed text. 10² stays a power, and 1½ one and a half."""
    text = FRACTION_SIGN.sub(
        lambda found: str(int(found[1] or 0) + unicodedata.numeric(found[2])),
        RAISED.sub("^", str(raw)),
    )
    return unicodedata.normalize("NFKC", text).translate(OTHER_MARKS).strip().casefold()


def read_number(raw: object, allowed: str) -> float:
    return reading_of(raw, allowed).value


def reading_of(raw: object, allowed: str) -> Reading:
    """Reads 0.5, 0,5, 1/2, 50%, 5×10⁻¹ and ≈ 0.500 alike. `allowed` ends a refusal's "Use …"."""
    text = re.sub(r"^% ?(.+)", r"\1%", " ".join(tidy(raw).split()))  # as Turkish has it
    text = re.sub(r"·(?=\d+%?$)", ".", text)
    top, *bottom = re.split(r" ?[/÷\u2044] ?", text, maxsplit=1)
    if not bottom:
        return _decimal(top, raw, allowed)
    divisor = _decimal(bottom[0].removesuffix("%"), raw, allowed).value
    if not divisor:
        raise BadValue(f"{quoted(raw)} divides by zero, so it is out of range. Use {allowed}.")
    if mixed := MIXED.fullmatch(top):
        size = int(mixed["whole"]) + int(mixed["top"]) / divisor
        value = -size if mixed["sign"] else size
    else:
        value = _decimal(top, raw, allowed).value / divisor + 0.0
    return Reading(value / 100, is_percent=True) if bottom[0].endswith("%") else Reading(value)


def _decimal(text: str, raw: object, allowed: str) -> Reading:
    number = NUMBER.fullmatch(text) if len(text) <= LONGEST_NUMBER else None
    written = number and (number["digits"] or (number["power"] and "1"))
    if not (number and written and (digits := DIGITS.fullmatch(written))):
        raise BadValue(f"{quoted(raw)} isn't a number. Use {allowed}.")
    sign, power = number["sign"], number["e"] or number["power"] or "0"
    sign, exponent = sign.replace("–", "-"), int(power.replace("–", "-"))
    exponent -= 2 if number["percent"] else 0
    whole, part = (re.sub(r"\D", "", digits[name] or "") for name in ("whole", "part"))
    as_thousands = None
    if (unclear := THOUSANDS_OR_DECIMAL.fullmatch(written)) and not exponent:
        if unclear[1] == ",":
            raise BadValue(
                f"{quoted(raw)} could be {sign}{whole}{part} or {sign}{whole}.{part}. "
                "Type the one that you mean, as I wrote it."
            )
        as_thousands = float(f"{sign}{whole}{part}")
    value = float(f"{sign}{whole}.{part}e{exponent}") + 0.0  # adding zero turns -0 into 0
    return Reading(value, float(f"1e{exponent - len(part)}"), bool(number["percent"]), as_thousands)


def as_typed(value: object) -> str:
    """Writes a setting's value so that its option reads the same value back."""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, tuple):
        has_decimals = any(isinstance(each, float) for each in value)
        return (" " if has_decimals else ",").join(map(as_typed, value)) or "none"
    return f"{value:.12g}" if isinstance(value, float) else str(value)
