"""Worker processes on this machine. A crash or a time-out touches one job and no other."""

import asyncio
import ctypes
import logging
import multiprocessing
import os
import sys
import time
from collections.abc import Callable
from concurrent.futures.process import BrokenProcessPool
from functools import cache
from typing import Any, Protocol

from pebble import ProcessExpired, ProcessPool

from bot.settings import TIME_LIMIT_SECONDS
from bot.work.jobs import Job, Report, Result
from bot.work.memory import give_back
from bot.work.process import prepare_worker, work
from lessons.kit.cost import Cost
from lessons.kit.lab import Host
from lessons.kit.reply import Refusal

log = logging.getLogger(__name__)

REPORT_SECONDS = 0.5
PAUSES_BEFORE_TRIES = (0, 0, 0.2, 1, 3)  # seconds. No worker starts while the fork server is dying.
SPARE_SECONDS = 5 * 60  # about the time from one step of a class to its next

CRASHED = "The process working on that stopped unexpectedly. Nothing changed, so please try again."
TIMED_OUT = "That took too long, so I stopped it. Nothing changed. Try something smaller."


class Workers(Protocol):
    slots: int  # how many jobs may be handed over at once

    async def start(self) -> None:
        """Starts the workers early, to save the first learners a wait. It is optional."""

    async def count(self) -> int:
        """How many worker processes can be reached now."""

    async def run(self, job: Job[Result], report: Report) -> Result | Cost:
        """As run_job(), in a worker. Cancelling it stops the work."""

    async def close(self) -> None: ...


@cache
def _context() -> Any:
    """Picks how workers start. Only on Linux is it safe to fork a process that has loaded NumPy."""
    if sys.platform != "linux":
        return multiprocessing.get_context("spawn")
    # Without this, the fork server looks in the current folder first, and may find another bot.py.
    os.environ.update(
        PYTHONSAFEPATH="1", PYTHONPATH=os.pathsep.join(map(os.path.abspath, sys.path))
    )
    multiprocessing.set_forkserver_preload(["bot.work.preloaded"])
    return multiprocessing.get_context("forkserver")


class _Worker:
    """One process, in a pool of its own: an idle process that dies breaks its whole pool."""

    def __init__(self) -> None:
        context = _context()
        self.share_done = context.RawValue(ctypes.c_double)
        self.pool = ProcessPool(
            1, initializer=prepare_worker, initargs=(self.share_done,), context=context
        )
        self.is_busy = self.is_outdated = False

    async def call(
        self, function: Callable[..., Any], arguments: list[Any], limit: float, report: Report
    ) -> Any:
        if not self.pool.active:
            raise BrokenProcessPool
        self.share_done.value = 0
        result = asyncio.wrap_future(self.pool.schedule(function, arguments, timeout=limit))
        self.is_busy = True
        try:
            while not (await asyncio.wait([result], timeout=REPORT_SECONDS))[0]:
                if not self.pool.active:
                    raise BrokenProcessPool
                report(self.share_done.value)
            return result.result()
        finally:
            self.is_busy = False
            result.cancel()

    def stop(self) -> None:
        self.pool.stop()
        self.pool.join()


class LocalWorkers:
    def __init__(self, host: Host, slots: int, time_limit: float = TIME_LIMIT_SECONDS) -> None:
        self.host, self.slots, self.time_limit = host, slots, time_limit
        self._workers = {slot: _Worker() for slot in range(slots)}
        self._free: asyncio.LifoQueue[int] = asyncio.LifoQueue()
        for slot in range(slots):
            self._free.put_nowait(slot)
        self._spare: asyncio.Task[None] | None = None
        self._spare_until = 0.0

    def renew(self) -> None:
        """Replaces each worker once it is idle, to free the models and data that it has loaded."""
        for worker in self._workers.values():
            worker.is_outdated = True
        self._replace_outdated()
        give_back()

    def _replace_outdated(self) -> None:
        for slot, worker in self._workers.items():
            if worker.is_outdated and not worker.is_busy:
                self._workers[slot] = _Worker()
                asyncio.get_running_loop().run_in_executor(None, worker.stop)

    def add_spare(self, on_ready: Callable[[], None]) -> None:
        """Adds one slot for a while, so that heavy jobs can use every core and still leave one."""
        self._spare_until = time.monotonic() + SPARE_SECONDS
        if self.slots > 1 and (self._spare is None or self._spare.done()):
            self._spare = asyncio.create_task(self._keep_spare(on_ready))

    async def _keep_spare(self, on_ready: Callable[[], None]) -> None:
        slot = max(self._workers) + 1
        spare = self._workers[slot] = _Worker()
        try:
            await spare.call(os.getpid, [], self.time_limit, lambda share: None)
        except (BrokenProcessPool, OSError):
            log.warning("A spare worker didn't start, so heavy jobs leave one core free.")
        else:
            self._free.put_nowait(slot)
            self.slots += 1
            on_ready()
            while time.monotonic() < self._spare_until or self._free.qsize() < self.slots:  # noqa: ASYNC110
                await asyncio.sleep(REPORT_SECONDS)
            self.slots -= 1
            slot = self._free.get_nowait()
        await asyncio.to_thread(self._workers.pop(slot).stop)

    async def start(self) -> None:
        await asyncio.gather(*(self.call(os.getpid) for _ in range(self.slots)))

    async def count(self) -> int:
        return self.slots

    async def run(self, job: Job[Result], report: Report) -> Result | Cost:
        result: Result | Cost = await self.call(work, job, self.host, report=report)
        return result

    async def call(
        self, function: Callable[..., Any], *arguments: Any, report: Report = lambda share: None
    ) -> Any:
        slot = await self._free.get()
        try:
            deaths_in_job = 0
            for pause in PAUSES_BEFORE_TRIES:
                await asyncio.sleep(pause)
                worker = self._workers[slot]
                try:
                    return await worker.call(function, list(arguments), self.time_limit, report)
                except BrokenProcessPool:
                    log.warning("An idle worker had died. Starting another.")
                except ProcessExpired as error:
                    log.warning("A worker died in mid-job with exit code %s.", error.exitcode)
                    deaths_in_job += 1
                # Never the same pool again: a worker that lost its fork server may still read it.
                worker.is_outdated = True
                self._replace_outdated()
                if deaths_in_job == 2:  # the job may be the cause
                    break
            raise Refusal(CRASHED)
        except TimeoutError:
            log.warning("A job was stopped after %s seconds.", self.time_limit)
            raise Refusal(TIMED_OUT) from None
        finally:
            self._replace_outdated()
            self._free.put_nowait(slot)

    async def close(self) -> None:
        if self._spare:
            self._spare.cancel()
        await asyncio.gather(*(asyncio.to_thread(each.stop) for each in self._workers.values()))
