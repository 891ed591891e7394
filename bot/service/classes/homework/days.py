"""The days that a teacher's words could mean."""

import re
from contextlib import suppress
from datetime import date, datetime, time, timedelta

WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
MONTHS = (
    *("january", "february", "march", "april", "may", "june", "july", "august"),
    *("september", "october", "november", "december"),
)
NIGHT_ENDS = time(6)
YEAR_FIRST = re.compile(r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)")
NUMBERS = re.compile(r"(\d\d?)[-/.](\d\d?)(?:[-/.](\d{4}|\d\d)?)?")


def days_meant(words: list[str], now: datetime, hour: time) -> list[date]:
    today, weekday = now.date(), _position(words[-1] if words else "", WEEKDAYS)
    match words:
        case ["tonight"] if hour < NIGHT_ENDS:
            # Said in the small hours, it may be this night or the coming one.
            return [today, today + timedelta(1)] if now.time() < hour else [today + timedelta(1)]
        case [] | ["today" | "tonight"]:
            return [today]
        case ["tomorrow"]:
            return [today + timedelta(1)]
        case ["in", count, "day" | "days" | "week" | "weeks" as unit] if len(count) <= 3:
            many = 1 if count in ("a", "one") else int(count)
            return [today + timedelta(many * (7 if unit[0] == "w" else 1))]
        case [_] | ["this" | "next", _] if weekday is not None:
            day = today + timedelta((weekday - today.weekday()) % 7)
            if day == today and (words[0] == "next" or hour <= now.time()):
                return [day + timedelta(7)]
            # Said on a Friday, "friday" may be tonight or a week off. So may "next friday" earlier.
            unsure = words[0] == "next" or (day == today and words[0] != "this")
            return [day, day + timedelta(7)] if unsure else [day]
    if (weekday := _position(words[0], WEEKDAYS)) is not None:
        return [day for day in _dates(words[1:], today) if day.weekday() == weekday]
    return _dates(words, today)


def _dates(words: list[str], today: date) -> list[date]:
    text = " ".join(words)
    if found := YEAR_FIRST.fullmatch(text):
        return [date(*map(int, found.groups()))]
    if found := NUMBERS.fullmatch(text):
        first, second, year = int(found[1]), int(found[2]), found[3]
        return sorted({*_on(first, second, year, today), *_on(second, first, year, today)})
    parts = [each for each in re.findall(r"[a-z]+|\d+", text) if each not in ("of", "the")]
    parts = [each for each in parts if each not in ("st", "nd", "rd", "th")]
    for month_word, day in (parts[:2], parts[1::-1]) if len(parts) in (2, 3) else ():
        if (month := _position(month_word, MONTHS)) is not None and len(day) <= 2:
            return _on(int(day), month + 1, parts[2] if len(parts) == 3 else None, today)
    return []


def _on(day: int, month: int, year: str | None, today: date) -> list[date]:
    """Without a year it is the nearest such day, so that yesterday isn't taken for next year."""
    if year and len(year) not in (2, 4):
        return []
    years = [int(("20" + year)[-4:])] if year else range(today.year - 1, today.year + 2)
    days = []
    for each in years:
        with suppress(ValueError):
            days.append(date(each, month, day))
    return sorted(days, key=lambda each: abs(each - today))[:1]


def _position(word: str, names: tuple[str, ...]) -> int | None:
    word = word.rstrip(".")
    return next(
        (i for i, name in enumerate(names) if len(word) > 2 and name.startswith(word)), None
    )
