from datetime import timedelta
from zoneinfo import ZoneInfo

import pytest

from bot.classes.homework import zones
from bot.classes.homework.zones import find_zone
from lessons.kit.reply import Refusal
from tests.bot.classes.helpers import MONDAY


@pytest.mark.parametrize(
    ("typed", "zone"),
    [
        *((each, "America/New_York") for each in ("EST", "edt", "Eastern Time", "new york")),
        *((each, "America/New_York") for each in ("America/New_York", "Washington, D.C.")),
        *((each, "Asia/Shanghai") for each in ("Beijing", "Asia/Beijing", "Beijing time")),
        *((each, "Asia/Kolkata") for each in ("Mumbai", "Bangalore", "Hyderabad, India")),
        *((each, "America/Los_Angeles") for each in ("San Francisco", "PST", "San Jose, CA")),
        *((each, "Europe/Berlin") for each in ("Köln", "koln", "Cologne", "CET")),
        ("São Paulo", "America/Sao_Paulo"),
        ("Frankfurt", "Europe/Berlin"),
        ("Birmingham, UK", "Europe/London"),
        ("London", "Europe/London"),
        ("London, Canada", "America/Toronto"),
        ("US/Eastern", "US/Eastern"),
        ("utc", "UTC"),
    ],
)
def test_cities_and_abbreviations(typed, zone):
    assert find_zone(typed) == zone


@pytest.mark.parametrize(
    ("typed", "hours"),
    [
        *(("UTC+2", 2), ("gmt − 5", -5), ("+02:00", 2), ("UTC-0800", -8), ("UTC+0", 0)),
        *(("UTC+5:30", 5.5), ("UTC+5.5", 5.5), ("UTC+9:30", 9.5), ("UTC+14", 14)),
        ("Etc/GMT+2", -2),
    ],
)
def test_an_offset_holds_all_year(typed, hours):
    zone = ZoneInfo(find_zone(typed))
    offsets = {MONDAY.replace(month=month).astimezone(zone).utcoffset() for month in (1, 7)}
    assert offsets == {timedelta(hours=hours)}


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("IST", ["Asia/Kolkata", "Europe/Dublin", "Asia/Jerusalem"]),
        ("CST", ["America/Chicago", "America/Mexico_City", "Asia/Shanghai"]),
        ("Hyderabad", ["Asia/Kolkata", "Asia/Karachi"]),
        ("Birmingham", ["Europe/London", "America/Chicago"]),
        ("Cordoba", ["America/Argentina/Cordoba", "Europe/Madrid"]),
        ("Berlim", ["Europe/Berlin"]),
        ("Europe/Berln", ["Europe/Berlin"]),
        ("Bejiing", ["Asia/Shanghai"]),
        ("San Fransisco", ["America/Los_Angeles"]),
        *((each, []) for each in ("Narnia", "../etc/passwd", "UTC+15", "UTC+2:10", "XST", "?")),
    ],
)
def test_what_is_unsure_is_asked_about(typed, offered):
    with pytest.raises(Refusal) as refusal:
        find_zone(typed)
    assert [each.line.split()[-1] for each in refusal.value.buttons] == offered


def test_every_zone_that_can_be_offered_can_be_chosen():
    named = {city.zone for cities in zones.cities().values() for city in cities}
    for zone in named.union(*zones.ABBREVIATIONS.values(), zones.PART_HOURS.values()):
        assert find_zone(zone) == zone


async def test_an_offset_is_shown_as_typed_and_sets_deadlines(room, service):
    reply = await room.do("/class timezone UTC+2")
    assert reply.results == {"zone": "Etc/GMT-2"}
    assert "UTC+2" in reply.text and "14:00" in reply.text
    assigned = await room.do('/homework assign quiz "friday 18:00"')
    assert assigned.results["due"] == "2030-03-08T18:00:00+02:00"
    assert "`UTC+2`" in assigned.text
