"""One interaction's conversation with Discord: acknowledged once, in time, to the right people."""

import asyncio
import logging
from contextlib import suppress

import aiohttp
import discord

from bot.discord_app.callers import is_with_bot
from bot.discord_app.controls import NOBODY, is_choice
from bot.discord_app.forms import modal_of
from bot.discord_app.messages import as_edit, message_parts, status_parts, without_files
from bot.service.request import Listener, Unanswerable
from lessons.kit.reply import Button, Form, Reply

log = logging.getLogger(__name__)

# Discord allows 3 seconds. This covers a command that is slow where it was expected to be quick.
DEFER_AFTER_SECONDS = 1.5
NO_ACCESS, NO_PERMISSION, TOO_LARGE = 50001, 50013, 40005
UNDELIVERED = (discord.HTTPException, aiohttp.ClientError, OSError)

LACKS_PERMISSION = (
    "I can't show charts here. Ask an admin to give me **Attach Files** and **Embed Links**."
)
FORM_READY = "Your form is ready."
FILE_TOO_LARGE = "The file is larger than Discord allows here."


class Exchange(Listener):
    def __init__(self, interaction: discord.Interaction, *, own_message: bool = False) -> None:
        """`own_message` is true for a button on the presser's own reply, which may be replaced."""
        self.interaction, self.own_message = interaction, own_message
        self._is_press = interaction.message is not None  # or a form that a press opened
        self._must_clear_choice = is_choice(interaction)
        self._lock = asyncio.Lock()
        self._deferred_hidden = False
        self._status: discord.WebhookMessage | None = None

    async def defer_soon(self) -> None:
        await asyncio.sleep(DEFER_AFTER_SECONDS)
        with suppress(Unanswerable):
            await asyncio.shield(self.defer(private=True))

    async def defer(self, *, private: bool) -> None:
        async with self._lock:
            await self._acknowledge(private=private)

    async def _acknowledge(self, *, private: bool) -> None:
        if self.interaction.response.is_done():
            return
        self._deferred_hidden = self._hidden(private)
        try:
            await self.interaction.response.defer(
                ephemeral=self._deferred_hidden, thinking=not self._is_press
            )
        except UNDELIVERED as error:
            raise Unanswerable(str(error)) from error

    async def show_status(self, status: Reply) -> None:
        """Shows a status. After a press it is a new message, so a failure leaves the chart."""
        interaction = self.interaction
        parts = status_parts(status, interaction.user.id)
        async with self._lock:
            with suppress(*UNDELIVERED):
                if not self._is_press:
                    await interaction.edit_original_response(**parts)
                elif self._status:
                    await self._status.edit(**parts)
                else:
                    self._status = await interaction.followup.send(
                        **parts, ephemeral=True, wait=True
                    )

    async def send(self, reply: Reply) -> None:
        async with self._lock:
            try:
                if reply.form:
                    await self._open(reply.form)
                elif cause := await self._send_whole(reply):
                    await self._deliver(without_files(reply, cause))
            except UNDELIVERED as error:
                raise Unanswerable(str(error)) from error
            finally:
                await self._clear_choice()
            if self._status:
                with suppress(*UNDELIVERED):
                    await self._status.delete()

    async def _clear_choice(self) -> None:
        """Clears a menu's choice by an empty edit. Until then, it can't be picked again."""
        if self._must_clear_choice and self.interaction.response.is_done():
            with suppress(*UNDELIVERED):
                await self.interaction.edit_original_response()

    async def _open(self, form: Form) -> None:
        """Opens the form, or sends a button that opens it.

        Discord takes a form only as the first response, and never in answer to another form.
        """
        interaction = self.interaction
        if (
            interaction.response.is_done()
            or interaction.type is discord.InteractionType.modal_submit
        ):
            button = Button(label="Open the form", line=form.line, primary=True)
            await self._deliver(Reply(text=FORM_READY, buttons=(button,), separate=True))
        else:
            await interaction.response.send_modal(
                modal_of(form, interaction.id, own_message=self.own_message)
            )

    async def _send_whole(self, reply: Reply) -> str | None:
        """Sends the reply with its files. Returns the cause if Discord won't take them."""
        if any(len(file.data) > self.interaction.filesize_limit for file in reply.files):
            return FILE_TOO_LARGE
        try:
            await self._deliver(reply)
        except discord.HTTPException as error:
            if error.code in (NO_ACCESS, NO_PERMISSION):
                log.warning("Missing a permission in channel %s.", self.interaction.channel_id)
                return LACKS_PERMISSION
            if error.code == TOO_LARGE or error.status == 413:
                return FILE_TOO_LARGE
            raise
        return None

    async def _deliver(self, reply: Reply) -> None:
        interaction, hidden = self.interaction, self._hidden(reply.private)
        owner = NOBODY if reply.separate and not reply.private else interaction.user.id
        parts = message_parts(reply, owner)
        # An upload may outlast the deadline. And a choice's own message must stay the original one.
        if reply.files or self._must_clear_choice:
            await self._acknowledge(private=reply.private)
        if not interaction.response.is_done():
            if self._replaces_pressed(reply):
                await interaction.response.edit_message(**as_edit(parts))
            else:
                await interaction.response.send_message(**parts, ephemeral=hidden)
        elif self._replaces_pressed(reply) or (
            not self._is_press and hidden == self._deferred_hidden
        ):
            await interaction.edit_original_response(**as_edit(parts))
            self._must_clear_choice = False
        elif self._is_press:
            await interaction.followup.send(**parts, ephemeral=hidden)
        else:
            # A follow-up that came straight after the deferral would take on its audience.
            await interaction.edit_original_response(
                **status_parts(Reply(text="Answered below."), owner)
            )
            await interaction.followup.send(**parts, ephemeral=hidden)
            await interaction.delete_original_response()

    def _replaces_pressed(self, reply: Reply) -> bool:
        message = self.interaction.message
        if message is None or not self.own_message or not reply.in_place:
            return False
        return message.flags.ephemeral == self._hidden(reply.private)

    def _hidden(self, private: bool) -> bool:
        """Tells whether to send it as ephemeral. In a direct message, a plain one lasts longer."""
        return private and not is_with_bot(self.interaction)
