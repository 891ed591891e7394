"""The real service on a real database, driven by the lines of `chalknet play`."""

from contextlib import asynccontextmanager
from datetime import UTC, datetime, timedelta

from bot.features import FEATURES
from bot.play.board import SERVER
from bot.play.session import LocalFiles, Session
from bot.service.buttons import unpack_line
from bot.service.context import Resources
from bot.service.request import Caller
from bot.service.service import Service
from bot.storage.database import Database
from bot.work.downloads import Downloads
from bot.work.jobs import read_job
from bot.work.process import run_job
from bot.work.queue import JobQueue
from lessons.catalog import built_in
from lessons.kit.cost import Cost
from tests.support.refusals import REASONS

SERVICE_COMMANDS = {each.name: each for feature in FEATURES for each in feature.commands}


class InlineWorkers:
    """Runs jobs in the test's own process, where patches reach them. They still cross as JSON."""

    slots = 2

    def __init__(self, host):
        self.host = host

    async def run(self, job, report):
        result = run_job(read_job(job.model_dump_json()), self.host, report)
        return result if isinstance(result, Cost) else job.read_result(result.model_dump_json())


class Clock:
    def __init__(self):
        self.offset = timedelta()

    def __call__(self):
        return datetime.now(UTC) + self.offset

    def set(self, moment):
        self.offset = moment - datetime.now(UTC)


@asynccontextmanager
async def inline_service(where, host, *, rate_limited=False, workers=None, clock=None):
    database = Database(where)
    resources = Resources(
        database=database,
        catalog=built_in(),
        queue=JobQueue(workers or InlineWorkers(host)),
        downloads=Downloads(host, patient=True),
        features=FEATURES,
        clock=clock or Clock(),
    )
    try:
        yield Service(resources, rate_limited=rate_limited)
    finally:
        database.close()


class Classroom(Session):
    async def do(self, *lines):
        """Every line must be accepted. Returns the last reply."""
        reply = None
        for line in lines:
            reply = await self.enter(line) or reply
            assert reply is None or reply.ok, f"{line} was refused: {reply.text}"
        return reply

    async def fill(self, **values):
        """Sends the open form with these fields changed, accepted or not. A file is a path."""
        opened = self._forms[self.user]
        fields = {each.name: each for each in opened.form.fields}
        filled = {name: each.value for name, each in fields.items()}
        for name, value in values.items():
            is_file = fields[name].input == "file"
            filled[name] = LocalFiles().attachment(str(value)) if is_file else str(value)
        return await self._send(opened.channel, opened.form.line, LocalFiles(), filled=filled)

    async def refused(self, line, reason, *others):
        """The line must be refused for one of these reasons: see refusals.py."""
        REASONS.clear()
        reply = await self.enter(line)
        assert not reply.ok, f"{line} was accepted: {reply.text}"
        found = REASONS.get(reply.text) or next(reversed(REASONS.values()), None)
        assert found in (reason, *others), f"{line} was refused by {found}: {reply.text}"
        assert reply.private
        return reply

    async def _press(self, label):
        """`[>/undo]` presses the latest control whose command line has these words."""
        posts = self.board.posts_in(self.channel)
        shown = [each.message for each in (*posts, *self._on_screen.get(self.user, []))]
        caller = Caller(server=SERVER, user=self.user, name="", channel="", channel_name="")
        controls = [each for message in reversed(shown) for each in message.controls]
        for control in controls if label.startswith(">") else ():
            pressed = await unpack_line(self.service.resources, caller, control.line)
            if {*label[1:].split()} <= {*pressed.line.split()}:
                return await super()._press(control.label)
        return await super()._press(label)


def labels(reply):
    return [button.label for button in reply.buttons]
