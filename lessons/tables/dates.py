"""Reads a date as a number of years: 1 July 2020 is about 2020.5."""

import math
import re
from datetime import datetime, timedelta

DAY_FIRST, MONTH_FIRST, YEAR_FIRST = "day-first", "month-first", "year-first"
EPOCH, DAYS_A_YEAR = datetime(1970, 1, 1), 365.2425
CYCLE_DAYS = {"year": DAYS_A_YEAR, "week": 7.0, "day": 1.0}
MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
MONTH = rf"(?P<name>{'|'.join(MONTHS)})(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?\.?"
DAY, YEAR = r"(?P<day>\d\d?)(?:st|nd|rd|th|\.)?", r"(?P<year>\d{4}|\d\d)"
WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
# A time zone is ignored, since people's days follow the clock on their wall.
TIME_OF_DAY = (
    r"(?:(?:t|,? | at )(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d(?:\.\d+)?))?"
    r" ?(?P<half>[ap]m)? ?[a-z]{0,4}(?:[-+][\d:]{1,5})?)?"
)
DATE_FORMS = [
    re.compile(WEEKDAY + form + TIME_OF_DAY)
    for form in (
        r"(?P<year>\d{4})[-/.年년] ?(?P<month>\d\d?)[-/.月월] ?(?P<day>\d\d?)[.日일]?",
        rf"(?P<first>\d\d?)[-/.] ?(?P<next>\d\d?)[-/.] ?{YEAR}",
        r"(?P<year>\d{4})[-/m年년] ?(?P<month>\d\d?)[月월]?",
        r"(?P<month>\d\d?)[-/](?P<year>\d{4})",
        rf"{DAY}[-/ ]?{MONTH},?[-/ ]?{YEAR}",
        rf"{MONTH}[- ]{DAY},?[- ]{YEAR}",
        rf"{MONTH}[- ]{YEAR}",
        rf"(?P<year>\d{{4}})[- ]{MONTH}(?:[- ]{DAY})?",
        r"(?P<year>\d{4})(?P<month>\d\d)(?P<day>\d\d)t0{6}",
        r"(?P<year>\d{4})[- ]?q(?P<quarter>[1-4])",
        r"q(?P<quarter>[1-4])[-/ ](?P<year>\d{4})",
    )
]
START = re.compile(rf"{WEEKDAY}(q?\d|{MONTH})")  # which spares other texts all those forms
SERIAL_OF_EPOCH = 25_569  # a spreadsheet counts days from 30 December 1899


def read_date(folded: str) -> tuple[float, float]:
    """Reads a lower-case cell with the day first, and with the month first. NaN is no reading."""
    matches = filter(None, (form.fullmatch(folded) for form in DATE_FORMS))
    if not (found := START.match(folded) and next(matches, None)):
        return math.nan, math.nan
    parts = {name: text for name, text in found.groupdict().items() if text}
    if "first" in parts:
        first, second = int(parts["first"]), int(parts["next"])
        return _years(parts, second, first), _years(parts, first, second)
    month = int(parts.get("month", 3 * int(parts.get("quarter", 1)) - 2))
    month = MONTHS.index(parts["name"]) + 1 if "name" in parts else month
    return (value := _years(parts, month, int(parts.get("day", 1)))), value


def _years(parts: dict[str, str], month: int, day: int) -> float:
    year, hour = int(parts["year"]), int(parts.get("hour", 0))
    if len(parts["year"]) == 2:
        year += 2000 if year < 50 else 1900
    if "half" in parts:
        hour = hour % 12 + 12 * (parts["half"] == "pm")
    try:
        moment = datetime(year, month, day, hour, int(parts.get("minute", 0)))
    except ValueError:
        return math.nan
    seconds = (moment - EPOCH).total_seconds() + float(parts.get("second", 0))
    return 1970 + seconds / 86_400 / DAYS_A_YEAR if 1000 <= year < 3000 else math.nan


def date_of_number(number: float) -> float:
    """Reads a spreadsheet's serial number, a date such as 20240131, or Unix time, by its size."""
    if 10_000 <= number < 73_000:
        return 1970 + (number - SERIAL_OF_EPOCH) / DAYS_A_YEAR
    if 18e6 <= number < 22e6:
        digits = f"{number:.0f}"
        return _years({"year": digits[:4]}, int(digits[4:6]), int(digits[6:]))
    for per_second in (1, 1000):
        if 3e8 <= number / per_second < 4e9:
            return 1970 + number / per_second / 86_400 / DAYS_A_YEAR
    return math.nan


def date_text(years: float) -> str:
    """Writes a date as 2024-01-31, with its time unless that is midnight."""
    moment = EPOCH + timedelta(seconds=round((years - 1970) * DAYS_A_YEAR * 86_400))
    return moment.isoformat(" ").removesuffix(":00").removesuffix(" 00:00")
