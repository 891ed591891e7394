"""Finds the columns that hold dates or years, and whether the table is a series in time."""

import re
from collections.abc import Sequence

import numpy as np

from engine.arrays import Array
from lessons.kit.commands.answers import answer
from lessons.kit.reply import Refusal
from lessons.kit.text import quoted
from lessons.tables.columns import STRAY_SHARE, TextColumn
from lessons.tables.dates import (
    CYCLE_DAYS,
    DAY_FIRST,
    DAYS_A_YEAR,
    MONTH_FIRST,
    MONTHS,
    YEAR_FIRST,
    date_text,
)
from lessons.tables.screening import IDENTIFIER_NAME, correlation, words_of
from lessons.tables.table import Column, Notation

DATE_NAME = re.compile(
    r"(?i:(^|[\W_])(date|datetime|timestamp|fecha|дата)($|[\W_\d])|datum|日付|日期|날짜)|[a-z]Date"
)
VAGUE_NAME = re.compile(
    r"(?i)^(day|week|month|quarter|time|period|when|tag|monat|mes|mois|jour|data)$|_(at|on)$"
)
YEAR_NAME = re.compile(r"(?i)year|\byr|jahr|año|\bano\b|année|\banno\b|год|年|년|연도")
BIRTH_NAME = re.compile(r"(?i)birth|born|\bdob\b|geburt|nacimiento|naissance")
COUNTER_NAME = re.compile(r"(t|time|timestep|step|second|minute|hour|day|week|month|period)s?\b")
TRENDING = ("day", "week")
CALENDAR_NAME = re.compile(
    r"(is )?(year|yr|season|quarter|month|mnth|week|weekday|weekend|day|dow|holiday|working ?day"
    r"|hour|hr)( ?of ?(week|month|year))?"
)
CALENDAR = (
    (r"\b(month|mnth|mo|monat|mes|mês|mois)\b", 1, 12),
    (r"^(day|day of month|tag|d[ií]a|jour)$", 1, 31),
    (r"^(hour|hr|stunde|hora|heure)$", 0, 24),
)
FEWEST_TIMES = 8
FEWEST_COUNTED = 32  # fewer may be the hours of a day, or the days of a month
# The training rows are the first 60%, and should see a cycle twice.
FEWEST_CYCLES = 3.3
FEWEST_ROWS_FOR_CYCLES = 40


def holds_dates(text: TextColumn) -> bool:
    """Numbers are dates only under a name that says so, since 45000 may be a salary."""
    named = DATE_NAME.search(text.name)
    if text.holds_dates or not (text.holds_numbers and (named or VAGUE_NAME.search(text.name))):
        return text.holds_dates
    years = text.dates(YEAR_FIRST)[text.is_number]
    return bool(np.all(years > 0 if named else (years > 1990) & (years < 2040)))


def as_dates(text: TextColumn, told: str | None) -> Column:
    order = _order(text, told)
    values = text.dates(order)[text.codes]
    notation = Notation(missing=text.markers, dates=order, cycles=_cycles(text.name, values))
    return Column(text.name, values, notation=notation)


def _order(text: TextColumn, told: str | None) -> str:
    """Takes the order in which more cells are dates, and asks where 01/02 could be either."""
    day, month = text.dates(DAY_FIRST), text.dates(MONTH_FIRST)
    if lead := np.isnan(month).sum() - np.isnan(day).sum():
        return DAY_FIRST if lead > 0 else MONTH_FIRST
    if told or not (differ := np.abs(day - month) > 0).any():
        return told or YEAR_FIRST
    row, cell = text.first(differ)
    if re.match(r"\s*\d+\.", cell):  # nobody puts the month first with points
        return DAY_FIRST
    one, other = (date_text(each[text.distinct.index(cell)])[:10] for each in (day, month))
    raise Refusal(
        f"Row {row:,} of {quoted(text.name)} has {quoted(cell)}, which could be {one} "
        f"(`dates:{DAY_FIRST}`) or {other} (`dates:{MONTH_FIRST}`). Which comes first?",
        answer("The day", dates=DAY_FIRST),
        answer("The month", dates=MONTH_FIRST),
    )


def _cycles(name: str, values: Array) -> list[str]:
    """Returns the cycles that the dates go through often enough, and in small enough steps."""
    days = np.unique(values[~np.isnan(values)]) * DAYS_A_YEAR
    if len(values) < FEWEST_ROWS_FOR_CYCLES or len(days) < FEWEST_TIMES or BIRTH_NAME.search(name):
        return []
    step, span = np.median(np.diff(days)), np.ptp(days)
    return [
        cycle for cycle, length in CYCLE_DAYS.items() if 2 * step < length < span / FEWEST_CYCLES
    ]


def is_time(column: Column) -> bool:
    """Spots dates, and years. A count from 2001 is taken for years only under such a name."""
    if column.notation.dates:
        return True
    known = column.values[~column.missing]
    if column.categories or not len(known) or IDENTIFIER_NAME.search(column.name):
        return False
    if not (known.min() >= 1500 and known.max() <= 2200):
        return False
    counts_up = (np.diff(np.unique(known)) == 1).all() and len(np.unique(known)) >= FEWEST_TIMES
    return bool(YEAR_NAME.search(column.name) or (counts_up and known.min() % 100 != 1))


def clocks(columns: Sequence[Column], target: Column) -> list[Column]:
    """Lists the columns that may tell a row's time. One of years gets its month and day."""
    found = [_with_calendar(each, columns) for each in columns if is_time(each)]
    found = [each for each in found if not any(_ends(each, start, target) for start in found)]
    return found + [each for each in columns if _counts_time(each, target)]


def _ends(time: Column, start: Column, target: Column) -> bool:
    """Spots the end of a stay whose length decides the target. The latest are the longest."""
    known = ~(time.missing | start.missing)
    ends, gaps, y = time.values[known], (time.values - start.values)[known], target.values[known]
    if len(y) < FEWEST_TIMES or gaps.mean() <= 0:
        return False

    def closeness(values: Array) -> float:
        if not target.categories:
            return abs(correlation(values, y))
        classes = np.unique(y, return_inverse=True)[1]
        return correlation(values, (np.bincount(classes, values) / np.bincount(classes))[classes])

    return closeness(gaps) > max(0.5, closeness(ends) + 0.1)


def without_calendar(columns: Sequence[Column]) -> list[Column]:
    """Leaves out what follows from a date, such as its weekday, where the columns give one."""
    dated = [_with_calendar(each, columns) if is_time(each) else each for each in columns]
    if not any(each.notation.dates for each in dated):
        return dated
    return [e for e in dated if e.notation.dates or not CALENDAR_NAME.fullmatch(words_of(e.name))]


def _with_calendar(years: Column, columns: Sequence[Column]) -> Column:
    month, day, hour = (_calendar_part(columns, *each) for each in CALENDAR)
    if years.notation.dates or month is None or years.missing.any():
        return years
    months = (12 * (years.values - 1970) + month - 1).astype("datetime64[M]")
    days = months.astype("datetime64[D]").astype(float)
    if day is not None:
        days += day - 1 + (0 if hour is None else hour / 24)
    return Column(years.name, 1970 + days / DAYS_A_YEAR, notation=Notation(dates=YEAR_FIRST))


def _calendar_part(columns: Sequence[Column], name: str, low: int, high: int) -> Array | None:
    for column in (each for each in columns if re.search(name, words_of(each.name))):
        values, starts = column.values, [each[:3].casefold() for each in column.categories]
        if starts and {*starts} <= {*MONTHS} and not column.missing.any():
            return np.array([MONTHS.index(each) + 1 for each in starts])[values.astype(int)]
        if not starts and np.all((values >= low) & (values <= high)):
            return values
    return None


def _counts_time(column: Column, target: Column) -> bool:
    """Spots day 1, 2, 3 or seconds 0, 0.5, 1, where each target is much like the one before."""
    if column.categories or column.missing.any() or not COUNTER_NAME.match(words_of(column.name)):
        return False
    _, times, counts = np.unique(column.values, return_inverse=True, return_counts=True)
    if len(counts) < FEWEST_TIMES or np.mean(counts == np.median(counts)) < 0.8:
        return False
    y = np.bincount(times, target.values) / counts
    if len(y) < FEWEST_COUNTED:  # as few as the days of a month, so only a steady trend tells
        return words_of(column.name) in TRENDING and abs(correlation(y, np.arange(len(y)))) > 0.9
    return correlation(y[1:], y[:-1]) > max(0.5, 3 / len(y) ** 0.5)


def is_series(time: Column, target: Column) -> bool:
    """Tells whether the rows follow one another in time.

    They do if they come at even steps, equally many each time. With dates, they also do if the file
    is in their order, or if the target is much like that of the date before.
    """
    known, y = time.values[~time.missing], target.values[~time.missing]
    times, groups, counts = np.unique(known, return_inverse=True, return_counts=True)
    if len(times) < FEWEST_TIMES or time.missing.mean() > STRAY_SHARE:
        return False
    if BIRTH_NAME.search(time.name):
        return False
    steps = np.diff(times)
    even = np.mean(np.abs(steps / np.median(steps) - 1) < 0.12) >= 0.7
    if even and np.mean(counts == np.median(counts)) >= 0.8:
        return True
    if not time.notation.dates:
        return False
    means = np.bincount(groups, y) / counts
    in_order = max(np.mean(np.diff(known) >= 0), np.mean(np.diff(known) <= 0)) >= 0.95
    return bool(in_order or correlation(means[1:], means[:-1]) > max(0.3, 3 / len(means) ** 0.5))
