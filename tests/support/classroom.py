"""The real service on a real database, driven by the lines of `chalknet play`."""

from contextlib import asynccontextmanager
from datetime import UTC, datetime, timedelta

from bot.features import FEATURES
from bot.play.session import LocalFiles, Session
from bot.service.context import Resources
from bot.service.service import Service
from bot.storage.database import Database
from bot.work.downloads import Downloads
from bot.work.jobs import read_job
from bot.work.process import run_job
from bot.work.queue import JobQueue
from lessons.catalog import built_in
from lessons.kit.cost import Cost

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

    async def refused(self, line):
        reply = await self.enter(line)
        assert not reply.ok, f"{line} was accepted: {reply.text}"
        assert reply.private
        return reply


def labels(reply):
    return [button.label for button in reply.buttons]
