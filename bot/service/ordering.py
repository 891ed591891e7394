"""Keeps one learner's commands in the order in which they arrived."""

import asyncio
from collections import deque
from collections.abc import Hashable


class InLine:
    def __init__(self, lines: dict[Hashable, deque["InLine"]], key: Hashable) -> None:
        self._lines, self._key = lines, key
        self._called = asyncio.Event()
        line = lines.setdefault(key, deque())
        line.append(self)
        line[0]._called.set()

    @property
    def is_first(self) -> bool:
        return self._called.is_set()

    async def wait(self) -> None:
        await self._called.wait()

    def leave(self) -> None:
        """Leaves the line. It is safe to call twice, and before its turn has come."""
        line = self._lines.get(self._key, deque())
        if self not in line:
            return
        line.remove(self)
        if line:
            line[0]._called.set()
        else:
            del self._lines[self._key]


class Ordering:
    """A line for each key. A command joins on arrival, as a lock would come after its checks."""

    def __init__(self) -> None:
        self._lines: dict[Hashable, deque[InLine]] = {}

    def join(self, key: Hashable) -> InLine:
        return InLine(self._lines, key)
