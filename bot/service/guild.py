"""How the service acts on a server. Each front end implements these two protocols.

Text is in Discord's markdown. There <t:SECONDS:f> is a moment, to be shown in the reader's own
time zone, and <t:SECONDS:R> is how far off it is.
"""

import uuid
from collections.abc import Mapping, Sequence
from typing import Literal, Protocol

from lessons.kit.reply import Reply
from lessons.kit.text import plain

MARKS = {"member": "@", "role": "@&", "channel": "#"}


def is_discord_id(text: str) -> bool:
    return text.isascii() and text.isdigit() and 15 <= len(text) <= 20


class NotDone(Exception):
    """The server didn't do what was asked. The message gives a teacher the cause."""


class Gone(NotDone):
    """The channel or the post has been deleted."""


class TryLater(NotDone):
    """A passing failure, such as an outage or a lost answer. It may have been done anyway."""


class Guild(Protocol):
    """One server. All that is in it goes by an id. Any coroutine may raise NotDone."""

    def channels(self) -> Mapping[str, str]:
        """Each text channel's or forum's name, by its id. A name that is hidden is empty."""

    def missing_permissions(self, channel: str | None = None) -> Sequence[str]:
        """The names of those needed to post in a channel or, without one, to set a class up."""

    async def post(self, channel: str, message: Reply) -> str:
        """Everyone in the channel sees it, and may press its buttons. Returns its id.

        After TryLater, the same text may be posted again: within minutes, it appears only once.
        A post that starts a forum's thread is the exception, since Discord can't match those up.
        """

    async def edit(self, channel: str, post: str, message: Reply) -> None: ...

    async def delete(self, channel: str, post: str) -> None: ...

    async def tell(self, member: str, channel: str, message: Reply) -> None:
        """Only that member sees it: as a direct message or, failing those, in the channel."""

    async def provide_role(self, name: str, known: str | None) -> str:
        """The known role if it is still there, else the one of that name, else a new one."""

    async def provide_category(self, name: str, known: str | None) -> str:
        """Found or made as a role is."""

    async def create_channel(self, name: str, category: str, position: int) -> str: ...

    async def offer_topic(self, channel: str, topic: str) -> None:
        """A channel that has a topic keeps it."""


class Servers(Protocol):
    """The servers that one front end, in one process, looks after."""

    def owns(self, server: str) -> bool:
        """Also true of one that has removed the bot."""

    def guild(self, server: str) -> Guild | None:
        """None for one that isn't its own, or that can't be reached."""


class LocalGuild(Guild):
    """A server that exists only in this process. It is also the Servers that has only it."""

    id: str

    def owns(self, server: str) -> bool:
        return server == self.id

    def guild(self, server: str) -> Guild | None:
        return self if self.owns(server) else None

    def missing_permissions(self, channel: str | None = None) -> Sequence[str]:
        return ()

    async def post(self, channel: str, message: Reply) -> str:
        post = uuid.uuid4().hex
        await self.edit(channel, post, message)
        return post

    async def provide_category(self, name: str, known: str | None) -> str:
        return known or name


def mention(kind: Literal["member", "role", "channel"], which: str) -> str:
    """Discord shows its present name, and pings nobody. Elsewhere an id is a name."""
    if is_discord_id(which):
        return f"<{MARKS[kind]}{which}>"
    return f"**{'#' if kind == 'channel' else ''}{plain(which, 60)}**"
