"""What the bot posts in channels and forums, when Discord fails or objects."""

import asyncio

import discord as discord_py
import pytest

from bot.discord_app.connection import point_at
from bot.discord_app.guild import DiscordServers
from bot.discord_app.lines import Lines
from bot.service.guild import NotDone, TryLater
from bot.settings import Settings
from lessons.kit.reply import Reply
from tests.support.loopback import payloads
from tests.support.loopback.member import Member
from tests.support.loopback.server import Fault
from tests.support.processes import until

NEWS = Reply(text="## Homework 1", private=False)


@pytest.fixture
async def guild(discord, monkeypatch):
    # So that the addresses are put back afterwards.
    monkeypatch.setattr(discord_py.http.Route, "BASE", None)
    monkeypatch.setattr(discord_py.gateway.DiscordWebSocket, "DEFAULT_GATEWAY", None)
    point_at(
        Settings(discord_api_url=f"{discord.url}/api/v10", discord_gateway_url=discord.gateway.url)
    )
    async with discord_py.Client(
        intents=discord_py.Intents(guilds=True), allowed_mentions=discord_py.AllowedMentions.none()
    ) as client:
        running = asyncio.create_task(client.start(payloads.TOKEN))
        yield await until(lambda: DiscordServers(client, Lines([])).guild(discord.servers[0]))
    await running


@pytest.fixture
def channel(discord):
    return payloads.channel(discord.servers[0], "dropout")["id"]


@pytest.mark.parametrize(
    ("fault", "passes"),
    [
        (Fault("POST /channels", 503), True),
        (Fault("POST /channels", 429, times=5), True),
        (Fault("POST /channels", 403, 50013), False),
        (Fault("POST /channels", 400, 50035), False),
    ],
)
async def test_a_passing_failure_is_told_from_a_lasting_one(discord, guild, channel, fault, passes):
    discord.faults.append(fault)
    with pytest.raises(NotDone) as failure:
        await guild.post(channel, NEWS)
    assert isinstance(failure.value, TryLater) == passes


async def test_a_post_whose_answer_was_lost_appears_once(discord, guild, channel):
    discord.faults.append(Fault("POST /channels", 503, done_anyway=True))
    with pytest.raises(NotDone):
        await guild.post(channel, NEWS)
    post = await guild.post(channel, NEWS)
    assert [each.payload["id"] for each in discord.posts] == [post]
    assert await guild.post(channel, NEWS) != post  # this repeat is meant


async def as_forum(discord, guild, **tags):
    forum = await discord.forums.convert(discord.servers[0], "dropout", **tags)
    await until(lambda: guild.guild.forums)
    return forum


async def test_a_forum_post_has_a_tag_that_the_bot_may_apply(discord, guild):
    await guild.post(await as_forum(discord, guild, staff=True, help=False), NEWS)
    assert [thread["applied_tags"] for thread in discord.forums.threads.values()] == [["2"]]


async def test_a_forum_with_only_moderated_tags_is_explained(discord, guild):
    with pytest.raises(NotDone, match="Add one that anyone may apply"):
        await guild.post(await as_forum(discord, guild, staff=True), NEWS)


@pytest.mark.parametrize("archived", [False, True])
async def test_a_live_question_in_a_locked_thread_stops_and_its_teacher_is_told(
    bot, discord, learner, archived
):
    await until(lambda: "Ready in" in bot.log)
    await discord.forums.convert(discord.servers[0], "dropout", help=False)
    teacher = Member(discord, 1, teacher=True)
    await teacher.type("/live ask step:4")
    (thread,), question = discord.forums.threads, discord.posts[-1]
    discord.faults.append(outage := Fault(f"PATCH /channels/{thread}/messages", 503))
    await learner.press(question, "Vote A")
    await until(lambda: "1 voted" in question.text)
    assert not outage.times and not discord.direct

    discord.forums.lock(thread, archived=archived)
    await Member(discord, 101).press(question, "Vote B")
    (told,) = await until(lambda: discord.direct.get("1"), seconds=30)
    assert "thread is locked" in told.text and list(discord.direct) == ["1"]

    def edits():
        return sum(f"/channels/{thread}" in path for _, path, _ in discord.requests)

    before = edits()
    await Member(discord, 102).press(question, "Vote B")
    await teacher.type("/live post")
    await Member(discord, 103).press(again := discord.posts[-1], "Vote B")
    await until(lambda: "4 voted" in again.text)
    assert edits() == before


async def test_homework_whose_post_meets_an_outage_is_posted_once(bot, discord):
    await until(lambda: "Ready in" in bot.log)
    discord.faults.append(outage := Fault("POST /channels", 503))
    await Member(discord, 1, teacher=True).type("/homework assign kind:quiz due:tomorrow zone:UTC")
    (post,) = await until(lambda: discord.posts, seconds=30)
    assert "## Homework 1" in post.text and not outage.times
