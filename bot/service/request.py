"""What a front end hands to the service."""

import time
import uuid
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field
from datetime import timedelta
from typing import NamedTuple, TypeAlias

from bot.service.guild import Guild
from bot.storage.tables import Learner
from bot.work.queue import Sender
from lessons.kit.reply import Reply

# Stands in for a server's id in direct messages. Discord's own ids are all digits.
DIRECT = "direct"


@dataclass(frozen=True, kw_only=True)
class Caller:
    """Who is asking and where, as the front end saw it. Rights are worked out from this."""

    server: str
    user: str
    name: str
    channel: str  # in a thread, its parent
    channel_name: str  # empty where the server hides it from the bot
    manages_server: bool = False
    roles: frozenset[str] = frozenset()
    language: str = ""  # Discord's tag, such as pt-BR

    @property
    def learner(self) -> Learner:
        return Learner(self.server, self.user)

    @property
    def is_direct(self) -> bool:
        return self.server == DIRECT


class IncomingFile(NamedTuple):
    """An attachment that hasn't been fetched yet."""

    name: str
    size: int
    read: Callable[[], Awaitable[bytes]]
    code_pages: tuple[str, ...] = ()


RawOptions: TypeAlias = Mapping[str, str | IncomingFile]


class Slash(NamedTuple):
    """A command that arrives already split into its options."""

    name: str
    options: RawOptions


class Unanswerable(Exception):
    """No reply can reach the learner any more, so the command must not be applied."""


class Listener:
    """The front end's side of one request."""

    async def defer(self, *, private: bool) -> None:
        """Acknowledges the request before a wait, maybe again. It may raise Unanswerable."""

    async def show_status(self, status: Reply) -> None:
        """Shows how a long job is going. The next status, or the reply, replaces it."""

    def attachment(self, typed: str) -> IncomingFile | None:
        """The file that a typed line means by this text. A button's line never has one."""
        return None


@dataclass(frozen=True)
class Request:
    caller: Caller
    command: str | Slash  # a typed line, a button's line, or a slash command
    listener: Listener = field(default_factory=Listener)
    id: str = field(default_factory=lambda: uuid.uuid4().hex)
    arrived: float = field(default_factory=time.monotonic)
    guild: Guild | None = None  # the caller's server; a direct message has none
    filled: RawOptions | None = None  # a form's values, sent with its line; "" is an empty field
    from_private: bool = False  # a press on a message that only the caller sees
    from_others: bool = False  # a press on a reply to someone else, not on a post or a shared copy
    button_age: timedelta | None = None  # for a press: since its message was posted or edited

    @property
    def is_press(self) -> bool:
        return self.button_age is not None or self.filled is not None

    @property
    def sender(self) -> Sender:
        return Sender(*self.caller.learner, self.arrived, self.listener.show_status)
