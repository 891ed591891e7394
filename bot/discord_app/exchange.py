"""One interaction's conversation with Discord: acknowledged once, in time, to the right people."""

import asyncio
import logging
from contextlib import suppress
from typing import Any

import aiohttp
import discord

from bot.discord_app.buttons import NOBODY, view_of
from bot.discord_app.callers import is_with_bot
from bot.discord_app.messages import as_edit, message_parts, text_only_parts
from bot.service.request import Listener, Unanswerable
from lessons.kit.reply import Reply

log = logging.getLogger(__name__)

# Discord allows 3 seconds. This covers a command that is slow where it was expected to be quick.
DEFER_AFTER_SECONDS = 1.5
NO_ACCESS, NO_PERMISSION, TOO_LARGE = 50001, 50013, 40005
UNDELIVERED = (discord.HTTPException, aiohttp.ClientError, OSError)

LACKS_PERMISSION = (
    "I can't show charts here. Ask an admin to give me **Attach Files** and **Embed Links**."
)
FILE_TOO_LARGE = "The file is larger than Discord allows here."


class Exchange(Listener):
    def __init__(self, interaction: discord.Interaction, *, own_message: bool = False) -> None:
        """`own_message` is true for a button on the presser's own reply, which may be replaced."""
        self.interaction, self.own_message = interaction, own_message
        self._is_press = interaction.type is discord.InteractionType.component
        self._speaking = asyncio.Lock()
        self._deferred_hidden = False
        self._status: discord.WebhookMessage | None = None

    async def defer_soon(self) -> None:
        await asyncio.sleep(DEFER_AFTER_SECONDS)
        with suppress(Unanswerable):
            await asyncio.shield(self.defer(private=True))

    async def defer(self, *, private: bool) -> None:
        async with self._speaking:
            if self.interaction.response.is_done():
                return
            self._deferred_hidden = self._hidden(private)
            try:
                await self.interaction.response.defer(ephemeral=self._deferred_hidden)
            except UNDELIVERED as error:
                raise Unanswerable(str(error)) from error

    async def show_status(self, status: Reply) -> None:
        """After a press it is a message of its own, so that a failure leaves the chart in place."""
        interaction = self.interaction
        view = view_of(status.buttons, interaction.user.id)
        async with self._speaking:
            with suppress(*UNDELIVERED):
                if not self._is_press:
                    await interaction.edit_original_response(content=status.text, view=view)
                elif self._status:
                    await self._status.edit(content=status.text)
                else:
                    self._status = await interaction.followup.send(
                        status.text, view=view, ephemeral=True, wait=True
                    )

    async def send(self, reply: Reply) -> None:
        interaction = self.interaction
        owner = NOBODY if reply.separate and not reply.private else interaction.user.id
        async with self._speaking:
            try:
                cause = await self._send_whole(reply, owner)
                if cause:
                    await self._deliver(reply, text_only_parts(reply, owner, cause))
            except UNDELIVERED as error:
                raise Unanswerable(str(error)) from error
            if self._status:
                with suppress(*UNDELIVERED):
                    await self._status.delete()

    async def _send_whole(self, reply: Reply, owner: int) -> str | None:
        """Returns the cause where Discord would take only text."""
        if any(len(file.data) > self.interaction.filesize_limit for file in reply.files):
            return FILE_TOO_LARGE
        try:
            await self._deliver(reply, message_parts(reply, owner))
        except discord.HTTPException as error:
            if error.code in (NO_ACCESS, NO_PERMISSION):
                log.warning("Missing a permission in channel %s.", self.interaction.channel_id)
                return LACKS_PERMISSION
            if error.code == TOO_LARGE or error.status == 413:
                return FILE_TOO_LARGE
            raise
        return None

    async def _deliver(self, reply: Reply, parts: dict[str, Any]) -> None:
        interaction, hidden = self.interaction, self._hidden(reply.private)
        if not interaction.response.is_done():
            if self._replaces_pressed(reply):
                await interaction.response.edit_message(**as_edit(parts))
            else:
                await interaction.response.send_message(**parts, ephemeral=hidden)
        elif self._replaces_pressed(reply) or (
            not self._is_press and hidden == self._deferred_hidden
        ):
            await interaction.edit_original_response(**as_edit(parts))
        elif self._is_press:
            await interaction.followup.send(**parts, ephemeral=hidden)
        else:
            # A follow-up that came straight after the deferral would take on its audience.
            await interaction.edit_original_response(content="Answered below.", view=None)
            await interaction.followup.send(**parts, ephemeral=hidden)
            await interaction.delete_original_response()

    def _replaces_pressed(self, reply: Reply) -> bool:
        message = self.interaction.message
        if message is None or not self.own_message or reply.separate:
            return False
        return message.flags.ephemeral == self._hidden(reply.private)

    def _hidden(self, private: bool) -> bool:
        """A direct message is private already, and there an ordinary reply outlasts a reload."""
        return private and not is_with_bot(self.interaction)
