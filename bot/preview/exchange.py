"""One command's messages: a stand-in while it waits, and then its reply, placed as on Discord."""

from dataclasses import replace

from bot.preview.history import History, Message
from bot.service.request import Caller, IncomingFile, Listener
from lessons.kit.commands.values import Upload
from lessons.kit.reply import Refusal, Reply
from lessons.kit.text import quoted

THINKING = "Chalknet is thinking…"


class Typed(Listener):
    """The reply takes the place of the stand-in."""

    def __init__(self, history: History, caller: Caller, line: str, upload: Upload | None) -> None:
        self.history, self.upload = history, upload
        self._stand_in = Message(
            channel=caller.channel,
            reply=Reply(text=THINKING),
            asker=caller.user,
            line=line,
            upload=upload.name if upload else None,
            waiting=True,
        )

    async def defer(self, *, private: bool) -> None:
        if not self.history.find(self._stand_in.id):
            self.history.show(replace(self._stand_in, reply=Reply(text=THINKING, private=private)))

    async def show_status(self, status: Reply) -> None:
        shown = self.history.find(self._stand_in.id) or self._stand_in
        self.history.show(replace(shown, reply=status.changed(private=shown.is_private)))

    def attachment(self, typed: str) -> IncomingFile:
        """Only ever the bytes that the page sent. What was typed is a label, never a path."""
        upload = self.upload
        if upload is None or typed != upload.name:
            raise Refusal(
                f"No file named {quoted(typed)} is attached. Attach one with **+** beside the "
                "message box, and leave its name out of the command."
            )

        async def read() -> bytes:
            return upload.data

        return IncomingFile(upload.name, len(upload.data), read)

    def finish(self, reply: Reply) -> None:
        self.history.show(replace(self._stand_in, reply=reply, waiting=False))


class Pressed(Listener):
    """A status is a message of its own, so that a failure leaves the chart in place."""

    def __init__(self, history: History, caller: Caller, line: str, message: Message) -> None:
        self.history, self.person, self.line, self.message = history, caller.user, line, message
        self._answer = Message(
            channel=message.channel, reply=Reply(text=THINKING), asker=caller.user
        )
        message.pressed.add((self.person, line))
        history.announce()

    async def show_status(self, status: Reply) -> None:
        self.history.show(replace(self._answer, reply=status, waiting=True))

    def finish(self, reply: Reply) -> None:
        self.message.pressed.discard((self.person, self.line))
        if self._replaces_pressed(reply):
            self.history.remove(self._answer.id)
            self.history.show(replace(self.message, reply=reply, line="", upload=None))
        else:
            self.history.show(replace(self._answer, reply=reply))

    def _replaces_pressed(self, reply: Reply) -> bool:
        message = self.message
        if message.waiting or reply.separate or message.owner != self.person:
            return False
        return message.is_private == reply.private
