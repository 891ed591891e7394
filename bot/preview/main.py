"""`chalknet preview`."""

import asyncio
import signal
import socket
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from pathlib import Path

from aiohttp import web

from bot.preview.desk import Desk
from bot.preview.routes import build_app
from bot.service.chores import CHORE_SECONDS, do_chores
from bot.service.service import Service
from bot.settings import Settings
from bot.startup import open_service

LOOPBACK = "127.0.0.1"
DEFAULT_PORT = 8642


class PreviewSettings(Settings):
    """Shares downloaded models with a real bot, but never its database or its workers."""

    @classmethod
    def beside(cls, settings: Settings) -> "PreviewSettings":
        local = settings.model_copy(update={"database_url": None, "broker_url": None})
        return cls.model_construct(**dict(local))

    @property
    def database(self) -> Path:
        return self.data_dir / "preview.db"


def serve(settings: Settings, port: int | None) -> None:
    """Runs until Ctrl+C or SIGTERM. Raises OSError if a port is given and is busy."""
    with listen(port) as listening, suppress(KeyboardInterrupt):
        asyncio.run(_run(PreviewSettings.beside(settings), listening))


def listen(port: int | None) -> socket.socket:
    try:
        return socket.create_server((LOOPBACK, DEFAULT_PORT if port is None else port))
    except OSError:
        if port is not None:
            raise
        return socket.create_server((LOOPBACK, 0))


async def _run(settings: Settings, listening: socket.socket) -> None:
    stopping = asyncio.Event()
    with suppress(NotImplementedError):  # on Windows, Ctrl+C cancels this task instead
        for each in (signal.SIGINT, signal.SIGTERM):
            asyncio.get_running_loop().add_signal_handler(each, stopping.set)
    async with (
        open_service(settings) as service,
        open_site(service, listening) as address,
    ):
        print(f"Open {address} in your browser. Ctrl+C stops the preview.", flush=True)
        await stopping.wait()


@asynccontextmanager
async def open_site(service: Service, listening: socket.socket) -> AsyncIterator[str]:
    """Serves the page, and gives its address."""
    async with AsyncExitStack() as stack:
        desk = Desk(service)
        stack.push_async_callback(desk.close)
        runner = web.AppRunner(build_app(desk), access_log=None, shutdown_timeout=1)
        await runner.setup()
        stack.push_async_callback(runner.cleanup)
        await web.SockSite(runner, listening).start()
        stack.callback(asyncio.create_task(_keep_up_chores(desk)).cancel)
        yield f"http://{LOOPBACK}:{listening.getsockname()[1]}"


async def _keep_up_chores(desk: Desk) -> None:
    while True:
        await do_chores(desk.service.resources, desk.room)
        await asyncio.sleep(CHORE_SECONDS)
