"""Reads the lines of a script as a server's members would act them out."""

import asyncio
from collections import defaultdict
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from bot.play.board import SERVER, Board
from bot.service.chores import do_chores
from bot.service.request import Caller, IncomingFile, Listener, Request
from bot.service.service import Service
from lessons.kit.reply import Button, Refusal, Reply
from lessons.kit.text import listed, quoted

TEACHER = "teacher"


class LocalFiles(Listener):
    def attachment(self, typed: str) -> IncomingFile:
        path = Path(typed)
        try:
            path = path.expanduser()
            if not path.is_file():
                raise Refusal(f"There is no file at {quoted(typed, 200)}.")
            size = path.stat().st_size
        except (OSError, RuntimeError, ValueError):
            raise Refusal(f"I can't open {quoted(typed, 200)}.") from None

        async def read() -> bytes:
            try:
                return await asyncio.to_thread(path.read_bytes)
            except OSError as error:
                raise Refusal(f"I can't read {quoted(typed, 200)}: {error.strerror}.") from None

        return IncomingFile(path.name, size, read)


class Seen(NamedTuple):
    channel: str
    buttons: tuple[Button, ...]
    at: datetime
    private: bool = False


class Session:
    def __init__(self, service: Service) -> None:
        self.service = service
        self.channel, self.user = "dropout", "learner"
        self.board = Board(service.resources.catalog.lessons, service.resources.clock)
        self._roles: dict[str, set[str]] = defaultdict(set)
        # A refusal or a shared copy is a message of its own, so the one before is still there.
        self._on_screen: dict[str, list[Seen]] = {}

    async def enter(self, line: str) -> Reply | None:
        """Returns None for a line that only changes the channel, the learner or a role."""
        line = line.strip()
        if line.startswith("#"):
            self.channel = line[1:].strip() or self.channel
        elif line.startswith("@"):
            self.user = line[1:].strip() or self.user
        elif line.startswith("+@"):
            self._roles[self.user].add(line[2:].strip())
        elif line.startswith("-@"):
            self._roles[self.user].discard(line[2:].strip())
        elif line.startswith("[") and line.endswith("]"):
            return await self._press(line[1:-1].strip())
        elif line.startswith("/"):
            return await self._send(self.channel, line, LocalFiles())
        elif line:
            return Refusal(
                f"I can't use {quoted(line)}. Type a `/command`, a `[Button]`, a `#channel` or "
                "an `@name`. `/help` lists the commands."
            ).reply()
        return None

    async def _press(self, label: str) -> Reply:
        posts = self.board.posts_in(self.channel)
        posted = [Seen(each.channel, each.message.controls, each.at) for each in posts]
        on_screen = [*posted, *self._on_screen.get(self.user, [])]
        for seen in reversed(on_screen):
            for button in seen.buttons:
                if button.label.casefold() == label.casefold():
                    return await self._send(seen.channel, button.line, Listener(), seen)
        labels = [quoted(button.label) for seen in on_screen for button in seen.buttons]
        there = f"It has {listed(list(dict.fromkeys(labels))[:25])}." if labels else "It has none."
        return Refusal(f"Your last reply has no button {quoted(label)}. {there}").reply()

    async def _send(
        self, channel: str, line: str, listener: Listener, pressed: Seen | None = None
    ) -> Reply:
        caller = Caller(
            server=SERVER,
            user=self.user,
            name=self.user,
            channel=channel,
            channel_name=channel,
            manages_server=self.user.casefold() == TEACHER,
            roles=frozenset(self._roles[self.user]),
        )
        self.board.visit(channel)
        clock = self.service.resources.clock
        request = Request(caller, line, listener, guild=self.board)
        if pressed:
            request = replace(
                request, from_private=pressed.private, button_age=clock() - pressed.at
            )
        reply = await self.service.handle(request)
        earlier = self._on_screen.get(self.user, [])[:1] if reply.separate else []
        self._on_screen[self.user] = [
            *earlier,
            Seen(channel, reply.controls, clock(), reply.private),
        ]
        # Nothing runs between a script's lines, so this is when counts and reminders catch up.
        await do_chores(self.service.resources, self.board)
        return self.board.shown_with(reply, channel, self.user)
