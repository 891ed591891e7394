"""One command's messages: a stand-in while it waits, and then its reply, placed as on Discord."""

import asyncio
from dataclasses import replace

from bot.preview.history import History, Message
from bot.service.request import Caller, IncomingFile, Listener
from lessons.kit.commands.values import Upload
from lessons.kit.reply import Form, Refusal, Reply
from lessons.kit.text import quoted

THINKING = "Chalknet is thinking…"


class Exchange(Listener):
    """One command's messages. As on Discord, a form is the first response or none."""

    def __init__(self, history: History, caller: Caller) -> None:
        self.history = history
        self.answer = Message(channel=caller.channel, reply=Reply(text=THINKING), asker=caller.user)
        self.form: Form | None = None
        self.responded = asyncio.Event()

    async def defer(self, *, private: bool) -> None:
        self.responded.set()

    def finish(self, reply: Reply) -> None:
        if reply.form and not self.responded.is_set():
            self.form = reply.form
        else:
            self._place(reply)
        self.responded.set()

    def _place(self, reply: Reply) -> None:
        raise NotImplementedError


class Typed(Exchange):
    """A typed command. Its reply takes the place of the stand-in."""

    def __init__(self, history: History, caller: Caller, line: str, upload: Upload | None) -> None:
        super().__init__(history, caller)
        self.upload, name = upload, upload.name if upload else None
        self._stand_in = replace(self.answer, line=line, upload=name, waiting=True)

    async def defer(self, *, private: bool) -> None:
        await super().defer(private=private)
        if not self.history.find(self._stand_in.id):
            self.history.show(replace(self._stand_in, reply=Reply(text=THINKING, private=private)))

    async def show_status(self, status: Reply) -> None:
        shown = self.history.find(self._stand_in.id) or self._stand_in
        self.history.show(replace(shown, reply=status.changed(private=shown.is_private)))

    def attachment(self, typed: str) -> IncomingFile:
        """Returns the file that the page sent. What was typed is a label, never a path."""
        upload = self.upload
        if upload is None or typed != upload.name:
            missing = (
                f"No file named {quoted(typed)} is attached." if typed else "No file is attached."
            )
            raise Refusal(
                f"{missing} Attach one with **+** beside the message box, and leave its name out "
                "of the command."
            )
        return incoming(upload)

    def _place(self, reply: Reply) -> None:
        self.history.show(replace(self._stand_in, reply=reply, waiting=False))


class Pressed(Exchange):
    """A press. Its status is a message of its own, so a failure leaves the chart in place."""

    def __init__(self, history: History, caller: Caller, line: str, message: Message) -> None:
        super().__init__(history, caller)
        self.person, self.line, self.message = caller.user, line, message
        message.pressed.add((self.person, line))
        history.announce()

    async def show_status(self, status: Reply) -> None:
        self.history.show(replace(self.answer, reply=status, waiting=True))

    def finish(self, reply: Reply) -> None:
        self.message.pressed.discard((self.person, self.line))
        super().finish(reply)
        self.history.announce()

    def _place(self, reply: Reply) -> None:
        if self._replaces_pressed(reply):
            self.history.remove(self.answer.id)
            self.history.show(replace(self.message, reply=reply, line="", upload=None))
        else:
            self.history.show(replace(self.answer, reply=reply))

    def _replaces_pressed(self, reply: Reply) -> bool:
        message = self.message
        if message.waiting or not reply.in_place or message.owner != self.person:
            return False
        return message.is_private == reply.private


def incoming(upload: Upload) -> IncomingFile:
    async def read() -> bytes:
        return upload.data

    return IncomingFile(upload.name, len(upload.data), read)
