"""Play's server. It keeps what the bot posts, and shows it with the next reply."""

import re
from collections.abc import Callable, Iterable, Mapping
from datetime import UTC, datetime
from typing import NamedTuple

from bot.service.guild import LocalGuild
from lessons.kit.reply import Reply
from lessons.kit.text import plain

SERVER = "play"
MOMENT = re.compile(r"<t:(\d+):f>(?: \(<t:\d+:R>\))?")


class Post(NamedTuple):
    channel: str
    message: Reply
    at: datetime


class Board(LocalGuild):
    """Play's server. A channel's or a role's id is its name."""

    id = SERVER

    def __init__(
        self, channels: Iterable[str], clock: Callable[[], datetime] = lambda: datetime.now(UTC)
    ) -> None:
        self._clock = clock
        self._channels = {name: name for name in channels}
        self._posts: dict[str, Post] = {}
        self._unseen: dict[str, Post] = {}
        self._told: dict[str, list[str]] = {}  # the direct messages that each has yet to see

    def visit(self, channel: str) -> None:
        self._channels[channel] = channel

    def channels(self) -> Mapping[str, str]:
        return self._channels

    async def edit(self, channel: str, post: str, message: Reply) -> None:
        """Stores a post, and queues the lines that changed. One from before a restart is whole."""
        news = message
        if post in self._posts and post not in self._unseen:
            seen = self._posts[post].message.text.split("\n")
            changed = [line for line in message.text.split("\n") if line not in seen]
            news = message.changed(text="\n".join(["*(edited)*", *changed]), buttons=(), menus=())
        self._posts[post] = Post(channel, message, self._clock())
        self._unseen[post] = self._posts[post]._replace(message=news)

    async def delete(self, channel: str, post: str) -> None:
        self._posts.pop(post, None)
        self._unseen.pop(post, None)

    async def tell(self, member: str, channel: str, message: Reply) -> None:
        self._told.setdefault(member, []).append(message.text)

    async def provide_role(self, name: str, known: str | None) -> str:
        return known or name

    async def create_channel(self, name: str, category: str, position: int) -> str:
        self.visit(name)
        return name

    async def offer_topic(self, channel: str, topic: str) -> None:
        """Does nothing, since a terminal has nowhere to show a topic."""

    def posts_in(self, channel: str) -> list[Post]:
        """Lists a channel's posts, oldest first."""
        return [post for post in self._posts.values() if post.channel == channel]

    def shown_with(self, reply: Reply, channel: str, member: str) -> Reply:
        """Adds to a reply this channel's new posts in full, and a line for each of the others."""
        texts, files, buttons = [reply.text], list(reply.files), list(reply.buttons)
        menus = list(reply.menus)
        for where, message, _ in self._unseen.values():
            text = message.text if where == channel else message.text.split("\n")[0].lstrip("# ")
            texts.append(f"📣 **Posted in #{plain(where)}:**\n{text}")
            if where == channel:
                files += message.files
                buttons += message.buttons
                menus += message.menus
        self._unseen.clear()
        texts += [f"✉️ **Only to you:**\n{text}" for text in self._told.pop(member, [])]
        text = MOMENT.sub(_in_local_time, "\n\n".join(texts))
        # These are several messages, so one message's limit on controls doesn't apply.
        shown = {
            "files": tuple(files),
            "buttons": tuple(dict.fromkeys(buttons)),
            "menus": tuple(menus),
        }
        return reply.changed(text=text).model_copy(update=shown)


def _in_local_time(moment: re.Match[str]) -> str:
    return f"{datetime.fromtimestamp(int(moment[1])).astimezone():%a %d %b %Y %H:%M %Z}"
