"""Which waiting job or attachment goes next.

Servers take turns by the seconds of work that they have been given. Within a server, light jobs
overtake heavy ones for a while, but not for ever. On one worker of several, the express lane, the
quickest always goes first. Each learner has one job here at a time.
Large jobs run together only while they fit in memory, and one that fills it runs alone.
"""

import asyncio
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from operator import attrgetter
from typing import Literal

from lessons.kit.cost import BUDGET_MEGABYTES, Cost

# A job lets lighter ones that arrive later go first for this many times its own length.
PATIENCE = 10
MEDIUM_SECONDS, HEAVY_SECONDS = 0.5, 1.0
LARGE_MEGABYTES = 30
CROWDED_SHARE = 0.72  # of the memory. Jobs of the usual kind on every core stay just under it
FILES_BYTES = 120 * 2**20  # two of the largest pictures, and some tables


class FileRoom:
    """Grants memory to files. A server may hold one, or as much as it leaves for the others."""

    def __init__(self) -> None:
        self._held: Counter[str] = Counter()
        self._waiting: dict[asyncio.Event, tuple[str, int]] = {}

    @contextmanager
    def place(self, server: str, size: int) -> Iterator[asyncio.Event]:
        """Asks for room, and gives an event that is set once there is some."""
        granted = asyncio.Event()
        self._waiting[granted] = (server, size)
        self._grant()
        try:
            yield granted
        finally:
            if granted.is_set():
                self._held -= Counter({server: size})
                self._grant()
            else:
                del self._waiting[granted]

    def _grant(self) -> None:
        for granted, (server, size) in list(self._waiting.items()):
            held, left = self._held[server], FILES_BYTES - self._held.total() - size
            if left >= (held + size if held else 0):
                del self._waiting[granted]
                self._held[server] += size
                granted.set()


@dataclass(eq=False)
class Waiter:
    """A job that waits for a worker, or has one."""

    server: str
    seconds: float
    arrived: float = field(default_factory=time.monotonic)
    megabytes: float = 0
    is_express: bool = False
    granted: asyncio.Event = field(default_factory=asyncio.Event)

    @property
    def due(self) -> float:
        return self.arrived + PATIENCE * self.seconds

    @property
    def weight(self) -> Literal["light", "medium", "heavy"]:
        if self.seconds > HEAVY_SECONDS:
            return "heavy"
        return "medium" if self.seconds > MEDIUM_SECONDS else "light"

    @property
    def is_large(self) -> bool:
        return self.megabytes > LARGE_MEGABYTES

    @property
    def allowance(self) -> Cost:
        """The most that it may turn out to take, without holding up or crowding out others."""
        return Cost(max(2 * self.seconds, HEAVY_SECONDS), max(self.megabytes, LARGE_MEGABYTES))


class FairSlots:
    def __init__(self, slots: Callable[[], int], megabytes: float = BUDGET_MEGABYTES) -> None:
        """`slots` gives the number of workers. Call grant() when that has grown."""
        self.slots, self.megabytes = slots, megabytes
        self._waiting: dict[str, list[Waiter]] = {}
        self._served: dict[str, float] = {}
        self._running: set[Waiter] = set()

    @property
    def is_crowded(self) -> bool:
        return self._held > CROWDED_SHARE * self.megabytes

    @property
    def _held(self) -> float:
        return sum(waiter.megabytes for waiter in self._running if waiter.is_large)

    def join(self, waiter: Waiter) -> None:
        # A server that was idle starts level with the others, with no credit saved up.
        self._served.setdefault(waiter.server, min(self._served.values(), default=0))
        self._waiting.setdefault(waiter.server, []).append(waiter)
        self.grant()

    def leave(self, waiter: Waiter) -> None:
        if waiter in self._running:
            self._running.remove(waiter)
        else:
            self._stop_waiting(waiter)
        self.grant()

    def place_of(self, waiter: Waiter) -> int:
        """Returns the waiter's place in its own server's line, from 1."""
        return 1 + sum(other.due < waiter.due for other in self._waiting.get(waiter.server, []))

    def grant(self) -> None:
        while len(self._running) < self.slots() and (waiter := self._next()):
            self._served[waiter.server] += waiter.seconds
            self._stop_waiting(waiter)
            self._running.add(waiter)
            waiter.granted.set()

    def _next(self) -> Waiter | None:
        if self.slots() > 1 and not any(waiter.is_express for waiter in self._running):
            quickest = self._first(lambda it: it.weight == "light" and not it.is_large, "seconds")
            if quickest:
                quickest.is_express = True
                return quickest
        running = Counter(waiter.weight for waiter in self._running)

        def fits(waiter: Waiter) -> bool:
            """Keeps the last worker from slow jobs, so that one class blocks no other."""
            return waiter.weight == "light" or running[waiter.weight] < max(1, self.slots() - 1)

        first, held = self._first(fits), self._held
        if first and first.is_large and held and held + first.megabytes > self.megabytes:
            # Other large jobs wait behind it, or there might never be room for it.
            return self._first(lambda each: fits(each) and not each.is_large)
        return first

    def _first(self, may_go: Callable[[Waiter], bool], by: str = "due") -> Waiter | None:
        heads = [
            min(fitting, key=attrgetter(by))
            for line in self._waiting.values()
            if (fitting := list(filter(may_go, line)))
        ]
        return min(heads, key=lambda waiter: self._served[waiter.server], default=None)

    def _stop_waiting(self, waiter: Waiter) -> None:
        self._waiting[waiter.server].remove(waiter)
        if not self._waiting[waiter.server]:
            del self._waiting[waiter.server], self._served[waiter.server]
