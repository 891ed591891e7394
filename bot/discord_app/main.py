"""`chalknet run`."""

import asyncio
import logging
import signal
import time
from contextlib import suppress

from bot.discord_app.client import Chalknet
from bot.discord_app.connection import explaining_failures, new_connector, point_at, stay_connected
from bot.monitoring import monitored
from bot.settings import Settings
from bot.startup import open_service
from bot.storage.lock import exclusive

log = logging.getLogger(__name__)


async def run_bot(settings: Settings, token: str) -> None:
    """Runs the bot until it is stopped. Raises CannotConnect."""
    point_at(settings)
    async with exclusive(settings.database, settings.shard.number):
        await _space_out_starts(settings)
        async with (
            open_service(settings) as service,
            Chalknet(service, settings.shard, new_connector()) as client,
            monitored(settings, service, lambda: client.connected),
        ):
            _finish_on_sigterm(client)
            with explaining_failures():
                await client.login(token)
                await stay_connected(client)


async def _space_out_starts(settings: Settings) -> None:
    """Waits after a recent start, since Discord resets a token after 1,000 logins in a day."""
    if not settings.restart_seconds:
        return
    settings.data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
    stamp = settings.data_dir / f"last-start-{settings.shard.number}"
    since = time.time() - stamp.stat().st_mtime if stamp.exists() else settings.restart_seconds
    if 0 <= since < settings.restart_seconds:
        log.info("Started %.0f seconds ago already. Waiting before logging in again.", since)
        await asyncio.sleep(settings.restart_seconds - since)
    stamp.touch(mode=0o600)


def _finish_on_sigterm(client: Chalknet) -> None:
    finishing: list[asyncio.Task[None]] = []

    def finish() -> None:
        log.info("Stopping, once the commands in hand are answered.")
        finishing.append(asyncio.create_task(client.finish()))

    with suppress(NotImplementedError):  # Windows has no SIGTERM
        asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, finish)
