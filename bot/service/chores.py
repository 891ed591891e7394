"""What the service does unasked. Each front end runs the chores of its own servers.

All of it is found in the database and claimed there by a conditional write, so it survives a
restart and happens once, however many processes look.
"""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Hashable
from contextlib import closing, suppress
from functools import partial

from bot.service.classes.homework.posts import remind
from bot.service.classes.live.posts import refresh
from bot.service.context import Resources
from bot.service.links import linking
from bot.service.privacy.removal import GRACE, erase_removed
from bot.service.venue import Servers
from bot.storage.erasure import claim_scrub, scrub, scrub_is_due
from bot.storage.errors import Unavailable
from bot.storage.homework import due_for_reminder
from bot.storage.live import stale_channels
from bot.storage.removals import removed_before

log = logging.getLogger(__name__)

# However many learners vote, a post is edited no more often than this.
CHORE_SECONDS = 4

Chore = Callable[[], Awaitable[None]]


class Chores:
    """Each chore is a task of its own, so one that a server keeps waiting holds up no other."""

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
        due = await _due(self.resources, self.servers)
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
    """One round, to its end. For servers that keep nobody waiting."""
    with closing(Chores(resources, servers)) as chores:
        await chores.do()


async def _due(resources: Resources, servers: Servers) -> dict[Hashable, Chore]:
    now = resources.clock()
    stale, reminders, removed, scrubbing = await resources.database.read(
        lambda tx: (
            stale_channels(tx),
            due_for_reminder(tx, now),
            removed_before(tx, now - GRACE),
            scrub_is_due(tx, now),
        )
    )
    due: dict[Hashable, Chore] = {}
    for server, channel in stale:
        if venue := linking(resources, server, servers.venue(server)):
            due["count", server, channel] = partial(refresh, resources, venue, server, channel)
    for homework in reminders:
        if venue := linking(resources, homework.server, servers.venue(homework.server)):
            key = ("reminder", homework.server, homework.number)
            due[key] = partial(remind, resources, venue, homework)
    for server in removed:
        if servers.owns(server) and servers.venue(server) is None:
            due["erasure", server] = partial(erase_removed, resources, server)
    if scrubbing:
        due["scrub"] = partial(_scrub, resources)
    return due


async def _scrub(resources: Resources) -> None:
    if await resources.database.write(lambda tx: claim_scrub(tx, resources.clock())):
        await resources.database.write(lambda tx: scrub(tx, however_large=True))


async def _guarded(chore: Chore) -> None:
    try:
        with suppress(Unavailable):  # commands report that already, and this runs all the time
            await chore()
    except Exception:
        log.exception("A chore failed.")
