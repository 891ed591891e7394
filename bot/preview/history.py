"""The messages on show, and who may see each. Only the latest are kept, and only in memory."""

import asyncio
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from lessons.kit.reply import Reply

MOST_MESSAGES = 400
MOST_BYTES = 64 * 2**20


def new_id() -> str:
    return uuid.uuid4().hex


@dataclass(kw_only=True)
class Message:
    channel: str
    reply: Reply
    asker: str | None = None  # a post has none
    line: str = ""  # what the asker typed
    upload: str | None = None  # the name of the file that came with it
    waiting: bool = False  # it stands in for a reply that is on its way
    id: str = field(default_factory=new_id)
    version: str = field(default_factory=new_id)
    sent: float = field(default_factory=time.time)
    pressed: set[tuple[str, str]] = field(default_factory=set)  # who awaits which button's reply

    @property
    def is_private(self) -> bool:
        return self.asker is not None and self.reply.private

    @property
    def size(self) -> int:
        return sum(len(file.data) for file in self.reply.files)

    @property
    def owner(self) -> str | None:
        """Whose reply it is. A post or a shared copy is nobody's, so no press changes it."""
        return self.asker if self.reply.private or not self.reply.separate else None

    def is_seen_by(self, person: str) -> bool:
        return not self.is_private or person == self.asker


class History:
    def __init__(self, most_messages: int = MOST_MESSAGES, most_bytes: int = MOST_BYTES) -> None:
        self._most_messages, self._most_bytes = most_messages, most_bytes
        self._messages: dict[str, Message] = {}  # the longest untouched comes first
        self._watchers: set[asyncio.Event] = set()

    def find(self, message: str) -> Message | None:
        return self._messages.get(message)

    def seen_by(self, person: str) -> list[Message]:
        seen = (each for each in self._messages.values() if each.is_seen_by(person))
        return sorted(seen, key=lambda each: each.sent)

    def show(self, message: Message) -> None:
        """Adds it, or puts it in place of the one with its id."""
        if before := self._messages.pop(message.id, None):
            message.sent, message.pressed, message.version = before.sent, before.pressed, new_id()
        self._messages[message.id] = message
        while len(self._messages) > 1 and self._is_overfull():
            del self._messages[next(iter(self._messages))]
        self.announce()

    def remove(self, message: str) -> None:
        self._messages.pop(message, None)
        self.announce()

    def announce(self) -> None:
        for changed in self._watchers:
            changed.set()

    @contextmanager
    def watch(self) -> Iterator[asyncio.Event]:
        """Gives an event that is set at each change, so that a slow reader has no backlog."""
        changed = asyncio.Event()
        self._watchers.add(changed)
        try:
            yield changed
        finally:
            self._watchers.discard(changed)

    def _is_overfull(self) -> bool:
        size = sum(each.size for each in self._messages.values())
        return len(self._messages) > self._most_messages or size > self._most_bytes
