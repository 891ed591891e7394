"""/class timezone: the clock by which a teacher's deadlines are read."""

import asyncio
import csv
import re
import unicodedata
from collections import defaultdict
from datetime import UTC, datetime
from functools import cache
from importlib.resources import files
from typing import Annotated, NamedTuple
from zoneinfo import ZoneInfo, available_timezones

from bot.service.context import Context, teacher_command
from bot.storage.classes import change_class, load_class
from bot.storage.database import Transaction
from lessons.kit.commands.declaration import Options, option
from lessons.kit.commands.line import write_line
from lessons.kit.commands.typed import tidy
from lessons.kit.commands.values import Text
from lessons.kit.reply import Button, Refusal, Reply
from lessons.kit.text import quoted

AREAS = "Africa America Antarctica Arctic Asia Atlantic Australia Europe Indian Pacific US Canada"
# The database's own EST never changes to summer time, which is rarely what is meant. Where an
# abbreviation has several zones, the teacher is asked.
ABBREVIATIONS = {
    name: zones.split()
    for names, zones in {
        "et est edt eastern nyc": "America/New_York",
        "ct cdt central": "America/Chicago",
        "cst": "America/Chicago America/Mexico_City Asia/Shanghai",
        "mt mdt mountain": "America/Denver",
        "mst": "America/Denver America/Phoenix",
        "pt pst pdt pacific": "America/Los_Angeles",
        "ontario": "America/Toronto America/Los_Angeles",  # a province, and a city
        "akst akdt": "America/Anchorage",
        "hst": "Pacific/Honolulu",
        "ast": "America/Halifax America/Puerto_Rico Asia/Riyadh",
        "adt": "America/Halifax",
        "nst ndt": "America/St_Johns",
        "brt": "America/Sao_Paulo",
        "art": "America/Argentina/Buenos_Aires",
        "gmt": "Europe/London UTC",
        "bst uk": "Europe/London",
        "wet west": "Europe/Lisbon",
        "cet cest mez mesz centraleuropean": "Europe/Berlin",
        "eet eest": "Europe/Athens Africa/Cairo",
        "msk": "Europe/Moscow",
        "wat": "Africa/Lagos",
        "cat": "Africa/Maputo",
        "eat": "Africa/Nairobi",
        "sast": "Africa/Johannesburg",
        "gst": "Asia/Dubai",
        "pkt": "Asia/Karachi",
        "ist": "Asia/Kolkata Europe/Dublin Asia/Jerusalem",
        "india": "Asia/Kolkata",
        "npt": "Asia/Kathmandu",
        "ict": "Asia/Bangkok",
        "wib": "Asia/Jakarta",
        "sgt": "Asia/Singapore",
        "myt": "Asia/Kuala_Lumpur",
        "hkt": "Asia/Hong_Kong",
        "china": "Asia/Shanghai",
        "pht": "Asia/Manila",
        "jst japan": "Asia/Tokyo",
        "kst": "Asia/Seoul",
        "awst": "Australia/Perth",
        "acst": "Australia/Adelaide Australia/Darwin",
        "acdt": "Australia/Adelaide",
        "aest aet": "Australia/Sydney Australia/Brisbane",
        "aedt": "Australia/Sydney",
        "nzt nzst nzdt": "Pacific/Auckland",
    }.items()
    for name in names.split()
}
OFFSET = re.compile(r"(?:utc|gmt)?([+-])(\d\d?)(?:[:.]?([0-5]\d)|([.,]5))?")
# The database has fixed zones only for whole hours. These keep the others all year, by minutes.
PART_HOURS = {
    -570: "Pacific/Marquesas",
    210: "Asia/Tehran",
    270: "Asia/Kabul",
    330: "Asia/Kolkata",
    345: "Asia/Kathmandu",
    390: "Asia/Yangon",
    525: "Australia/Eucla",
    570: "Australia/Darwin",
}
# Their signs are the other way round: Etc/GMT-2 is UTC+2.
WHOLE_HOURS = {60 * hours: f"Etc/GMT{-hours:+}" for hours in range(-12, 15)} | {0: "UTC"}
RIVAL_SHARE = 0.1  # a namesake with this share of the largest city's people is asked about
TYPOS_FROM_THOUSANDS = 500
UNACCENTED = str.maketrans("łøđı", "lodi")  # letters that Unicode doesn't take apart


@cache
def _zones() -> list[str]:
    areas = AREAS.split()
    return ["UTC", *sorted(each for each in available_timezones() if each.split("/")[0] in areas)]


async def _zone_names(context: Context) -> list[str]:
    return [name.replace("_", " ") for name in await asyncio.to_thread(_zones)]


def find_zone(typed: str) -> str:
    """The zone that a name, an offset, an abbreviation or a city stands for."""
    text = re.sub(r"( standard| daylight)? time$", "", tidy(typed)).replace("–", "-")
    if len(meant := _zones_meant(text)) == 1:
        return next(iter(meant))
    if meant:
        question = f"{quoted(typed)} could mean more than one time zone. Which is yours?"
    else:
        meant = _near_spellings(name_key(text.split("/")[-1]))
        question = (
            f"I don't know {quoted(typed)} as a time zone. Name a large city that keeps your "
            "time, such as `Berlin` or `New York`."
        )
    buttons = (
        Button(label=label, line=write_line("class timezone", zone))
        for zone, label in meant.items()
    )
    raise Refusal(question, *buttons)


def _zones_meant(text: str) -> dict[str, str]:
    """Returns each zone that the text may mean, with a label for its button."""
    for zone in (*_zones(), *WHOLE_HOURS.values()):
        if text.replace(" ", "_") == zone.casefold():
            return {zone: zone}
    if found := OFFSET.fullmatch(text.replace(" ", "")):
        minutes = 60 * int(found[2]) + (30 if found[4] else int(found[3] or 0))
        fixed = (WHOLE_HOURS | PART_HOURS).get(-minutes if found[1] == "-" else minutes)
        return {fixed: fixed} if fixed else {}
    if zones := ABBREVIATIONS.get(name_key(text)):
        return {zone: zone for zone in zones}
    area, _, name = text.rpartition("/")
    meant = _zones_of_city(",".join(map(name_key, name.split(","))))
    return {zone: label for zone, label in meant.items() if zone.casefold().startswith(area)}


def _zones_of_city(key: str) -> dict[str, str]:
    """One zone for each clock that a well-known city of this name keeps."""
    named = [(zone, zone) for zone in _zones() if name_key(zone.split("/")[-1]) == key]
    found = cities().get(key, [])
    large = [each for each in found if each.thousands >= RIVAL_SHARE * found[0].thousands]
    months = [datetime(datetime.now(UTC).year, month, 20, tzinfo=UTC) for month in range(1, 13)]
    by_clock: dict[object, tuple[str, str]] = {}
    for zone, label in [*((each.zone, each.label) for each in large), *named]:
        clock = tuple(month.astimezone(ZoneInfo(zone)).utcoffset() for month in months)
        by_clock.setdefault(clock, (zone, label))
    return dict(by_clock.values())


def _near_spellings(key: str) -> dict[str, str]:
    """Returns the zones of well-known cities whose names are one typo away."""

    def less_a_letter(word: str) -> set[str]:
        return {word[:at] + word[at + 1 :] for at in range(1, len(word) + 1)}

    if len(key) < 5:
        return {}
    known = [name_key(zone.split("/")[-1]) for zone in _zones()] + [
        name
        for name, found in cities().items()
        if "," not in name and found[0].thousands >= TYPOS_FROM_THOUSANDS
    ]
    slips = less_a_letter(key)
    near = (name for name in known if slips & less_a_letter(name))
    return {zone: label for name in near for zone, label in _zones_of_city(name).items()}


def zone_name(key: str) -> str:
    """The name that a teacher reads: `UTC+2` for `Etc/GMT-2`."""
    return f"UTC{-int(key.removeprefix('Etc/GMT')):+}" if key.startswith("Etc/") else key


def zone_in(transaction: Transaction, context: Context, asking: Button | None = None) -> ZoneInfo:
    settings = load_class(transaction, context.caller.server)
    if settings.zone is None:
        raise Refusal(
            "First tell me the class's time zone, so that I read the deadline as you mean it. "
            "For example: `/class timezone Europe/Berlin`.",
            asking or Button.asking("Give the time zone", "/class timezone", primary=True),
        )
    return ZoneInfo(settings.zone)


class ZoneOptions(Options):
    zone: Annotated[str, Text(60)] = option(
        "A large city that keeps your time, or EST or UTC+2", label="Time zone"
    )


@teacher_command("class timezone", "Set the class's time zone", suggest={"zone": _zone_names})
async def timezone(context: Context, options: ZoneOptions) -> Reply:
    zone = await asyncio.to_thread(find_zone, options.zone)
    await context.save(lambda tx: change_class(tx, context.caller.server, zone=zone))
    local = context.now.astimezone(ZoneInfo(zone))
    name, caution = zone_name(zone), ""
    if zone.startswith("Etc/"):
        caution = " This clock has no summer time. If yours does, name a city instead."
    return Reply(
        text=f"**The class's time zone is `{name}`,** where it is now {local:%H:%M on %A}. I read "
        "new deadlines by that clock, and everyone sees them by their own. Deadlines already set "
        f"don't move.{caution}",
        results={"zone": zone},
    )


class City(NamedTuple):
    label: str
    thousands: int  # of people
    zone: str


def name_key(name: str) -> str:
    """Reduces a name to bare letters, so that `São Paulo` equals `sao_paulo`."""
    letters = unicodedata.normalize("NFKD", name).casefold().translate(UNACCENTED)
    return "".join(filter(str.isalnum, letters))


@cache
def cities() -> dict[str, list[City]]:
    """Indexes cities by name, alone and with their country or US state. The largest come first."""
    found = defaultdict(list)
    with (files(__package__) / "cities.csv").open(encoding="utf-8") as file:
        for row in csv.DictReader(file):
            city = City(f"{row['name']}, {row['region']}", int(row["thousands"]), row["zone"])
            name = name_key(row["name"])
            found[name].append(city)
            for region in (row["region"], row["code"], *(["UK"] if row["code"] == "GB" else [])):
                found[f"{name},{name_key(region)}"].append(city)
    return dict(found)
