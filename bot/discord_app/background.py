"""Tells the service which servers the bot is in, and gives it regular turns for its chores."""

import logging

from discord.ext import tasks

from bot.classes.privacy.erasing import note_membership
from bot.discord_app.guild import DiscordServers
from bot.service.chores import CHORE_SECONDS, Chores
from bot.service.context import Resources
from bot.storage.errors import Unavailable

log = logging.getLogger(__name__)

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
