"""Deadlines that move, and who is told."""

from datetime import timedelta
from unittest.mock import AsyncMock

import discord
import pytest

from bot.service.guild import NotDone
from lessons.kit.reply import Reply
from tests.bot.classes.helpers import MONDAY, SMALL_LESSON, everything
from tests.support.checks import button_commands
from tests.support.layouts import text_of

SATURDAY = MONDAY + timedelta(days=5)


@pytest.fixture
async def tiny(room, saved):
    await room.do(f"/class upload {saved(SMALL_LESSON)}", "/homework assign lesson friday")
    return room


@pytest.fixture
def posted(tiny, monkeypatch):
    monkeypatch.setattr(tiny.board, "post", AsyncMock(return_value="post"))
    return tiny.board.post


async def points(room, name):
    found = (await room.do(f"@{name}", "/homework open 1")).results["points"]
    await room.do("@teacher")
    return found


async def test_the_channel_is_told_once_of_each_move(tiny, posted):
    for due, day in (("sunday", 10), ("sunday", 10), ("wednesday", 6)):
        await tiny.do(f"/homework extend 1 {due}")
        seconds = int(MONDAY.replace(day=day, hour=23, minute=59).timestamp())
        assert f"now due <t:{seconds}:f>" in posted.call_args.args[1].text
    assert posted.call_count == 2


async def test_a_move_that_could_not_be_posted_is_made_known_later(tiny, posted, clock):
    posted.side_effect = NotDone("Discord didn't answer.")
    assert (await tiny.do("/homework extend 1 sunday")).results["told"] is False
    posted.side_effect, counts = None, []
    for hours in (1, 100, 133, 140):  # it is due after 156
        clock.set(MONDAY + timedelta(hours=hours))
        await tiny.do("/homework list")
        counts.append(posted.call_count)
    assert counts == [2, 2, 3, 3]


async def test_a_new_deadline_gets_a_reminder_of_its_own(tiny, posted, clock):
    clock.set(MONDAY + timedelta(days=4))
    await tiny.do("/homework list", '/homework extend 1 "in 7 days"')
    clock.set(MONDAY + timedelta(days=11))
    await tiny.do("/homework list")
    assert ["⏰" in call.args[1].text for call in posted.call_args_list] == [True, False, True]


async def test_only_the_member_is_told_of_their_own_deadline(tiny, posted):
    for due in ("sunday", "none"):
        await tiny.do("@teacher", f"/homework extend 1 {due} Ann")
        seen = [await tiny.do(f"@{name}", "/progress") for name in ("Bo", "Ann", "Ann")]
        assert ["Homework 1" in reply.text for reply in seen] == [False, True, False]
    assert posted.call_count == 0


async def test_the_teacher_hears_of_a_member_who_could_not_be_told(tiny, clock, monkeypatch):
    monkeypatch.setattr(tiny.board, "tell", AsyncMock(side_effect=NotDone("No.")), raising=False)
    assert (await tiny.do("/homework extend 1 sunday Ann")).results["told"] is False
    clock.set(SATURDAY)
    assert await points(tiny, "Ann") is None


async def test_on_discord_a_member_is_told_in_a_direct_message(env, guild, monkeypatch):
    ann = guild.add_member(env.create_user("ann"))
    guild = env.bot.servers.guild(str(guild.id))
    await guild.tell(str(ann.id), "1", Reply(text="More time."))
    direct = await (await env.bot.fetch_user(ann.id)).create_dm()
    assert [text_of(each) async for each in direct.history()] == ["More time."]
    closed = discord.Forbidden(AsyncMock(status=403), {"code": 50007, "message": "Cannot send"})
    monkeypatch.setattr(discord.Member, "send", AsyncMock(side_effect=closed))
    with pytest.raises(NotDone, match="direct messages"):
        await guild.tell(str(ann.id), "1", Reply(text="More time."))


async def test_an_earlier_deadline_keeps_work_and_extensions(tiny, clock):
    await tiny.do("/homework extend 1 sunday Bo", "@Ann", "/dropout 0.5", "@teacher")
    moved = await tiny.do("/homework extend 1 tuesday")
    assert (moved.results["scores_fell"], moved.results["extensions"]) == (0, 1)
    clock.set(MONDAY + timedelta(days=2))
    for name in ("Ann", "Bo"):
        await tiny.do(f"@{name}", "/start 1", "/dropout 0.5", "/resample")
    assert [await points(tiny, name) for name in ("Ann", "Bo")] == [7.5, 10]


@pytest.mark.parametrize(
    ("given", "taken"), [("sunday Ann", "none Ann"), ("sunday", '"2030-03-08 23:59"')]
)
async def test_taking_time_back_asks_where_scores_fall(tiny, clock, service, given, taken):
    await tiny.do(f"/homework extend 1 {given}")
    clock.set(SATURDAY)
    await tiny.do("@Ann", "/dropout 0.5", "/resample", "@teacher")
    before = everything(service)
    asked = await tiny.refused(f"/homework extend 1 {taken}", "moving.change")
    assert "Ann: 10 → 5" in asked.text and button_commands(asked) == ["/homework-due"]
    assert everything(service) == before
    assert (await tiny.do("[>/homework-due]")).results["scores_fell"] == 1
    assert await points(tiny, "Ann") == 5


async def test_it_asks_again_if_more_would_lose_than_the_teacher_saw(tiny, clock):
    clock.set(MONDAY + timedelta(days=2))
    await tiny.do("@Ann", "/dropout 0.5", "@teacher")
    await tiny.refused('/homework extend 1 "2030-03-05 12:00"', "moving.change")
    await tiny.do("@Bo", "/start", "@teacher")
    assert "Bo: no score yet → 0" in (await tiny.refused("[>/homework-due]", "moving.change")).text


async def test_what_cannot_be_moved_or_taken_back_is_refused(tiny):
    for rest in ("none", "none Ann", "tuesday Ann"):
        assert not (await tiny.refused(f"/homework extend 1 {rest}", "moving._move")).buttons


async def test_an_extension_that_the_class_has_overtaken_can_be_taken_back(tiny):
    await tiny.do("@Ann", "/start", "@teacher", "/homework extend 1 2030-03-10 Ann")
    await tiny.do("/homework extend 1 2030-03-20", "/homework extend 1 none Ann")
    assert (await tiny.do("/homework extend 1 2030-03-08")).results["extensions"] == 0
