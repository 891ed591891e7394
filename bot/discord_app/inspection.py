"""Asks Discord about a token and its servers. It never logs in to the gateway, so it is safe to
use beside a running bot."""

from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager
from typing import NamedTuple

import discord

from bot.discord_app.connection import (
    explaining_failures,
    new_connector,
    point_at,
    try_gateway,
    try_login,
)
from bot.discord_app.permissions import LESSON_PERMISSIONS, SETUP_PERMISSIONS, lacking
from bot.settings import Settings

# Each costs three requests.
SERVERS_LOOKED_AT = 100


class Application(NamedTuple):
    id: int
    name: str
    interactions_url: str | None
    is_public: bool  # anyone can add it to a server


class Channel(NamedTuple):
    id: str
    name: str
    lacks: list[str]  # permissions that lessons need


class Server(NamedTuple):
    id: str
    name: str
    channels: list[Channel]
    lacks_for_setup: list[str]


class Inspector:
    def __init__(self, client: discord.Client, info: discord.AppInfo, user_id: int) -> None:
        self._client, self._user_id = client, user_id
        self.application = Application(
            info.id, info.name, info.interactions_endpoint_url, info.bot_public
        )

    async def try_gateway(self) -> None:
        await try_gateway(self._client)

    async def hidden(self, channels: Iterable[str]) -> list[str]:
        """Picks those that exist but that the bot can't view. Discord lists no such channel."""
        found = []
        for channel in channels:
            try:
                await self._client.http.get_channel(channel)
            except discord.Forbidden:
                found.append(channel)
            except discord.NotFound:
                continue
        return found

    async def servers(self) -> AsyncIterator[Server]:
        async for listed in self._client.fetch_guilds(limit=SERVERS_LOOKED_AT, with_counts=False):
            guild = await self._client.fetch_guild(listed.id, with_counts=False)
            me = await guild.fetch_member(self._user_id)
            channels = [
                Channel(
                    str(each.id), each.name, lacking(LESSON_PERMISSIONS, each.permissions_for(me))
                )
                for each in await guild.fetch_channels()
                if isinstance(each, discord.TextChannel | discord.ForumChannel)
            ]
            lacks = lacking(SETUP_PERMISSIONS, me.guild_permissions)
            yield Server(str(guild.id), guild.name, channels, lacks)


@asynccontextmanager
async def inspect_token(settings: Settings, token: str) -> AsyncIterator[Inspector]:
    """Logs in over HTTP, and gives an Inspector. Raises CannotConnect."""
    point_at(settings)
    with explaining_failures():
        intents = discord.Intents(guilds=True)
        async with discord.Client(intents=intents, connector=new_connector()) as client:
            await try_login(client, token)
            info = client.application or await client.application_info()
            yield Inspector(client, info, client.user.id if client.user else info.id)
