"""Attachments are measured first, and fetched when there is room for them in memory."""

import asyncio
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager
from typing import Any, TypeVar

from bot.service.request import IncomingFile, RawOptions
from bot.work.jobs import Job
from bot.work.queue import JobQueue, Sender
from lessons.kit.commands.declaration import Declaration
from lessons.kit.commands.values import File, Upload
from lessons.kit.cost import MEGABYTE, Cost
from lessons.kit.reply import Refusal
from lessons.kit.text import number, quoted

FETCH_SECONDS = 60
AnyJob = TypeVar("AnyJob", bound=Job[Any])


class Unfetched(Upload):
    """An empty stand-in for a file in a command's options. It is fetched when its job runs."""

    _file: IncomingFile
    _kind: File

    @property
    def cost(self) -> Cost:
        return self._kind.cost(self.name, self._file.size)

    @property
    def size(self) -> int:
        return self._file.size

    async def fetch(self) -> Upload:
        data = await read_in_time(self._file)
        _check_size(self._kind, self.name, len(data))
        return Upload(name=self.name, data=data, code_pages=self._file.code_pages)


async def read_in_time(file: IncomingFile) -> bytes:
    try:
        return await asyncio.wait_for(file.read(), FETCH_SECONDS)
    except TimeoutError:
        raise Refusal(f"{quoted(file.name)} didn't arrive. Please attach it again.") from None


def unfetched(declaration: Declaration, raw: RawOptions) -> dict[str, str | Upload]:
    """Returns the options with a stand-in for each file, which is enough for quick checks."""
    return {
        name: _stand_in(declaration, name, value) if isinstance(value, IncomingFile) else value
        for name, value in raw.items()
    }


def reading_cost(job: Job[Any]) -> Cost:
    return sum((file.cost for file in _files_in(dict(job))), Cost())


@asynccontextmanager
async def files_fetched(job: AnyJob, queue: JobQueue, sender: Sender) -> AsyncIterator[AnyJob]:
    """Gives the job with its files' contents. Run it inside, where their room is held."""
    if size := sum(file.size for file in _files_in(dict(job))):
        async with queue.fetching(sender, size, lambda: _with_files(job)) as fetched:
            yield fetched
    else:
        yield job


async def _with_files(job: AnyJob) -> AnyJob:
    fields = {name: await _fetched(value) for name, value in job if any(_files_in(value))}
    return job.model_copy(update=fields)


def _files_in(value: object) -> Iterator[Unfetched]:
    if isinstance(value, Unfetched):
        yield value
    elif isinstance(value, dict):
        for each in value.values():
            yield from _files_in(each)


async def _fetched(value: object) -> object:
    if isinstance(value, dict):
        return {name: await _fetched(each) for name, each in value.items()}
    return await value.fetch() if isinstance(value, Unfetched) else value


def _stand_in(declaration: Declaration, option: str, file: IncomingFile) -> Unfetched:
    kind = declaration.options[option].value if option in declaration.options else None
    if not isinstance(kind, File):
        raise Refusal(f"`/{declaration.name}` takes no file as {quoted(option)} in this lesson.")
    _check_size(kind, file.name, file.size)
    stand_in = Unfetched(name=file.name, data=b"")
    stand_in._file, stand_in._kind = file, kind
    return stand_in


def _check_size(kind: File, name: str, size: int) -> None:
    if size == 0:
        raise Refusal(f"{quoted(name)} is empty.")
    if not kind.holds(size):
        raise Refusal(
            f"{quoted(name)} has {size / MEGABYTE:,.1f} MB, and the limit is "
            f"{number(kind.megabytes)} MB."
        )
