"""The Discord client: passes each interaction to the service, and its reply back."""

import asyncio
import logging
from collections.abc import Hashable
from contextlib import suppress

import aiohttp
import discord
from discord import app_commands
from discord.ext import tasks

from bot.classes.privacy.erasing import note_membership
from bot.discord_app.callers import caller_of, is_served, learn_channel_names
from bot.discord_app.controls import NOBODY, Press, age_of, press_of
from bot.discord_app.exchange import UNDELIVERED, Exchange
from bot.discord_app.forms import submission_of
from bot.discord_app.guild import DiscordServers
from bot.discord_app.lines import Lines
from bot.discord_app.permissions import invitation
from bot.discord_app.slash import build_commands, sync_if_changed
from bot.service.chores import CHORE_SECONDS, Chores
from bot.service.context import Resources
from bot.service.failures import reply_to_failure
from bot.service.request import Request, Slash, Unanswerable
from bot.service.service import Service
from bot.settings import ONLY_SHARD, Shard
from bot.storage.errors import Unavailable
from lessons.kit.reply import Refusal

log = logging.getLogger(__name__)

RESTARTING = Refusal("I'm restarting, so nothing changed. Please try again in a minute.").reply()
NOT_HERE = Refusal(
    "I work only in servers that have added me, and in direct messages with me. "
    "Send me `/start` there."
).reply()
OUT_OF_DATE = "That command has changed. Restart your Discord app to get the new list."

TURNS_AN_HOUR = 3600 // CHORE_SECONDS


class Background:
    def __init__(self, servers: DiscordServers, resources: Resources) -> None:
        self.client, self.servers, self.resources = servers.client, servers, resources
        self._chores = Chores(resources, servers)
        self._membership_noted = False

    def stop(self) -> None:
        self.turns.cancel()
        self._chores.close()

    async def servers_changed(self) -> None:
        """Records which servers the bot is in. One cut off by an outage still counts."""
        self._membership_noted = False
        if not self.client.is_ready():
            return
        joined = {str(guild.id) for guild in self.client.guilds}
        try:
            await note_membership(self.resources, self.servers, joined)
            self._membership_noted = True
        except Unavailable as error:
            log.warning("Could not note which servers I am in: %s", error)

    async def take_turn(self) -> None:
        if not self._membership_noted:
            await self.servers_changed()
        if self._membership_noted:  # first, so that a server that is back isn't erased
            await self._chores.do(patience=CHORE_SECONDS)

    @tasks.loop(seconds=CHORE_SECONDS)
    async def turns(self) -> None:
        if self.turns.current_loop % TURNS_AN_HOUR == TURNS_AN_HOUR - 1:
            self._membership_noted = False  # in case an event was missed
        await self.take_turn()


class Chalknet(discord.Client):
    def __init__(
        self,
        service: Service,
        shard: Shard = ONLY_SHARD,
        connector: aiohttp.BaseConnector | None = None,
    ) -> None:
        super().__init__(
            intents=discord.Intents(guilds=True),
            allowed_mentions=discord.AllowedMentions.none(),
            max_messages=None,
            connector=connector,
            shard_id=shard.number if shard.of > 1 else None,
            shard_count=shard.of if shard.of > 1 else None,
        )
        self.service = service
        self.lines = Lines(service.declarations)
        self.servers = DiscordServers(self, self.lines)
        self.background = Background(self.servers, service.resources)
        self.tree = app_commands.CommandTree(
            self,
            allowed_contexts=app_commands.AppCommandContext(
                guild=True, dm_channel=True, private_channel=False
            ),
            allowed_installs=app_commands.AppInstallationType(guild=True, user=False),
        )
        self.tree.error(self._on_command_error)
        for command in build_commands(service, self.answer):
            self.tree.add_command(command)
        learn_channel_names(self)
        self._in_hand: set[Hashable] = set()
        self._stopping = False
        self.connected = False

    async def setup_hook(self) -> None:
        self.lines.ids = await sync_if_changed(self.tree)
        self._keep_commands.start()
        print(invitation(self.application_id or 0), flush=True)

    @tasks.loop(hours=1)
    async def _keep_commands(self) -> None:
        if self._keep_commands.current_loop:  # the first turn comes straight after start-up's check
            try:
                self.lines.ids = await sync_if_changed(self.tree)
            except UNDELIVERED as error:
                log.warning("Could not check Discord's list of commands: %s", error)

    async def on_connect(self) -> None:
        self.connected = True

    async def on_resumed(self) -> None:
        self.connected = True

    async def on_disconnect(self) -> None:
        self.connected = False

    async def on_ready(self) -> None:
        log.info("Ready in %d servers.", len(self.guilds))
        await self.background.servers_changed()
        if not self.background.turns.is_running() and not self.is_closed():
            self.background.turns.start()

    async def on_guild_join(self, guild: discord.Guild) -> None:
        await self.background.servers_changed()

    async def on_guild_remove(self, guild: discord.Guild) -> None:
        await self.background.servers_changed()

    async def close(self) -> None:
        self.background.stop()
        self._keep_commands.cancel()
        await super().close()

    async def finish(self) -> None:
        """Answers the commands in hand, turns new ones away, and then disconnects."""
        self._stopping = True
        while self._in_hand:  # noqa: ASYNC110
            await asyncio.sleep(0.05)
        await self.close()

    async def on_interaction(self, interaction: discord.Interaction) -> None:
        """Routes presses, choices and forms by their ids alone, so they outlast a restart."""
        if interaction.type is discord.InteractionType.component:
            await self._press(interaction, press_of(interaction))
        elif interaction.type is discord.InteractionType.modal_submit:
            await self._press(interaction, submission_of(interaction))

    async def _press(self, interaction: discord.Interaction, press: Press) -> None:
        message = interaction.message and interaction.message.id
        tap = (interaction.user.id, message, press.line, press.opened_at)
        if tap in self._in_hand:  # a double tap counts once
            if interaction.id not in self._in_hand:
                with suppress(Unanswerable):
                    await Exchange(interaction).defer(private=True)
            return
        self._in_hand.add(tap)
        try:
            await self.answer(interaction, press)
        finally:
            self._in_hand.discard(tap)

    async def answer(self, interaction: discord.Interaction, sent: Press | Slash) -> None:
        if interaction.id in self._in_hand:
            return
        self._in_hand.add(interaction.id)
        press = sent if isinstance(sent, Press) else Press(NOBODY, "")
        exchange = Exchange(interaction, own_message=press.owner == interaction.user.id)
        watchdog = asyncio.create_task(exchange.defer_soon())
        try:
            request = Request(
                caller_of(interaction),
                sent.line if isinstance(sent, Press) else sent,
                exchange,
                str(interaction.id),
                guild=self.servers.guild_of(interaction),
                from_private=bool(interaction.message and interaction.message.flags.ephemeral),
                filled=press.filled,
                from_others=press.owner not in (NOBODY, interaction.user.id),
                button_age=age_of(press, interaction),
            )
            if not is_served(interaction):
                reply = NOT_HERE
            else:
                reply = RESTARTING if self._stopping else await self.service.handle(request)
            watchdog.cancel()
            await exchange.send(self.lines.for_discord(reply))
        except Unanswerable as error:
            log.warning("Could not answer interaction %s: %s", interaction.id, error)
        finally:
            watchdog.cancel()
            self._in_hand.discard(interaction.id)

    async def _on_command_error(
        self, interaction: discord.Interaction, error: app_commands.AppCommandError
    ) -> None:
        stale = isinstance(
            error, app_commands.CommandNotFound | app_commands.CommandSignatureMismatch
        )
        name = interaction.command.qualified_name if interaction.command else "?"
        reply = reply_to_failure(Refusal(OUT_OF_DATE) if stale else error, name)
        with suppress(Unanswerable):
            await Exchange(interaction).send(reply.changed(private=True))
