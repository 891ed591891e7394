"""Jobs wait here for a worker. A long one tells its learner how it is going, and can be stopped."""

import asyncio
import time
from collections import Counter
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine, Iterator
from contextlib import (
    AbstractAsyncContextManager,
    asynccontextmanager,
    contextmanager,
    nullcontext,
    suppress,
)
from copy import deepcopy
from functools import partial
from typing import Any, NamedTuple, TypeVar

from cachetools import TTLCache

from bot.work.fairness import FairSlots, FileRoom, Waiter
from bot.work.jobs import Job, Result
from bot.work.workers import Workers
from lessons.kit.cost import BUDGET_MEGABYTES, Cost
from lessons.kit.reply import Button, Refusal, Reply

CAPACITY = 2000
CAPACITY_BYTES = 64 * 2**20  # waiting jobs hold their small arrays in memory
SERVER_SHARE = 0.5  # so that one server can't fill the queue for all
# Discord takes a reply for 15 minutes. The rest is for saving and sending it.
LIFETIME_SECONDS = 14 * 60
STATUS_SECONDS = 3.0
STATUSES_A_SECOND = 20  # over all jobs, so that reporting a long queue doesn't slow it down
WORTH_SHARING_SECONDS = 0.12  # the results of lighter jobs would only crowd out the others
RESULTS_BYTES = 24 * 2**20
RESULTS_SECONDS = 15 * 60

FULL = "I have too much to do just now, so I didn't start that. Please try again in a minute."
EXPIRED = "That waited too long for its turn, so I dropped it. Nothing changed. Please try again."
CANCELLED = "Cancelled. Nothing changed."
FETCHING = "⏳ Fetching your file."
CANCEL = Button(label="Cancel", line="/cancel")

Awaited = TypeVar("Awaited")
Gate = Callable[[], AbstractAsyncContextManager[None]]
Complete = Callable[[], Awaitable[Job[Any]]]
AddSpare = Callable[[Callable[[], None]], None]


class Sender(NamedTuple):
    """Who waits for a job."""

    server: str
    user: str
    since: float  # on the monotonic clock
    show_status: Callable[[Reply], Awaitable[None]] | None = None


class _Run:
    def __init__(self, waiter: Waiter, work: Callable[["_Run"], Coroutine[Any, Any, Any]]):
        self.waiter, self.share_done, self.began = waiter, 0.0, 0.0
        self.askers = 0
        self.task = asyncio.create_task(work(self))

    def note(self, share_done: float) -> None:
        self.share_done = share_done


class JobQueue:
    def __init__(
        self,
        workers: Workers,
        heavy_gate: Gate = nullcontext,
        add_spare: AddSpare = lambda on_ready: None,
        megabytes: float = BUDGET_MEGABYTES,
        make_room: Callable[[], None] = lambda: None,
    ) -> None:
        """A heavy job also passes `heavy_gate`, where other processes share the workers.
        A slow one that has to wait asks `add_spare` for another worker. Large jobs share
        `megabytes`, and `make_room` is called before one that leaves little of it."""
        self.add_spare, self.make_room = add_spare, make_room
        self.workers, self.heavy_gate, self.capacity = workers, heavy_gate, CAPACITY
        self._slots = FairSlots(lambda: workers.slots, megabytes)
        self._askers: dict[asyncio.Future[Any], tuple[str, str]] = {}  # each is cancelled to stop
        self._shared: dict[bytes, _Run] = {}
        self._results: TTLCache[bytes, Any] = TTLCache(
            RESULTS_BYTES, RESULTS_SECONDS, getsizeof=lambda result: len(result.model_dump_json())
        )
        self._held: Counter[str] = Counter()
        self._held_bytes = 0
        self._files = FileRoom()

    def __len__(self) -> int:
        return self._held.total()

    @contextmanager
    def room_for(self, server: str, size: int = 0) -> Iterator[None]:
        """Holds a place in the queue around run(). It refuses at once when the queue is full."""
        if (
            len(self) >= self.capacity
            or self._held[server] >= SERVER_SHARE * self.capacity
            or self._held_bytes + size > CAPACITY_BYTES
        ):
            raise Refusal(FULL)
        self._held[server] += 1
        self._held_bytes += size
        try:
            yield
        finally:
            self._held -= Counter([server])
            self._held_bytes -= size

    @asynccontextmanager
    async def fetching(
        self, sender: Sender, size: int, fetch: Callable[[], Awaitable[Awaited]]
    ) -> AsyncIterator[Awaited]:
        """Fetches files once there is room for their bytes, and holds that room."""
        with self._files.place(sender.server, size) as granted:

            async def in_turn() -> Awaited:
                await granted.wait()
                return await fetch()

            task = asyncio.create_task(in_turn())
            try:
                yield await self._watch(task, sender, lambda: FETCHING, granted.is_set)
            finally:
                task.cancel()

    async def run(
        self, job: Job[Result], sender: Sender, cost: Cost, complete: Complete | None = None
    ) -> Result:
        """Waits for a worker and runs the job, unless an equal one is under way or just done.

        When its turn has come, `complete` gives the job with what was too large to wait with it.
        A job that proves larger than `cost` waits again, for the room that it needs.
        """
        while isinstance(result := await self._try(job, sender, cost, complete), Cost):
            cost += result
        return result

    async def _try(
        self, job: Job[Result], sender: Sender, cost: Cost, complete: Complete | None
    ) -> Result | Cost:
        key = job.share_key if cost.seconds > WORTH_SHARING_SECONDS else None
        result: Result | Cost | None
        if key and (result := self._results.get(key)):
            return deepcopy(result)
        run = self._shared.get(key) if key else None
        if run is None or run.task.done() or run.task.cancelling():
            waiter = Waiter(sender.server, cost.seconds, megabytes=cost.megabytes)
            run = self._start(job if key else complete or job, waiter, key)
        run.askers += 1
        try:
            result = await self._watch(
                run.task, sender, partial(self._status, run), lambda: run.began > 0
            )
            return deepcopy(result) if key else result
        finally:
            run.askers -= 1
            if not run.askers:
                run.task.cancel()

    def cancel(self, learner: tuple[str, str]) -> bool:
        """Stops a learner's waiting, and tells whether there was any. Shared work goes on."""
        stopped = [each.cancel() for each, owner in self._askers.items() if owner == learner]
        return any(stopped)

    def _start(self, job: Job[Any] | Complete, waiter: Waiter, key: bytes | None) -> _Run:
        self._slots.join(waiter)
        if waiter.weight != "light" and not waiter.granted.is_set():
            self.add_spare(self._slots.grant)
        run = _Run(waiter, partial(self._work, job))
        run.task.add_done_callback(lambda task: self._slots.leave(waiter))
        if key:
            self._shared[key] = run
            run.task.add_done_callback(lambda task: self._keep(key, run))
        return run

    async def _work(self, job: Job[Any] | Complete, run: _Run) -> Any:
        await run.waiter.granted.wait()
        async with self.heavy_gate() if run.waiter.weight == "heavy" else nullcontext():
            run.began = time.monotonic()
            if run.waiter.is_large and self._slots.is_crowded:
                self.make_room()
            whole = job if isinstance(job, Job) else await job()
            allowed = whole.model_copy(update={"allowance": run.waiter.allowance})
            return await self.workers.run(allowed, run.note)

    def _keep(self, key: bytes, run: _Run) -> None:
        if self._shared.get(key) is run:
            del self._shared[key]
        if run.task.cancelled() or run.task.exception():  # a refusal may not hold the next time
            return
        if not isinstance(run.task.result(), Cost):
            with suppress(ValueError):  # it is larger than the whole store
                self._results[key] = run.task.result()

    async def _watch(
        self,
        task: asyncio.Task[Awaited],
        sender: Sender,
        status: Callable[[], str],
        has_begun: Callable[[], bool],
    ) -> Awaited:
        """Waits for the task and shows its status, until the sender cancels or time runs out."""
        shown, shown_at = None, time.monotonic()
        cancelled = asyncio.get_running_loop().create_future()
        self._askers[cancelled] = (sender.server, sender.user)
        try:
            while (left := sender.since + LIFETIME_SECONDS - time.monotonic()) > 0:
                await asyncio.wait(
                    [task, cancelled],
                    timeout=min(left, STATUS_SECONDS),
                    return_when=asyncio.FIRST_COMPLETED,
                )
                if cancelled.done() or task.cancelled():
                    raise Refusal(CANCELLED)
                if task.done():
                    return task.result()
                is_due = has_begun() or time.monotonic() - shown_at >= len(self) / STATUSES_A_SECOND
                if sender.show_status and is_due and (text := status()) != shown:
                    shown, shown_at = text, time.monotonic()
                    await sender.show_status(Reply(text=text, buttons=(CANCEL,)))
            raise Refusal(EXPIRED)
        finally:
            del self._askers[cancelled]

    def _status(self, run: _Run) -> str:
        if not run.began:
            return f"⏳ Waiting: you are number {self._slots.place_of(run.waiter)} in the queue."
        if run.share_done:
            return f"⚙️ Working: {run.share_done:.0%} done."
        return f"⚙️ Working, for {time.monotonic() - run.began:.0f} seconds so far."
