"""A server whose members' commands overlap, in an order that a test chooses and can repeat."""

import asyncio
from contextlib import asynccontextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from datetime import timedelta
from functools import partial
from unittest.mock import patch

from bot.play.board import SERVER, Board
from bot.service.chores import do_chores
from bot.service.request import DIRECT, IncomingFile, Request
from tests.support.classroom import InlineWorkers, inline_service
from tests.support.requests import Recorder, caller

GATE = ContextVar("gate", default=None)
# With no threads, a command that can go on does so within this many turns of the event loop.
QUIET_TURNS = 30


@dataclass
class Message:
    """Something on a screen. A post has no owner."""

    reply: object
    channel: str
    owner: str | None
    at: object
    about: object = None  # the test's own note
    ended: int = 0  # how many classes had, when it was sent


class GatedWorkers(InlineWorkers):
    """A job waits for the gate of the command that it is for. An equal job runs only once."""

    slots = 100

    def __init__(self, host):
        super().__init__(host)
        self.results, self.runs = {}, 0

    async def run(self, job, report):
        if gate := GATE.get():
            await gate.wait()
        self.runs += 1
        if (key := hash(job.model_dump_json())) not in self.results:
            self.results[key] = await super().run(job, report)
        return self.results[key]


class Sender(Recorder):
    def __init__(self, files):
        super().__init__()
        self.files = files

    def attachment(self, typed):
        async def read():
            return self.files[typed]

        return IncomingFile(typed, len(self.files[typed]), read)


class RecordingBoard(Board):
    def __init__(self, channels, clock):
        super().__init__(channels, clock)
        self.clock, self.posted = clock, []

    async def edit(self, channel, post, message):
        self.posted.append(Message(message, channel, None, self.clock()))
        await super().edit(channel, post, message)


@dataclass
class HeldServer:
    now: object
    service: object = None
    board: object = None
    workers: object = None
    waiting: dict = field(default_factory=dict)  # each unanswered command's member and gate

    def start(
        self, who, channel, line, answered, *, files=None, pressed=None, hold=False, **rights
    ):
        """`answered` is called with the reply and the listener, as soon as there is a reply."""
        direct = channel == DIRECT
        press = pressed and {
            "from_private": pressed.reply.private,
            "from_others": pressed.owner not in (None, who) and not pressed.reply.separate,
            "button_age": self.now - pressed.at,
        }
        member = caller(who, DIRECT if direct else SERVER, channel, **rights)
        guild = None if direct else self.board
        request = Request(member, line, Sender(files), guild=guild, **(press or {}))
        gate = asyncio.Event() if hold else None

        async def handle():
            GATE.set(gate)
            answered(await self.service.handle(request), request.listener)

        task = asyncio.create_task(handle())
        self.waiting[task] = (who, gate)
        return task

    @property
    def busy(self):
        return {who for who, _ in self.waiting.values()}

    @property
    def gates(self):
        return [gate for _, gate in self.waiting.values() if gate and not gate.is_set()]

    async def settle(self):
        """Lets everything happen that isn't held. Then a second passes."""
        seen = None
        while seen != (seen := (self.workers.runs, len(self.waiting))):
            for _ in range(QUIET_TURNS):
                await asyncio.sleep(0)
            for task in [each for each in self.waiting if each.done()]:
                del self.waiting[task]
                task.result()
        assert self.gates or not self.waiting, "A command is stuck, though nothing is held."
        await do_chores(self.service.resources, self.board)
        self.now += timedelta(seconds=1)


async def at_once(function, *arguments, **options):
    return function(*arguments, **options)


@asynccontextmanager
async def held_server(where, host, channels, now):
    """Threads would make the order a matter of luck, so their work is done in the caller's."""
    server = HeldServer(now, workers=GatedWorkers(host))
    server.board = RecordingBoard(channels, lambda: server.now)
    opening = inline_service(where, host, workers=server.workers, clock=lambda: server.now)
    async with opening as server.service:
        database = server.service.resources.database
        database.read = partial(at_once, database.transact, writes=False)
        database.write = partial(at_once, database.transact, writes=True)
        with patch("asyncio.to_thread", at_once):
            try:
                yield server
            finally:
                for task in server.waiting:
                    task.cancel()
