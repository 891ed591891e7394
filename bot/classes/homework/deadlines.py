"""Reads a deadline as teachers type one. What could mean two moments is asked about."""

import re
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta
from zoneinfo import ZoneInfo

from lessons.kit.commands.typed import tidy
from lessons.kit.reply import Button, Refusal
from lessons.kit.text import listed, quoted

END_OF_DAY = time(23, 59)
FARTHEST = timedelta(days=400)
CLOCK = re.compile(
    r"(?:^|[ ,t])(?P<hour>\d{1,2})(?:[:.](?P<minute>\d\d))? ?(?P<half>[ap])\.?m\b\.?"
    r"|(?:^|[ ,t])(?P<hour24>\d{1,2}):(?P<minute24>\d\d)(?::00)?\b(?! ?([ap]\.?m|noon|midn))"
    r"|\b(?:12(?::00)? ?)?(?P<word>noon|midnight)\b"
)
# Discord's own form, also twice over as the bot's posts have it.
TIMESTAMP = re.compile(r"`?<t:(\d{1,11})(?::[a-z])?>(?: \(<t:\1:r>\))?`?")
WITH_OFFSET = re.compile(r"\d{4}-\d\d-\d\d[t ][\d:.]+(z|[+-]\d\d:\d\d)")
FROM_NOW = re.compile(r"in (an?|one|\d{1,3}) ?(h|hours?|min|mins|minutes?)")
FORMS = (
    "Type it as `friday`, `4 March 18:00`, `in 7 days` or `2030-03-04 6pm`, by the class's clock."
)
WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
MONTHS = (
    *("january", "february", "march", "april", "may", "june", "july", "august"),
    *("september", "october", "november", "december"),
)
NIGHT_ENDS = time(6)
YEAR_FIRST = re.compile(r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)")
NUMBERS = re.compile(r"(\d\d?)[-/.](\d\d?)(?:[-/.](\d{4}|\d\d)?)?")


def read_deadline(
    typed: str,
    zone: ZoneInfo,
    now: datetime,
    line_with: Callable[[str], str],
    *,
    may_be_past: bool = False,
) -> datetime:
    """Reads a deadline. `line_with` writes the teacher's command with another one, for buttons."""
    try:
        moments = _moments_meant(" ".join(tidy(typed).split()), now.astimezone(zone))
    except (ValueError, OverflowError):
        moments = []
    if not moments:
        raise Refusal(f"I can't read {quoted(typed)} as a deadline. {FORMS}")
    ahead = [each for each in moments if now < each or may_be_past]
    if not ahead:
        raise Refusal(f"{listed([_written(each) for each in moments], 'or')} is in the past.")
    if len(moments) > 1:
        buttons = (
            Button(label=_written(each), line=line_with(f"{each:%Y-%m-%d %H:%M}")) for each in ahead
        )
        written = (f"**{_written(each)}**{'' if now < each else ' (past)'}" for each in moments)
        options = listed(list(written), "or")
        raise Refusal(f"{quoted(typed)} could mean {options}. Which do you mean?", *buttons)
    (due,) = moments
    if due - now > FARTHEST:
        raise Refusal(f"{_written(due)} is more than {FARTHEST.days} days off. Check the year.")
    if due.astimezone(UTC).astimezone(zone).time() != due.time():
        raise Refusal(f"The clocks go forward that night, and skip {due:%H:%M}. Pick another time.")
    return due


def refuse_stray_time(option: str, value: str | None) -> None:
    """Refuses a value that is a time. Unquoted, that of `due:friday 18:00` lands in it."""
    if value and CLOCK.fullmatch(tidy(value)):
        raise Refusal(
            f"I read {quoted(value)} as the `{option}`. If it is part of the deadline, put double "
            'quotes around all of that: `due:"friday 18:00"`.'
        )


def _written(moment: datetime) -> str:
    return f"{moment:%A} {moment.day} {moment:%B %Y, %H:%M}"


def _moments_meant(text: str, now: datetime) -> list[datetime]:
    if stamp := TIMESTAMP.fullmatch(text):
        return [datetime.fromtimestamp(int(stamp[1]), UTC).astimezone(now.tzinfo)]
    if WITH_OFFSET.fullmatch(text):
        return [datetime.fromisoformat(text.upper()).astimezone(now.tzinfo)]
    if span := FROM_NOW.fullmatch(text):
        minutes = (int(span[1]) if span[1].isdigit() else 1) * (60 if span[2][0] == "h" else 1)
        return [(now.astimezone(UTC) + timedelta(minutes=minutes)).astimezone(now.tzinfo)]
    clock = CLOCK.search(text)
    rest = text.replace(clock[0], " ") if clock else text
    words = [each for each in re.split(r"[ ,]+", rest) if each not in ("", "at", "on", "by")]
    if not (words or clock):
        return []
    # Where the clocks go back and an hour comes twice, learners get the later one.
    return sorted(
        datetime.combine(day, hour.replace(fold=1), now.tzinfo)
        for hour in (_times_meant(clock, words) if clock else [END_OF_DAY])
        for day in days_meant(words, now, hour)
    )


def _times_meant(clock: re.Match[str], words: list[str]) -> list[time]:
    if clock["word"]:
        return [time(12) if clock["word"] == "noon" else END_OF_DAY]
    if clock["half"]:
        if not 1 <= (hour := int(clock["hour"])) <= 12:
            raise ValueError
        meant = time(hour % 12 + (12 if clock["half"] == "p" else 0), int(clock["minute"] or 0))
        if meant != time(0):
            return [meant]
        # 12am begins a day, but many who type it mean the midnight that ends it.
        return [END_OF_DAY] if "tonight" in words else [meant, END_OF_DAY]
    hour, minute = int(clock["hour24"]), int(clock["minute24"])
    if (hour, minute) == (24, 0):
        return [END_OF_DAY]
    if "tonight" in words and hour in (0, 12):
        return [time(0, minute) if minute else END_OF_DAY]
    # Many who type 11:59 mean the evening. 09:00, or a date with the year first, rules that out.
    if hour >= 12 or clock["hour24"][0] == "0" or any(map(YEAR_FIRST.fullmatch, words)):
        return [time(hour, minute)]
    evening = time(hour + 12, minute)
    return [evening] if "tonight" in words else [time(hour, minute), evening]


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
        return sorted(
            {*_date_of(first, second, year, today), *_date_of(second, first, year, today)}
        )
    parts = [each for each in re.findall(r"[a-z]+|\d+", text) if each not in ("of", "the")]
    parts = [each for each in parts if each not in ("st", "nd", "rd", "th")]
    if len(parts) not in (2, 3):
        return []
    for month_word, day in ((parts[0], parts[1]), (parts[1], parts[0])):
        if (month := _position(month_word, MONTHS)) is not None and len(day) <= 2:
            return _date_of(int(day), month + 1, parts[2] if len(parts) == 3 else None, today)
    return []


def _date_of(day: int, month: int, year: str | None, today: date) -> list[date]:
    """Finds the date. Without a year it is the nearest, so yesterday isn't taken for next year."""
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
