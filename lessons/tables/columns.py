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
from lessons.kit.text import quoted
from lessons.tables.dates import DAY_FIRST, MONTH_FIRST, date_of_number, read_date
from lessons.tables.files.grid import fold
from lessons.tables.table import Column, Notation

ERRORS = {"#n/a", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!", "#nv"}
MISSING = {"", "na", "n/a", "n.a.", "<na>", "nan", "null", "?", ".", "\\n", *ERRORS}
# Among words, these can be answers in their own right.
MISSING_AMONG_NUMBERS = {*MISSING, "none", "nil", "missing", "unknown", "error", "--", "..", *"-–—"}
LARGEST = 1e100
CLOCK = re.compile(r"\d\d?:\d\d.*")
PLAIN = re.compile(r"-?[0-9]{1,50}(?:[.,][0-9]{1,50})?")
LIKE_THOUSANDS = re.compile(r"-?[1-9][0-9]{0,2}[.,][0-9]{3}")
PADDED = re.compile(r"\.\d\d0")
ZERO_IN_FRONT = re.compile(r" *0[0-9]+ *")
# A sign that a code page lacks is saved as a question mark.
SIGNS = "$€£¥₹₩₽₺₪฿?\ufffd"
CURRENCY = rf"(?:[a-z]{{0,2}}[{SIGNS}]|(?:usd|eur|gbp|chf) ?)"
DRESSED = re.compile(
    rf"(?P<minus>-)?\+? ?(?P<currency>{CURRENCY})? ?(?P<inner_minus>-)?"
    r"(?P<digits>[.,]?[0-9](?:[0-9.,'’ ]*[0-9])?\.?)(?P<power>e[-+]?[0-9]{1,3})?(?P<last_minus>-)?"
    r" ?(?P<unit>[%$€£¥₹₩₽₺₪฿]|°?[^\W\d_]{1,6}(?:/[^\W\d_]{1,3})?[23]?|°)?"
)
FORMS = {
    mark: re.compile(rf"(\d*|[1-9]\d{{0,2}}([{other}'’ ]\d\d\d?)*[{other}'’ ]\d{{3}})(\{mark}\d*)?")
    for mark, other in (".,", ",.")
}
# Where these are the money, a comma groups thousands.
WITH_DECIMAL_POINT = {"$", "us$", "usd", "£", "gbp", "¥", "₹", "₩"}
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

    def __init__(
        self,
        name: str,
        texts: Sequence[str],
        row_numbers: Sequence[int],
        markers: Sequence[str] = (),
    ) -> None:
        """`markers` are folded cells that mean "missing", besides the usual ones."""
        self.markers = markers
        self.name, self.texts, self.row_numbers = name, texts, row_numbers
        places = {text: place for place, text in enumerate(dict.fromkeys(texts))}
        self.codes = np.fromiter(map(places.__getitem__, texts), np.uint16, len(texts))
        self.distinct = list(places)
        self.counts = np.bincount(self.codes)
        plain = np.fromiter(map(bool, map(PLAIN.fullmatch, places)), bool)
        self.with_point, self.with_comma = np.empty((2, len(places)))
        readings = read_plain_numbers(list(compress(places, plain)))
        self.with_point[plain], self.with_comma[plain] = readings
        self.blank, clocks = np.zeros((2, len(places)), bool)
        self._dates = np.full((len(places), 2), np.nan)
        self.units = units = np.full(len(places), "", object)
        for place in np.flatnonzero(~plain).tolist():
            text = fold(self.distinct[place])
            self.with_point[place], self.with_comma[place], units[place] = read_number(text)
            self.blank[place] = text in MISSING_AMONG_NUMBERS
            if np.isnan(self.with_point[place]):
                self._dates[place], clocks[place] = read_date(text), bool(CLOCK.fullmatch(text))
        if markers:
            marked = np.array([fold(cell) in markers for cell in places], bool)
            self.with_point[marked] = self.with_comma[marked] = self._dates[marked] = np.nan
            self.blank |= marked
        dates, filled = ~np.isnan(self._dates).all(axis=1), self._rows_with(~self.blank)
        self.holds_dates = 2 * self._rows_with(dates) > filled
        self.holds_clock_times = 2 * self._rows_with(clocks) > filled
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
        padded = (len(cell.strip()) for cell in filter(ZERO_IN_FRONT.fullmatch, self.distinct))
        unit, digits = max(self.units[self.is_number], default=""), max(padded, default=0)
        notation = Notation(mark, unit, missing=self.markers, digits=digits)
        return Column(self.name, values[self.codes], notation=notation)

    @cached_property
    def no_category(self) -> Array:
        folded = list(map(fold, self.distinct))
        missing = MISSING if "+" in folded else {*MISSING, "-", "--", "–", "—"}
        return np.array([text in missing or text in self.markers for text in folded], bool)

    def dates(self, order: str) -> Array:
        """Reads each distinct cell as a date. Where the order is open, 01/02/2024 is none."""
        day, month = self._dates.T
        either = np.where(np.abs(day - month) > 0, np.nan, np.fmax(day, month))
        values = {DAY_FIRST: day, MONTH_FIRST: month}.get(order, either).copy()
        values[self.is_number] = list(map(date_of_number, self.numbers("point")[self.is_number]))
        return values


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
        # A workbook's number cells come with points and no last zero, and say nothing of its text.
        if "." in text and not any(map(PADDED.search, compress(column.distinct, column.ambiguous))):
            return "point"
        in_file = in_file - {"point"}
    if told:
        return told
    if "," in text and WITH_DECIMAL_POINT & set(column.units):
        in_file = in_file | {"point"}
    if not in_file and "." in text and _points_are_usual(column, separator):
        in_file = {"point"}
    if not own and len(in_file) == 1 and not _reads_too_small(column, *in_file):
        return next(iter(in_file))
    place = column.distinct.index(text)
    point, comma = f"{column.with_point[place]:g}", f"{column.with_comma[place]:g}"
    raise Refusal(
        f"Row {row:,} of {quoted(column.name)} has {quoted(text)}, which could be {point} "
        f"(`decimal:point`) or {comma} (`decimal:comma`). Which is it?",
        answer(f"It is {point}", decimal="point"),
        answer(f"It is {comma}", decimal="comma"),
    )


def _reads_too_small(column: TextColumn, mark: str) -> bool:
    """Spots 1.038 and 7.700 beside 600 and 933, whatever the other columns' decimal mark is."""
    values = np.abs(column.numbers(mark))
    whole, doubtful = values[column.is_number & ~column.ambiguous], values[column.ambiguous]
    return bool(len(whole) and doubtful.min() < 1000 and np.median(whole) > 10 * doubtful.min())


def _points_are_usual(column: TextColumn, separator: str) -> bool:
    """Semicolons come from places that write 1.234 for 1234, and so does 950 beside 1.050."""
    whole = column.is_number & ~column.ambiguous
    return separator == "," or (separator != ";" and not np.any(column.with_point[whole]))
