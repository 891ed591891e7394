"""A reply as the parts of a Discord message."""

import io
from typing import Any

import discord

from bot.discord_app.buttons import view_of
from lessons.kit.reply import Reply
from lessons.kit.text import plain, shorten

CONTENT_LIMIT = 2000
ANSWER_COLOUR, REFUSAL_COLOUR = 0x0072B2, 0xE69F00


def message_parts(reply: Reply, owner: int) -> dict[str, Any]:
    """Call it anew for each attempt to send: a discord.File can be read only once."""
    colour = ANSWER_COLOUR if reply.ok else REFUSAL_COLOUR
    embeds = [discord.Embed(description=reply.text, colour=colour)]
    for position, image in enumerate(file for file in reply.files if file.is_image):
        if position:
            embeds.append(discord.Embed(colour=colour))
        embeds[-1].set_image(url=f"attachment://{image.name}")
    files = [
        discord.File(io.BytesIO(file.data), file.name, description=file.alt) for file in reply.files
    ]
    return {
        "content": None,
        "embeds": embeds,
        "files": files,
        "view": view_of(reply.buttons, owner),
    }


def text_only_parts(reply: Reply, owner: int, cause: str) -> dict[str, Any]:
    """For when Discord won't take the embed or the files. The alt text stands in for a chart."""
    described = [f"*{plain(file.alt, 400)}*" for file in reply.files if file.is_image]
    content = shorten("\n".join([f"⚠️ {cause}", *described, reply.text]), CONTENT_LIMIT)
    return {"content": content, "embeds": [], "files": [], "view": view_of(reply.buttons, owner)}


def as_edit(parts: dict[str, Any]) -> dict[str, Any]:
    """discord.py calls the files of an edit its attachments."""
    return {("attachments" if name == "files" else name): part for name, part in parts.items()}
