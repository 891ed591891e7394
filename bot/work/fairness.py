"""Which waiting job goes next.

Servers take turns by the seconds of work that they have been given. Within a server, light jobs
overtake heavy ones for a while, but not for ever. Each learner has one job here at a time.
Large jobs run together only while they fit in memory, and one that fills it runs alone.
"""

import asyncio
import time
from collections.abc import Callable
from dataclasses import dataclass, field

from lessons.kit.cost import BUDGET_MEGABYTES, Cost

# A job lets lighter ones that arrive later go first for this many times its own length.
PATIENCE = 10
HEAVY_SECONDS = 1.0
LARGE_MEGABYTES = 30
CROWDED_SHARE = 0.72  # of the memory. Jobs of the usual kind on every core stay just under it


@dataclass(eq=False)
class Waiter:
    """A job that waits for a worker, or has one."""

    server: str
    seconds: float
    arrived: float = field(default_factory=time.monotonic)
    megabytes: float = 0
    granted: asyncio.Event = field(default_factory=asyncio.Event)

    @property
    def due(self) -> float:
        return self.arrived + PATIENCE * self.seconds

    @property
    def is_heavy(self) -> bool:
        return self.seconds > HEAVY_SECONDS

    @property
    def is_large(self) -> bool:
        return self.megabytes > LARGE_MEGABYTES

    @property
    def allowance(self) -> Cost:
        """The most that it may turn out to take, without holding up or crowding out others."""
        return Cost(max(2 * self.seconds, HEAVY_SECONDS), max(self.megabytes, LARGE_MEGABYTES))


class FairSlots:
    def __init__(self, slots: Callable[[], int], megabytes: float = BUDGET_MEGABYTES) -> None:
        """The number of workers can change. Call grant() when it has grown."""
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
        """Its number in its own server's line, from 1."""
        return 1 + sum(other.due < waiter.due for other in self._waiting.get(waiter.server, []))

    def grant(self) -> None:
        while len(self._running) < self.slots() and (waiter := self._next()):
            self._served[waiter.server] += waiter.seconds
            self._stop_waiting(waiter)
            self._running.add(waiter)
            waiter.granted.set()

    def _next(self) -> Waiter | None:
        # Heavy jobs never take the last worker, so a light one doesn't wait for one to end.
        heavy_fits = sum(waiter.is_heavy for waiter in self._running) < max(1, self.slots() - 1)
        first = self._first(lambda waiter: heavy_fits or not waiter.is_heavy)
        held = self._held
        if first and first.is_large and held and held + first.megabytes > self.megabytes:
            # Other large jobs wait behind it, or there might never be room for it.
            return self._first(lambda each: (heavy_fits or not each.is_heavy) and not each.is_large)
        return first

    def _first(self, may_go: Callable[[Waiter], bool]) -> Waiter | None:
        heads = [
            min(fitting, key=lambda waiter: waiter.due)
            for line in self._waiting.values()
            if (fitting := list(filter(may_go, line)))
        ]
        return min(heads, key=lambda waiter: self._served[waiter.server], default=None)

    def _stop_waiting(self, waiter: Waiter) -> None:
        self._waiting[waiter.server].remove(waiter)
        if not self._waiting[waiter.server]:
            del self._waiting[waiter.server], self._served[waiter.server]
