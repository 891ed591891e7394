"""/health and /metrics over HTTP. They are off unless CHALKNET_METRICS_PORT is set."""

import asyncio
import logging
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager

import prometheus_client as prometheus
from aiohttp import web

from bot.service.service import Service
from bot.settings import Settings
from bot.storage.errors import Unavailable
from bot.storage.survey import try_write

log = logging.getLogger(__name__)

CHECK_SECONDS = 3
BUCKETS = (0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 300)


class Monitor:
    def __init__(self, service: Service, is_connected: Callable[[], bool]) -> None:
        self.resources, self.is_connected = service.resources, is_connected
        self.registry = prometheus.CollectorRegistry()
        prometheus.ProcessCollector(registry=self.registry)
        self.seconds = prometheus.Histogram(
            "chalknet_command_seconds",
            "From a command's arrival to its reply",
            ["command", "outcome"],
            buckets=BUCKETS,
            registry=self.registry,
        )
        self._gauge("chalknet_jobs", "Jobs waiting or running", lambda: len(self.resources.queue))
        self._gauge("chalknet_connected", "1 while connected to Discord", is_connected)
        service.observers.append(self._observe)

    def _gauge(self, name: str, meaning: str, read: Callable[[], float]) -> None:
        prometheus.Gauge(name, meaning, registry=self.registry).set_function(read)

    def _observe(self, command: str, outcome: str, seconds: float) -> None:
        self.seconds.labels(command, outcome).observe(seconds)

    async def metrics(self, request: web.Request) -> web.Response:
        headers = {"Content-Type": prometheus.CONTENT_TYPE_LATEST}
        return web.Response(body=prometheus.generate_latest(self.registry), headers=headers)

    async def health(self, request: web.Request) -> web.Response:
        parts = {
            "discord": self.is_connected(),
            "database": await self._database_saves(),
            "workers": await self.resources.queue.workers.count() > 0,
        }
        return web.json_response(parts, status=200 if all(parts.values()) else 503)

    async def _database_saves(self) -> bool:
        try:
            async with asyncio.timeout(CHECK_SECONDS):
                await self.resources.database.write(try_write)
        except (Unavailable, TimeoutError) as error:
            log.warning("The database fails its health check: %s", str(error) or "it is locked")
            return False
        return True


@asynccontextmanager
async def monitored(
    settings: Settings, service: Service, is_connected: Callable[[], bool]
) -> AsyncIterator[None]:
    if settings.metrics_port is None:
        yield
        return
    monitor, app = Monitor(service, is_connected), web.Application()
    app.add_routes([web.get("/health", monitor.health), web.get("/metrics", monitor.metrics)])
    runner = web.AppRunner(app, access_log=None)
    await runner.setup()
    try:
        await web.TCPSite(runner, settings.metrics_host, settings.metrics_port).start()
        yield
    finally:
        await runner.cleanup()
