"""One interaction as its user sees it."""

import asyncio
import time

from tests.support.layouts import CARD, buttons_of, parts_of, text_of
from tests.support.loopback.payloads import EPHEMERAL


class Message:
    def __init__(self, payload, server, channel):
        self.payload, self.files = payload, {}
        self.server, self.channel = server, channel
        self.deleted = False
        self.picked = {}  # the choice that each user's app shows in each menu

    def update(self, body, files):
        self.picked = {}
        self.payload |= {k: body[k] for k in ("content", "embeds", "components") if k in body}
        self.payload["content"] = self.payload["content"] or ""
        self.payload["flags"] |= body.get("flags") or 0
        if "attachments" in body or files:
            self.files = files

    @property
    def components(self):
        return self.payload["components"]

    @property
    def text(self):
        return text_of(self)

    @property
    def private(self):
        return bool(self.payload["flags"] & EPHEMERAL)

    @property
    def buttons(self):
        return buttons_of(self)

    @property
    def is_answer(self):
        """As against a placeholder or a job's status. The benchmarks' plain bot sends embeds."""
        return bool(parts_of(self, CARD) or self.payload["embeds"])


class Conversation:
    def __init__(self, payload, channel, pressed=None):
        self.payload, self.channel = payload, channel
        self.original = pressed
        self.sent_at = time.perf_counter()
        self.acknowledged_after = self.answered_after = None
        self.seen = []  # the text of each message and edit, in order
        self.choices = None
        self.form = asyncio.get_running_loop().create_future()
        self._answer = asyncio.get_running_loop().create_future()

    def acknowledge(self):
        self.acknowledged_after = time.perf_counter() - self.sent_at

    def saw(self, message):
        self.seen.append(message.text)
        if message.is_answer and not self._answer.done():
            self.answered_after = time.perf_counter() - self.sent_at
            self._answer.set_result(message)

    @property
    def answered(self):
        return self._answer.done()

    async def opened(self, seconds=30):
        return await asyncio.wait_for(asyncio.shield(self.form), seconds)

    async def answer(self, seconds=120):
        return await asyncio.wait_for(asyncio.shield(self._answer), seconds)
