"""Reads who is asking, and where, from an interaction."""

import re
from pathlib import PurePosixPath
from typing import Any

import aiohttp
import discord

from bot.service.request import DIRECT, Caller, IncomingFile
from lessons.kit.reply import Refusal

# Lessons show a value with spaces in quotes, and Discord passes typed quotes on.
IN_QUOTES = re.compile(r'["“]((?:[^"“”]|"")+)["”]')
HIDDEN = "___hidden___"  # what Discord calls a channel that the bot can't view


def is_with_bot(interaction: discord.Interaction) -> bool:
    """Whether it is in the bot's direct messages. A chat among friends has no server either."""
    return interaction.guild_id is None and not interaction.context.private_channel


def is_served(interaction: discord.Interaction) -> bool:
    """Tells whether the bot is in this place. A user's own install can bring it others."""
    return is_with_bot(interaction) or bool(interaction.client.get_guild(interaction.guild_id or 0))


def name_of(channel: object) -> str:
    name = getattr(channel, "name", None) or ""
    return "" if name == HIDDEN else name


def learn_channel_names(client: discord.Client) -> None:
    """Keeps a hidden channel's real name from each interaction, which discord.py would drop.

    The library has no public way to an interaction's raw data, so this goes before its parser.
    """
    parsers = client._connection.parsers
    parse = parsers["INTERACTION_CREATE"]

    def learning(data: dict[str, Any]) -> None:
        sent = data.get("channel", {})
        known = client.get_guild(int(data.get("guild_id") or 0))
        if known and sent.get("name") and (channel := known.get_channel(int(sent["id"]))):
            channel.name = sent["name"]
        parse(data)

    parsers["INTERACTION_CREATE"] = learning


def caller_of(interaction: discord.Interaction) -> Caller:
    user, channel = interaction.user, interaction.channel
    channel_id, name = interaction.channel_id, name_of(channel)
    if isinstance(channel, discord.Thread):
        channel_id, name = channel.parent_id, name_of(channel.parent)
    roles = user.roles if isinstance(user, discord.Member) else []
    rights = interaction.permissions
    return Caller(
        server=str(interaction.guild_id or DIRECT),
        user=str(user.id),
        name=user.display_name,
        channel=str(channel_id),
        channel_name=name,
        manages_server=bool(interaction.guild_id) and (rights.manage_guild or rights.administrator),
        roles=frozenset(str(role.id) for role in roles if role is not None),
        language=str(interaction.locale),
    )


def raw_value(value: object) -> str | IncomingFile:
    """An option as the service takes it: members and roles go by their ids."""
    if not isinstance(value, discord.Attachment):
        text = str(getattr(value, "id", value))
        return quoted[1].replace('""', '"') if (quoted := IN_QUOTES.fullmatch(text)) else text
    attachment = value

    async def read() -> bytes:
        try:
            return await attachment.read()
        except (discord.HTTPException, aiohttp.ClientError, OSError):
            raise Refusal("Discord didn't hand over that file. Please attach it again.") from None

    return IncomingFile(_real_name(attachment), attachment.size, read)


def _real_name(attachment: discord.Attachment) -> str:
    """Recovers a name that isn't ASCII. Discord moves it to the title, without its extension."""
    if not attachment.title:
        return attachment.filename
    extension = PurePosixPath(attachment.filename).suffix
    return attachment.title.removesuffix(extension) + extension
