"""Puts a service together from the settings, and takes it apart again."""

import asyncio
import logging
import math
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager

from bot.features import FEATURES
from bot.service.context import Resources
from bot.service.service import Service
from bot.settings import Settings
from bot.storage.bookkeeping import forget_stale
from bot.storage.database import Database
from bot.storage.deletion_list import update_list
from bot.storage.errors import Unavailable
from bot.work.downloads import Downloads
from bot.work.queue import JobQueue
from bot.work.workers import LocalWorkers
from lessons.catalog import built_in
from lessons.kit.cost import BUDGET_MEGABYTES

log = logging.getLogger(__name__)

TIDY_SECONDS = 3600


@asynccontextmanager
async def open_service(settings: Settings, *, scripted: bool = False) -> AsyncIterator[Service]:
    """Opens the service. If `scripted`, it has no rate limit, and waits for downloads.

    It then also starts nothing unasked.
    """
    async with AsyncExitStack() as stack:
        database = Database(settings.database, settings.deletion_list)
        stack.callback(database.close)
        queue = open_queue(settings, 1 if scripted else settings.workers)
        stack.push_async_callback(queue.workers.close)
        resources = Resources(
            database=database,
            catalog=built_in(),
            queue=queue,
            downloads=Downloads(settings.host, patient=scripted),
            features=FEATURES,
            storage_bytes=settings.storage_mb * 2**20,
        )
        stack.callback(asyncio.create_task(_keep_tidy(resources)).cancel)
        watched = () if scripted else resources.catalog.downloads
        stack.callback(asyncio.create_task(resources.downloads.keep_trying(watched)).cancel)
        if not scripted:
            await queue.workers.start()
            for lab in resources.catalog.labs.values():
                if lab.download:
                    resources.downloads.begin(lab.download)
        yield Service(resources, rate_limited=not scripted)


def open_queue(settings: Settings, local_workers: int) -> JobQueue:
    if settings.broker_url is None:
        local = LocalWorkers(settings.host, local_workers, settings.time_limit)
        megabytes = BUDGET_MEGABYTES * max(1, local_workers / 2)
        return JobQueue(
            local, add_spare=local.add_spare, megabytes=megabytes, make_room=local.renew
        )
    from bot.work.cluster.client import BrokerWorkers

    workers = BrokerWorkers(settings.broker_url.get_secret_value(), settings.time_limit)
    return JobQueue(workers, workers.heavy_place, megabytes=math.inf)  # not this machine's


async def _keep_tidy(resources: Resources) -> None:
    while True:
        try:
            await resources.database.write(lambda tx: forget_stale(tx, resources.clock()))
        except Unavailable as error:
            log.warning("Could not tidy the database: %s", error)
        await update_list(resources.database)
        await asyncio.sleep(TIDY_SECONDS)
