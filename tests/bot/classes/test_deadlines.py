from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.classes.homework.deadlines import read_deadline
from lessons.kit.reply import Refusal
from tests.bot.classes.helpers import MONDAY


def read(typed, zone="Europe/Berlin"):
    """It is 13:00 in Berlin on Monday 4 March 2030."""
    return read_deadline(typed, ZoneInfo(zone), MONDAY, lambda meant: meant)


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("friday", "03-08T23:59:00+01:00"),
        ("Fri 6pm", "03-08T18:00:00+01:00"),
        ("friday at 6:30 PM", "03-08T18:30:00+01:00"),
        ("6.30pm on Friday", "03-08T18:30:00+01:00"),
        ("friday midnight", "03-08T23:59:00+01:00"),
        ("tomorrow noon", "03-05T12:00:00+01:00"),
        ("tomorrow 00:00", "03-05T00:00:00+01:00"),
        ("friday 12 noon", "03-08T12:00:00+01:00"),
        ("friday 12 midnight", "03-08T23:59:00+01:00"),
        ("tonight 12am", "03-04T23:59:00+01:00"),
        ("tonight 12:00", "03-04T23:59:00+01:00"),
        ("tonight 12:30", "03-05T00:30:00+01:00"),
        ("tonight at 1am", "03-05T01:00:00+01:00"),
        ("<t:1900000000>", "03-17T18:46:40+01:00"),
        ("`<t:1900000000:R>`", "03-17T18:46:40+01:00"),
        ("<t:1900000000:f> (<t:1900000000:R>)", "03-17T18:46:40+01:00"),
        ("2030-03-08T18:00Z", "03-08T19:00:00+01:00"),
        ("2030-03-08 18:00-05:00", "03-09T00:00:00+01:00"),
        ("monday 09:00", "03-11T09:00:00+01:00"),
        ("next monday", "03-11T23:59:00+01:00"),
        ("2030-03-08 11:59", "03-08T11:59:00+01:00"),
        ("tonight 8:30", "03-04T20:30:00+01:00"),
        ("in a week", "03-11T23:59:00+01:00"),
        ("in an hour", "03-04T14:00:00+01:00"),
        ("in 45 min", "03-04T13:45:00+01:00"),
        ("in 720 hours", "04-03T14:00:00+02:00"),  # the clocks go forward on the way
        ("in 2 weeks", "03-18T23:59:00+01:00"),
        ("18:00", "03-04T18:00:00+01:00"),
        ("2030-04-03", "04-03T23:59:00+02:00"),
        ("2030-04-03T18:00", "04-03T18:00:00+02:00"),
        ("April 3rd, 2030 18:00", "04-03T18:00:00+02:00"),
        ("3. Apr", "04-03T23:59:00+02:00"),
        ("25/4", "04-25T23:59:00+02:00"),
        ("4/25/30", "04-25T23:59:00+02:00"),
        ("4.4.2030", "04-04T23:59:00+02:00"),
        ("wed 3/4", "04-03T23:59:00+02:00"),
        ("2030-10-27 02:30", "10-27T02:30:00+01:00"),  # the second of the two that night
    ],
)
def test_a_deadline_is_read_by_the_classs_clock(typed, meant):
    assert read(typed).isoformat() == f"2030-{meant}"


def test_a_discord_timestamp_is_the_same_moment_in_any_zone():
    now = datetime(2027, 1, 1, tzinfo=UTC)
    due = read_deadline("<t:1800000000:F>", ZoneInfo("Asia/Tokyo"), now, str)
    assert due == datetime(2027, 1, 15, 8, tzinfo=UTC)


def test_tonight_in_the_small_hours_is_asked_about():
    with pytest.raises(Refusal) as refusal:
        read("tonight 2am", "Pacific/Auckland")  # where it is 01:00
    assert [each.line for each in refusal.value.buttons] == ["2030-03-05 02:00", "2030-03-06 02:00"]


def test_today_is_the_classs_today():
    assert read("today", "Pacific/Auckland").day == 5


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("3/4", ["2030-03-04 23:59", "2030-04-03 23:59"]),
        ("05.06.2030 9am", ["2030-05-06 09:00", "2030-06-05 09:00"]),
        ("friday 11:59", ["2030-03-08 11:59", "2030-03-08 23:59"]),
        ("sunday 12am", ["2030-03-10 00:00", "2030-03-10 23:59"]),
        ("10 March 12:00 a.m.", ["2030-03-10 00:00", "2030-03-10 23:59"]),
        ("today 12am", ["2030-03-04 23:59"]),
        ("today 6:00", ["2030-03-04 18:00"]),
        ("2/4", ["2030-04-02 23:59"]),
        ("next friday", ["2030-03-08 23:59", "2030-03-15 23:59"]),
        ("monday", ["2030-03-04 23:59", "2030-03-11 23:59"]),
    ],
)
def test_two_meanings_are_asked_about(typed, offered):
    with pytest.raises(Refusal, match="could mean") as refusal:
        read(typed)
    assert [button.line for button in refusal.value.buttons] == offered
    assert [f"{read(line):%Y-%m-%d %H:%M}" for line in offered] == offered


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("3 March", "in the past"),
        ("today 12:30", "in the past"),
        ("1/2", "in the past"),
        ("2029-12-31", "in the past"),
        ("2030-03-31 02:30", "clocks go forward"),
        ("<t:1800000000:F>", "in the past"),
        ("<t:1900000000000:F>", "can't read"),
        ("<t:1900000000> <t:1900000060>", "can't read"),
        ("9999-12-31T23:59-12:00", "can't read"),
        ("2130-03-05", "Check the year"),
        *((each, "can't read") for each in ("soon", "30 Feb", "friday 25:00", "friday 6", "13pm")),
        *((each, "can't read") for each in ("tue 8 March", "friday 6pm EST", "at")),
    ],
)
def test_what_cannot_be_meant_is_refused(typed, cause):
    with pytest.raises(Refusal, match=cause):
        read(typed)


WORDS = "in a hours next 0 3 31 0001 9999 -1 / - . : am pm may fri days ² ٣ 9999-12-31 0001-01-01"


@given(st.lists(st.sampled_from([*WORDS.split(), " ", " "]), min_size=1, max_size=7))
def test_anything_else_is_a_deadline_or_a_refusal(parts):
    try:
        assert read("".join(parts), "America/Adak") > MONDAY
    except Refusal as refusal:
        assert refusal.text
