"""Keeps a second bot, and a restore, away from a database that a bot is using."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing, suppress
from pathlib import Path

from filelock import FileLock, Timeout
from sqlalchemy import Connection, Engine, func, select
from sqlalchemy.exc import DBAPIError

from bot.storage.engines import open_engine
from bot.storage.errors import InUse, Unavailable

log = logging.getLogger(__name__)

# PostgreSQL's advisory locks go by two numbers. These are the first.
ALL_BOTS, ONE_SHARD = 0x43484B02, 0x43484B03
RENEW_SECONDS = 2
# So that the server frees the lock of a machine that has vanished in a minute, and not in hours.
KEEPALIVES = {
    "tcp_keepalives_idle": "30",
    "tcp_keepalives_interval": "10",
    "tcp_keepalives_count": "3",
}


@asynccontextmanager
async def exclusive(where: str | Path, shard: int | None = None) -> AsyncIterator[None]:
    """Locks the database for this process. Given a shard, other shards may hold it too."""
    engine = open_engine(where)
    if engine.name == "sqlite":
        try:
            held = FileLock(f"{engine.url.database}.lock", timeout=0, mode=0o600).acquire()
        except Timeout:
            raise InUse from None
        with held:
            yield
        return
    with closing(_AdvisoryLock(engine, shard)) as lock:
        lock.take()
        renewing = asyncio.create_task(_keep(lock))
        try:
            yield
        finally:
            renewing.cancel()


class _AdvisoryLock:
    def __init__(self, engine: Engine, shard: int | None) -> None:
        self.engine, self.shard = engine, shard
        self.connection: Connection | None = None

    def take(self) -> None:
        """Takes the lock. Repeating that is harmless, and regains it after a server's restart."""
        locks = [func.pg_try_advisory_lock(ALL_BOTS, 0)]
        if self.shard is not None:
            shared = func.pg_try_advisory_lock_shared(ALL_BOTS, 0)
            locks = [shared, func.pg_try_advisory_lock(ONE_SHARD, self.shard)]
        try:
            self.connection = self.connection or self.engine.connect()
            with self.connection.begin():
                self.connection.execute(
                    select(*(func.set_config(*each, False) for each in KEEPALIVES.items()))
                )
                taken = self.connection.execute(select(*locks)).one()
        except DBAPIError as error:
            raise Unavailable(str(error.orig)) from error
        if not all(taken):
            raise InUse

    def close(self) -> None:
        if self.connection:
            self.connection.close()
        self.engine.dispose()


async def _keep(lock: _AdvisoryLock) -> None:
    while True:
        await asyncio.sleep(RENEW_SECONDS)
        try:
            with suppress(Unavailable):  # commands report that already
                await asyncio.to_thread(lock.take)
        except InUse:
            log.warning("Another process took this shard while the database was away. Stop one.")
