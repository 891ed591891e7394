"""What the bot posts unasked, with the real client in this process and Discord on loopback."""

import asyncio

import discord as discord_py
import pytest

from bot.discord_app.connection import point_at
from bot.discord_app.guild import DiscordServers
from bot.discord_app.lines import Lines
from bot.service import guild as errors
from bot.settings import Settings
from lessons.kit.reply import Reply
from tests.support.loopback import payloads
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
    with pytest.raises(errors.NotDone) as failure:
        await guild.post(channel, NEWS)
    assert isinstance(failure.value, errors.TryLater) == passes


async def test_a_post_whose_answer_was_lost_appears_once(discord, guild, channel):
    discord.faults.append(Fault("POST /channels", 503, done_anyway=True))
    with pytest.raises(errors.NotDone):
        await guild.post(channel, NEWS)
    post = await guild.post(channel, NEWS)
    assert [each.payload["id"] for each in discord.posts] == [post]
    assert await guild.post(channel, NEWS) != post  # this repeat is meant
