"""Shares out the memory that attachments take, from their download to the end of their job."""

import asyncio
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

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
