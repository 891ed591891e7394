"""Reads the lines of a script as a server's members would act them out."""

import asyncio
from collections import defaultdict
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from bot.play.board import SERVER, Board
from bot.service.buttons import unpack_line
from bot.service.channels import find_channel
from bot.service.chores import do_chores
from bot.service.context import Resources
from bot.service.request import Caller, IncomingFile, Listener, RawOptions, Request
from bot.service.service import Service
from bot.storage.classes import load_bindings
from lessons.kit.commands.declaration import command_name
from lessons.kit.reply import Button, Form, Refusal, Reply
from lessons.kit.text import listed, quoted

TEACHER = "teacher"


class OpenForm(NamedTuple):
    channel: str
    form: Form
    command: str
    typed: str  # the line that sends it as it stands
    activity_mark: str

    def is_filled_by(self, channel: str, line: str) -> bool:
        name = self.command.split()
        words = line.removeprefix("/").casefold().split()
        return channel == self.channel and words[: len(name)] == name

    def sending(self, line: str) -> str:
        """Marks a typed line as this form's, so that a refusal offers the form again."""
        line = Button.asking(self.form.title, line, *(each.name for each in self.form.fields)).line
        return f"^{self.activity_mark} {line}" if self.activity_mark else line

    def shown_in(self, reply: Reply) -> Reply:
        how = f"To send this form, type `/{self.command}` with your values, each as `name:value`."
        form = self.form.model_copy(update={"line": self.typed})
        return reply.changed(text=f"{reply.text}\n{how}", form=form)


async def open_form(resources: Resources, caller: Caller, form: Form) -> OpenForm:
    """Works out the command line that holds the form's values, and those that it hides."""
    pressed = await unpack_line(resources, caller, form.line)
    line = pressed.line
    lesson = (await find_channel(resources.database, resources.catalog, caller)).lesson
    commands = {**(lesson.commands if lesson else {}), **resources.commands}
    command = commands[command_name(line, commands)]
    values = command.bind(line) | {each.name: each.value for each in form.fields if each.value}
    return OpenForm(
        caller.channel, form, command.name, command.write(values), pressed.activity_mark
    )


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
    message: Reply
    at: datetime
    private: bool = False

    def line_of(self, label: str) -> str | None:
        """Finds a button or a menu's choice. `Prompt: Label` tells two menus' choices apart."""
        lines = [(each.label, each.line) for each in self.message.controls]
        for menu in self.message.menus:
            lines += [(f"{menu.prompt}: {each.label}", each.line) for each in menu.choices]
        return next((line for name, line in lines if name.casefold() == label.casefold()), None)


class Session:
    def __init__(self, service: Service) -> None:
        self.service = service
        self.channel, self.user = "dropout", "learner"
        self.board = Board(service.resources.catalog.lessons, service.resources.clock)
        self._roles: dict[str, set[str]] = defaultdict(set)
        # A refusal or a shared copy is a message of its own, so the one before is still there.
        self._on_screen: dict[str, list[Seen]] = {}
        self._forms: dict[str, OpenForm] = {}  # each stays open until its learner's next command

    async def enter(self, line: str) -> Reply | None:
        """Runs a line. Returns None if it only changes the channel, the learner or a role."""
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
            return await self._type(line)
        elif line:
            return Refusal(
                f"I can't use {quoted(line)}. Type a `/command`, a `[Button]`, a `#channel` or "
                "an `@name`. `/help` lists the commands."
            ).reply()
        return None

    async def _type(self, line: str) -> Reply:
        form = self._forms.get(self.user)
        if form and form.is_filled_by(self.channel, line):
            return await self._send(self.channel, form.sending(line), LocalFiles(), filled={})
        return await self._send(self.channel, line, LocalFiles())

    async def _press(self, label: str) -> Reply:
        posts = self.board.posts_in(self.channel)
        posted = [Seen(each.channel, each.message, each.at) for each in posts]
        on_screen = [*posted, *self._on_screen.get(self.user, [])]
        for seen in reversed(on_screen):
            if line := seen.line_of(label):
                return await self._send(seen.channel, line, Listener(), seen)
        labels = [quoted(each.label) for seen in on_screen for each in seen.message.controls]
        there = f"It has {listed(list(dict.fromkeys(labels))[:25])}." if labels else "It has none."
        return Refusal(f"Your last reply has no button {quoted(label)}. {there}").reply()

    async def _send(
        self,
        channel: str,
        line: str,
        listener: Listener,
        pressed: Seen | None = None,
        filled: RawOptions | None = None,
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
        if not self._on_screen:  # the channels of earlier runs are still there
            database = self.service.resources.database
            for each in await database.read(lambda tx: load_bindings(tx, SERVER)):
                self.board.visit(each)
        self.board.visit(channel)
        clock = self.service.resources.clock
        request = Request(caller, line, listener, guild=self.board, filled=filled)
        if pressed:
            request = replace(
                request, from_private=pressed.private, button_age=clock() - pressed.at
            )
        reply = await self.service.handle(request)
        earlier = self._on_screen.get(self.user, [])[:1] if reply.separate else []
        self._forms.pop(self.user, None)
        if reply.form:  # it opens over the messages, which stay as they are
            self._forms[self.user] = await open_form(self.service.resources, caller, reply.form)
            reply = self._forms[self.user].shown_in(reply)
        else:
            self._on_screen[self.user] = [*earlier, Seen(channel, reply, clock(), reply.private)]
        # Nothing runs between a script's lines, so this is when counts and reminders catch up.
        await do_chores(self.service.resources, self.board)
        return self.board.shown_with(reply, channel, self.user)
