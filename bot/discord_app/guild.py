"""A Discord server, as the service acts on it."""

import re
import secrets
from collections.abc import Awaitable, Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from http import HTTPStatus
from typing import Any, TypeVar

import aiohttp
import discord
from cachetools import LRUCache

from bot.discord_app.callers import name_of
from bot.discord_app.controls import NOBODY
from bot.discord_app.lines import Lines
from bot.discord_app.messages import as_edit, message_parts
from bot.discord_app.permissions import (
    LESSON_PERMISSIONS,
    POSTING_PERMISSIONS,
    SETUP_PERMISSIONS,
    lacking,
)
from bot.service.guild import Gone, NotDone, TryLater
from lessons.kit.reply import Reply
from lessons.kit.text import shorten

Named = TypeVar("Named", discord.Role, discord.CategoryChannel)

THREAD_ARCHIVED, NEEDS_TWO_FACTOR, THREAD_LOCKED = 50083, 60003, 160005
TWO_FACTOR = (
    "This server requires two-factor login for moderation, and the Discord account that owns the "
    "bot doesn't have it. Ask whoever hosts me to switch it on."
)
NO_ANSWER = "Discord didn't answer."
NO_OPEN_TAG = (
    "That forum requires a tag, and only moderators may apply its tags. Add one that anyone may "
    "apply, under Edit Channel."
)
HEADLINE = re.compile(r"^#+ (.+)|\*\*(.+?)\*\*")
TITLE_LIMIT = 100


class DiscordServers:
    def __init__(self, client: discord.Client, lines: Lines) -> None:
        self.client, self.lines = client, lines
        # The nonce of each message that may or may not have arrived, by its place and its text.
        self.unconfirmed: LRUCache[tuple[int, int], str] = LRUCache(10_000)

    def owns(self, server: str) -> bool:
        if not (server.isascii() and server.isdigit()):
            return False
        return (int(server) >> 22) % (self.client.shard_count or 1) == (self.client.shard_id or 0)

    def guild(self, server: str) -> "DiscordGuild | None":
        guild = self.client.get_guild(int(server)) if self.owns(server) else None
        return DiscordGuild(self, guild) if guild and not guild.unavailable else None

    def guild_of(self, interaction: discord.Interaction) -> "DiscordGuild | None":
        guild = self.guild(str(interaction.guild_id))
        if guild and isinstance(interaction.channel, discord.Thread):
            guild.thread = interaction.channel
        return guild


class DiscordGuild:
    """A Discord server. A forum has messages only in threads, so a post's id is THREAD/MESSAGE."""

    def __init__(self, servers: DiscordServers, guild: discord.Guild) -> None:
        self.client, self.lines, self.guild = servers.client, servers.lines, guild
        self._unconfirmed = servers.unconfirmed
        self.thread: discord.Thread | None = None  # where the command in hand was given

    def channels(self) -> Mapping[str, str]:
        every = (*self.guild.text_channels, *self.guild.forums)
        return {str(channel.id): name_of(channel) for channel in every}

    def missing_permissions(self, channel: str | None = None) -> Sequence[str]:
        me, place = self.guild.me, self.guild.get_channel(int(channel or 0))
        held = place.permissions_for(me) if place else me.guild_permissions
        if isinstance(place, discord.ForumChannel):
            return lacking(LESSON_PERMISSIONS, held)
        return lacking(POSTING_PERMISSIONS if channel else SETUP_PERMISSIONS, held)

    async def post(self, channel: str, message: Reply) -> str:
        """Posts a message. In a forum it goes to the command's thread, or else starts one."""
        place = self._channel(channel)
        with _translating_errors():
            if isinstance(place, discord.TextChannel):
                return str(await self._send_once(place, message))
            if self.thread and self.thread.parent_id == place.id:
                return f"{self.thread.id}/{await self._send_once(self.thread, message)}"
            made = await place.create_thread(
                name=_title(message), applied_tags=_required_tags(place), **self._parts(message)
            )
        return f"{made.thread.id}/{made.message.id}"

    async def _send_once(
        self, to: discord.TextChannel | discord.Thread | discord.Member, message: Reply
    ) -> int:
        """Sends it, and returns its id. A retry has the same nonce, so Discord keeps one."""
        key = (to.id, hash(message.text))
        nonce = self._unconfirmed.setdefault(key, secrets.token_hex(12))
        sent = await to.send(**self._parts(message), nonce=nonce)
        self._unconfirmed.pop(key, None)
        return sent.id

    async def edit(self, channel: str, post: str, message: Reply) -> None:
        await self._change(channel, post, lambda it: it.edit(**as_edit(self._parts(message))))

    async def delete(self, channel: str, post: str) -> None:
        await self._change(channel, post, lambda it: it.delete())

    async def _change(
        self, channel: str, post: str, change: Callable[[discord.PartialMessage], Awaitable[object]]
    ) -> None:
        thread, _, number = post.rpartition("/")
        place = self.client.get_partial_messageable(int(thread or self._channel(channel).id))
        with _translating_errors():
            try:
                await change(place.get_partial_message(int(number)))
            except discord.HTTPException as error:
                if error.code != THREAD_ARCHIVED:
                    raise
                await self.client.http.edit_channel(place.id, archived=False)
                await change(place.get_partial_message(int(number)))

    async def tell(self, member: str, channel: str, message: Reply) -> None:
        with _translating_errors():
            try:
                await self._send_once(await self.guild.fetch_member(int(member)), message)
            except discord.NotFound:
                raise Gone("They have left this server.") from None
            except discord.Forbidden:
                raise NotDone("They don't take direct messages from this server.") from None

    async def provide_role(self, name: str, known: str | None) -> str:
        with _translating_errors():
            role = _by_id_or_name(self.guild.roles, name, known) or await self.guild.create_role(
                name=name, permissions=discord.Permissions.none()
            )
        return str(role.id)

    async def provide_category(self, name: str, known: str | None) -> str:
        with _translating_errors():
            found = _by_id_or_name(self.guild.categories, name, known)
            return str((found or await self.guild.create_category(name)).id)

    async def create_channel(self, name: str, category: str, position: int) -> str:
        parent = discord.utils.get(self.guild.categories, id=int(category))
        with _translating_errors():
            made = await self.guild.create_text_channel(name, category=parent, position=position)
        return str(made.id)

    async def offer_topic(self, channel: str, topic: str) -> None:
        if not (found := self._channel(channel)).topic:
            with _translating_errors():
                await found.edit(topic=topic)

    def _parts(self, message: Reply) -> dict[str, Any]:
        return message_parts(self.lines.for_discord(message), NOBODY)

    def _channel(self, channel: str) -> discord.TextChannel | discord.ForumChannel:
        found = self.guild.get_channel(int(channel))
        if not isinstance(found, discord.TextChannel | discord.ForumChannel):
            raise Gone("That isn't one of this server's text channels or forums.")
        return found


def _required_tags(forum: discord.ForumChannel) -> list[discord.ForumTag]:
    """Picks a tag where the forum insists on one. A moderated tag takes Manage Threads."""
    if not forum.flags.require_tag:
        return []
    tag = min(forum.available_tags, key=lambda each: each.moderated, default=None)
    if tag and tag.moderated and not forum.permissions_for(forum.guild.me).manage_threads:
        raise NotDone(NO_OPEN_TAG)
    return [tag] if tag else []


def _title(message: Reply) -> str:
    """Picks a thread's title: the message's heading, or else its first bold words."""
    found = HEADLINE.search(message.text)
    title = (found[1] or found[2]) if found else message.text
    return shorten(discord.utils.remove_markdown(title), TITLE_LIMIT)


def _by_id_or_name(among: Sequence[Named], name: str, known: str | None) -> Named | None:
    by_id = [each for each in among if str(each.id) == known]
    by_name = [each for each in among if each.name.casefold() == name.casefold()]
    return next(iter(by_id + by_name), None)


@contextmanager
def _translating_errors() -> Iterator[None]:
    try:
        yield
    except discord.NotFound:
        raise Gone("It has been deleted.") from None
    except (aiohttp.ClientError, OSError):
        raise TryLater(NO_ANSWER) from None
    except discord.HTTPException as error:
        if error.status >= HTTPStatus.INTERNAL_SERVER_ERROR:
            raise TryLater(NO_ANSWER) from None
        if error.status == HTTPStatus.TOO_MANY_REQUESTS:
            raise TryLater("Discord has asked me to slow down.") from None
        if error.code == NEEDS_TWO_FACTOR:
            raise NotDone(TWO_FACTOR) from None
        if error.code in (THREAD_LOCKED, THREAD_ARCHIVED):
            raise NotDone("Its thread is locked.") from None
        if isinstance(error, discord.Forbidden):
            raise NotDone("Discord says that I lack a permission for it.") from None
        raise NotDone(f"Discord turned it down: {error.text[:200]}") from None
