"""What the service does unasked. Each front end runs the chores of its own servers.

All of it is found in the database and claimed there by a conditional write, so it survives a
restart and happens once, however many processes look.
"""

import asyncio
import logging
from collections.abc import Hashable
from contextlib import closing, suppress
from functools import partial

from bot.service.context import Chore, Resources
from bot.service.guild import Servers
from bot.storage.errors import Unavailable

log = logging.getLogger(__name__)

# However many learners vote, a post is edited no more often than this.
CHORE_SECONDS = 4


class Chores:
    """Runs each chore as a task of its own, so that a slow server holds up no other."""

    def __init__(self, resources: Resources, servers: Servers) -> None:
        self.resources, self.servers = resources, servers
        self._running: dict[Hashable, asyncio.Task[None]] = {}

    async def do(self, patience: float | None = None) -> None:
        """Starts those that are due and not under way, and waits up to `patience` seconds for them.

        It never raises. What fails is left for a later round.
        """
        await _guarded(partial(self._round, patience))

    def close(self) -> None:
        for task in self._running.values():
            task.cancel()

    async def _round(self, patience: float | None) -> None:
        due: dict[Hashable, Chore] = {}
        for find in (each for feature in self.resources.features for each in feature.chores):
            due |= await find(self.resources, self.servers)
        self._running = {key: task for key, task in self._running.items() if not task.done()}
        started = {
            key: asyncio.create_task(_guarded(chore))
            for key, chore in due.items()
            if key not in self._running
        }
        self._running |= started
        if started:
            await asyncio.wait(started.values(), timeout=patience)


async def do_chores(resources: Resources, servers: Servers) -> None:
    """Runs the chores that are due, and waits for all. It suits servers that are never slow."""
    with closing(Chores(resources, servers)) as chores:
        await chores.do()


async def _guarded(chore: Chore) -> None:
    try:
        with suppress(Unavailable):  # commands report that already, and this runs all the time
            await chore()
    except Exception:
        log.exception("A chore failed.")
