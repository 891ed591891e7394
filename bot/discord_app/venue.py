"""A Discord server, as the service acts on it."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import TypeVar

import aiohttp
import discord

from bot.discord_app.buttons import NOBODY
from bot.discord_app.messages import as_edit, message_parts
from bot.discord_app.permissions import POSTING_PERMISSIONS, SETUP_PERMISSIONS, lacking
from bot.service.venue import Gone, NotDone
from lessons.kit.reply import Reply

Named = TypeVar("Named", discord.Role, discord.CategoryChannel)


class DiscordServers:
    def __init__(self, client: discord.Client) -> None:
        self.client = client

    def owns(self, server: str) -> bool:
        if not (server.isascii() and server.isdigit()):
            return False
        return (int(server) >> 22) % (self.client.shard_count or 1) == (self.client.shard_id or 0)

    def venue(self, server: str) -> "DiscordVenue | None":
        guild = self.client.get_guild(int(server)) if self.owns(server) else None
        return DiscordVenue(guild) if guild and not guild.unavailable else None


class DiscordVenue:
    def __init__(self, guild: discord.Guild) -> None:
        self.guild = guild

    def channels(self) -> Mapping[str, str]:
        return {str(channel.id): channel.name for channel in self.guild.text_channels}

    def missing_permissions(self, channel: str | None = None) -> Sequence[str]:
        me, place = self.guild.me, self.guild.get_channel(int(channel or 0))
        held = place.permissions_for(me) if place else me.guild_permissions
        return lacking(POSTING_PERMISSIONS if channel else SETUP_PERMISSIONS, held)

    async def post(self, channel: str, message: Reply) -> str:
        with _explained():
            sent = await self._channel(channel).send(**message_parts(message, NOBODY, self.guild))
        return str(sent.id)

    async def edit(self, channel: str, post: str, message: Reply) -> None:
        parts = as_edit(message_parts(message, NOBODY, self.guild))
        with _explained():
            await self._channel(channel).get_partial_message(int(post)).edit(**parts)

    async def tell(self, member: str, channel: str, message: Reply) -> None:
        with _explained():
            try:
                person = await self.guild.fetch_member(int(member))
                await person.send(**message_parts(message, NOBODY, self.guild))
            except discord.NotFound:
                raise Gone("They have left this server.") from None
            except discord.Forbidden:
                raise NotDone("They don't take direct messages from this server.") from None

    async def provide_role(self, name: str, known: str | None) -> str:
        with _explained():
            role = _found(self.guild.roles, name, known) or await self.guild.create_role(
                name=name, permissions=discord.Permissions.none()
            )
        return str(role.id)

    async def provide_category(self, name: str, known: str | None) -> str:
        with _explained():
            found = _found(self.guild.categories, name, known)
            return str((found or await self.guild.create_category(name)).id)

    async def create_channel(self, name: str, category: str, position: int) -> str:
        parent = discord.utils.get(self.guild.categories, id=int(category))
        with _explained():
            made = await self.guild.create_text_channel(name, category=parent, position=position)
        return str(made.id)

    async def offer_topic(self, channel: str, topic: str) -> None:
        if not (found := self._channel(channel)).topic:
            with _explained():
                await found.edit(topic=topic)

    def _channel(self, channel: str) -> discord.TextChannel:
        found = self.guild.get_channel(int(channel))
        if not isinstance(found, discord.TextChannel):
            raise Gone("That isn't one of this server's text channels.")
        return found


def _found(among: Sequence[Named], name: str, known: str | None) -> Named | None:
    by_id = [each for each in among if str(each.id) == known]
    by_name = [each for each in among if each.name.casefold() == name.casefold()]
    return next(iter(by_id + by_name), None)


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except discord.NotFound:
        raise Gone("It has been deleted.") from None
    except discord.Forbidden:
        raise NotDone("Discord says that I lack a permission for it.") from None
    except (discord.DiscordServerError, aiohttp.ClientError, OSError):
        raise NotDone("Discord didn't answer.") from None
    except discord.HTTPException as error:
        raise NotDone(f"Discord turned it down: {error.text[:200]}") from None
