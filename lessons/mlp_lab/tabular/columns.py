"""Reads cells however people write them, and finds what a column holds and its decimal mark."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from itertools import compress
from typing import NamedTuple

import numpy as np

from engine.arrays import Array
from lessons.kit.commands.answers import answer
from lessons.kit.reply import Refusal
from lessons.kit.text import quoted, shorten
from lessons.kit.uploads.grid import fold, tidy_cell
from lessons.mlp_lab.tabular.table import Column, Notation

ERRORS = {"#n/a", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!", "#nv"}
MISSING = {"", "na", "n/a", "n.a.", "<na>", "nan", "null", "?", ".", "\\n", *ERRORS}
# Among words, these can be answers in their own right.
MISSING_AMONG_NUMBERS = {*MISSING, "none", "nil", "missing", "unknown", "-", "--", "–", "—", ".."}
LARGEST = 1e100
MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
DATE = re.compile(
    r"(\d{1,4}[-/.]\d\d?[-/.]\d{1,4}|\d\d?:\d\d|\d{4}[-/]\d\d$|\d{4}年\d\d?月"
    rf"|\d\d?\.?[ -]{MONTH},?[ -]\d\d|{MONTH}[ -]\d\d?,? \d{{4}}).*"
)
PLAIN = re.compile(r"-?[0-9]{1,50}(?:[.,][0-9]{1,50})?")
LIKE_THOUSANDS = re.compile(r"-?[1-9][0-9]{0,2}[.,][0-9]{3}")
CURRENCY = r"(?:[a-z]{0,2}[$€£¥₹₩₽₺₪฿]|(?:usd|eur|gbp|chf) ?)"
DRESSED = re.compile(
    rf"(?P<minus>-)?\+? ?(?P<currency>{CURRENCY})? ?(?P<inner_minus>-)?"
    r"(?P<digits>[.,]?[0-9](?:[0-9.,'’ ]*[0-9])?\.?)(?P<power>e[-+]?[0-9]{1,3})?(?P<last_minus>-)?"
    r" ?(?P<unit>[%$€£¥₹₩₽₺₪฿]|°?[^\W\d_]{1,6}(?:/[^\W\d_]{1,3})?[23]?|°)?"
)
FORMS = {
    mark: re.compile(rf"(\d*|[1-9]\d{{0,2}}([{other}'’ ]\d\d\d?)*[{other}'’ ]\d{{3}})(\{mark}\d*)?")
    for mark, other in (".,", ",.")
}
# A column of numbers may have this share of cells that aren't, such as "about 12".
STRAY_SHARE = 0.05
LONGEST_NAME = 100


class Reading(NamedTuple):
    """1,234 has two readings, 1,5 has one, and 15 reads the same both ways. NaN is no reading."""

    with_point: float  # if the decimal mark is a point
    with_comma: float
    unit: str = ""


NO_NUMBER = Reading(math.nan, math.nan)


def read_plain_numbers(texts: Sequence[str]) -> tuple[Array, Array]:
    """Reads cells that match PLAIN both ways. Nearly all match, so this is done in bulk."""
    joined = "\n".join(texts)
    values = np.array(joined.replace(",", ".").split(), float)
    grouped = np.fromiter(map(bool, map(LIKE_THOUSANDS.fullmatch, texts)), bool)
    otherwise = np.where(grouped, (1000 * values).round(), np.nan)
    has_comma, has_point = (np.array([mark in text for text in texts], bool) for mark in ",.")
    return np.where(has_comma, otherwise, values), np.where(has_point, otherwise, values)


def read_number(folded: str) -> Reading:
    text = folded.replace("−", "-").replace("–", "-")
    if text.startswith("(") and text.endswith(")"):
        text = "-" + text[1:-1]
    if len(text) > 110 or not (parts := DRESSED.fullmatch(text)):
        return NO_NUMBER
    sign = -1 if parts["minus"] or parts["inner_minus"] or parts["last_minus"] else 1

    def value_with(mark: str) -> float:
        if not FORMS[mark].fullmatch(parts["digits"]):
            return math.nan
        bare = re.sub(rf"[^\d{mark}]", "", parts["digits"]).replace(mark, ".")
        value = sign * float(bare + (parts["power"] or ""))
        # Nobody groups thousands before an exponent.
        grouped = parts["power"] and len(bare) != len(parts["digits"])
        return value if abs(value) <= LARGEST and not grouped else math.nan

    unit = (parts["currency"] or "").strip() + (parts["unit"] or "")
    return Reading(value_with("."), value_with(","), unit)


class TextColumn:
    """Each distinct cell is read once. `codes` says which of them each row has."""

    def __init__(self, name: str, texts: Sequence[str], row_numbers: Sequence[int]) -> None:
        self.name, self.texts, self.row_numbers = name, texts, row_numbers
        places = {text: place for place, text in enumerate(dict.fromkeys(texts))}
        self.codes = np.fromiter(map(places.__getitem__, texts), np.uint16, len(texts))
        self.distinct = list(places)
        self.counts = np.bincount(self.codes)
        plain = np.fromiter(map(bool, map(PLAIN.fullmatch, places)), bool)
        self.with_point, self.with_comma = np.empty((2, len(places)))
        readings = read_plain_numbers(list(compress(places, plain)))
        self.with_point[plain], self.with_comma[plain] = readings
        self.blank, dates = np.zeros((2, len(places)), bool)
        self.units = units = np.full(len(places), "", object)
        for place in np.flatnonzero(~plain).tolist():
            text = fold(self.distinct[place])
            self.with_point[place], self.with_comma[place], units[place] = read_number(text)
            self.blank[place] = text in MISSING_AMONG_NUMBERS
            dates[place] = bool(DATE.fullmatch(text))
        self.holds_dates = 2 * self._rows_with(dates) > self._rows_with(~self.blank)
        self.is_number = ~(np.isnan(self.with_point) & np.isnan(self.with_comma))
        self.other_unit = self._has_odd_unit(units)
        self.is_number &= ~self.other_unit

    def _rows_with(self, chosen: Array) -> int:
        return int(self.counts[chosen].sum())

    def _has_odd_unit(self, units: Array) -> Array:
        """Spots mixed units. A bare number fits in with money, but not with 12% or 5k."""
        named = set(units) - {""}
        if len(named) <= 1 and not any(unit[-1].isalpha() or unit == "%" for unit in named):
            return np.zeros(len(units), bool)
        uses: Counter[str] = Counter()
        for unit, count in zip(units, self.counts * self.is_number, strict=True):
            uses[unit] += count
        return self.is_number & (units != uses.most_common(1)[0][0])

    @property
    def strays(self) -> Array:
        return ~self.is_number & ~self.blank

    @cached_property
    def holds_numbers(self) -> bool:
        numbers, strays = self._rows_with(self.is_number), self._rows_with(self.strays)
        return numbers > strays and strays <= max(1, STRAY_SHARE * (numbers + strays))

    @property
    def partly_numbers(self) -> bool:
        return 2 * self._rows_with(self.is_number | self.other_unit) > self._rows_with(~self.blank)

    @property
    def decimal_marks(self) -> set[str]:
        """Those that some cell can't be read without."""
        lacking = {"point": np.isnan(self.with_comma), "comma": np.isnan(self.with_point)}
        return {mark for mark, where in lacking.items() if (where & self.is_number).any()}

    @property
    def ambiguous(self) -> Array:
        return self.is_number & (np.abs(self.with_point - self.with_comma) > 0)

    def first(self, chosen: Array) -> tuple[int, str]:
        """Returns the row number and text of the first of these distinct cells."""
        row = int(chosen[self.codes].argmax())
        return self.row_numbers[row], self.texts[row]

    def numbers(self, mark: str) -> Array:
        """Reads each distinct cell with this decimal mark, or with the other where it can't be."""
        usual, other = (self.with_point, self.with_comma)[:: 1 if mark == "point" else -1]
        return np.asarray(np.where(np.isnan(usual), other, usual) + 0.0)

    def as_numbers(self, mark: str) -> Column:
        values = np.where(self.is_number, self.numbers(mark), np.nan)
        notation = Notation(mark, max(self.units[self.is_number], default=""))
        return Column(self.name, values[self.codes], notation=notation)

    @cached_property
    def no_category(self) -> Array:
        folded = list(map(fold, self.distinct))
        missing = MISSING if "+" in folded else {*MISSING, "-", "--", "–", "—"}
        return np.array([text in missing for text in folded], bool)

    def as_categories(self) -> Column:
        """Spellings that differ in case, spaces or a full stop are one, under the commonest."""
        cells = zip(self.distinct, self.no_category, strict=True)
        keys = [None if missing else fold(cell).rstrip(".") for cell, missing in cells]
        spellings: dict[str, str] = {}
        for place in np.argsort(-self.counts, kind="stable"):
            if (key := keys[place]) is not None:
                spellings.setdefault(key, shorten(tidy_cell(self.distinct[place]), LONGEST_NAME))
        order = {key: place for place, key in enumerate(sorted(spellings))}
        values = np.array([np.nan if key is None else order[key] for key in keys], float)
        pairs = zip(map(tidy_cell, self.distinct), keys, strict=True)
        names = {cell: spellings[key] for cell, key in pairs if key is not None}
        notation = Notation(spellings=[each for each in names.items() if each[0] != each[1]])
        return Column(
            self.name, values[self.codes], tuple(map(spellings.__getitem__, order)), notation
        )


def marks_in(columns: Sequence[TextColumn]) -> set[str]:
    return {mark for each in columns if each.holds_numbers for mark in each.decimal_marks}


def decimal_mark(column: TextColumn, in_file: set[str], separator: str, told: str | None) -> str:
    """Decides by the column's cells, or else by other columns. A workbook has no separator."""
    if len(own := column.decimal_marks) == 1:
        return own.pop()
    if not column.ambiguous.any():
        return told or max(in_file, default="point")
    row, text = column.first(column.ambiguous)
    if not separator:
        # A workbook's number cells always come with points, and say nothing about its text cells.
        in_file = {"point"} if "." in text else in_file - {"point"}
        told = None if "." in text else told
    if told:
        return told
    if not own and len(in_file) == 1:
        return next(iter(in_file))
    if not own and not in_file and "." in text and _points_are_usual(column, separator):
        return "point"
    place = column.distinct.index(text)
    point, comma = f"{column.with_point[place]:g}", f"{column.with_comma[place]:g}"
    raise Refusal(
        f"Row {row:,} of {quoted(column.name)} has {quoted(text)}, which could be {point} "
        f"(`decimal:point`) or {comma} (`decimal:comma`). Which is it?",
        answer(f"It is {point}", decimal="point"),
        answer(f"It is {comma}", decimal="comma"),
    )


def _points_are_usual(column: TextColumn, separator: str) -> bool:
    """Semicolons come from places that write 1.234 for 1234, and so does 950 beside 1.050."""
    whole = column.is_number & ~column.ambiguous
    return separator == "," or (separator != ";" and not np.any(column.with_point[whole]))
