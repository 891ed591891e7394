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
        """Names those it lacks to post in a channel or, without one, to set a class up."""

    async def post(self, channel: str, message: Reply) -> str:
        """Posts a message that everyone in the channel sees and may press. Returns its id.

        After TryLater, the same text may be posted again: within minutes, it appears only once.
        A post that starts a forum's thread is the exception, since Discord can't match those up.
        """

    async def edit(self, channel: str, post: str, message: Reply) -> None: ...

    async def delete(self, channel: str, post: str) -> None: ...

    async def tell(self, member: str, channel: str, message: Reply) -> None:
        """Sends a message that only this member sees: directly, or else in the channel."""

    async def provide_role(self, name: str, known: str | None) -> str:
        """Returns the known role if it still exists, else the one of that name, else a new one."""

    async def provide_category(self, name: str, known: str | None) -> str:
        """Finds or makes a category, as provide_role() does a role."""

    async def create_channel(self, name: str, category: str, position: int) -> str: ...

    async def offer_topic(self, channel: str, topic: str) -> None:
        """Sets the channel's topic, unless it has one."""


class Servers(Protocol):
    """The servers that one front end, in one process, looks after."""

    def owns(self, server: str) -> bool:
        """Tells whether this front end looks after the server, even if it removed the bot."""

    def guild(self, server: str) -> Guild | None:
        """Returns the server, or None if it isn't this front end's or can't be reached."""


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
    """Mentions a member, role or channel without a ping. Outside Discord, an id is a name."""
    if is_discord_id(which):
        return f"<{MARKS[kind]}{which}>"
    return f"**{'#' if kind == 'channel' else ''}{plain(which, 60)}**"
