"""The work that is done in workers, as plain data. A job reads and writes no database."""

import hashlib
from collections.abc import Callable
from functools import lru_cache
from typing import ClassVar

from bot.work.stock import is_stock
from lessons.catalog import built_in
from lessons.kit.array_store import ArrayStore, references_in
from lessons.kit.commands.values import Upload
from lessons.kit.cost import Cost
from lessons.kit.lab import Download, Host, Suggestion, Turn
from lessons.kit.reply import Message, Reply
from lessons.kit.script.format import Script
from lessons.kit.script.lesson import Call, Lesson
from lessons.kit.script.perform import perform, render


class JobResult(Message):
    reply: Reply
    needs: Cost | None = None  # it stopped before work of this size, and must be run again
    # The rest is for a lab's command.
    state: str | None = None  # None where it is as it was
    blobs: dict[str, bytes] = {}  # only the new ones
    is_personal: bool = False  # it may show the learner's own photo, table or sentences
    try_next: Suggestion | None = None
    memory: str | None = None  # None where it is as it was


Report = Callable[[float], None]  # is told the share of a job that is done


class Job(Message):
    """Work for a worker. A subclass gives `kind` a value of its own, which registers it."""

    kinds: ClassVar[dict[str, type["Job"]]] = {}

    kind: str
    tables: dict[str, bytes] = {}  # those of `tables_named`, filled in as it is sent
    allowance: Cost | None = None  # the most that the queue has room for; filled in too

    @classmethod
    def __pydantic_init_subclass__(cls, **options: object) -> None:
        kind = cls.model_fields["kind"].default
        if Job.kinds.setdefault(kind, cls) is not cls:
            raise TypeError(f"Two jobs are of the kind {kind}")

    @property
    def downloads(self) -> list[Download]:
        """What it can't run without."""
        return []

    @property
    def tables_named(self) -> set[str]:
        """The class's tables that its lesson's script names, if it has a script."""
        return references_in(getattr(self, "script", None) or "")

    @property
    def share_key(self) -> bytes | None:
        """Jobs with the same key are worked out once. One without a key is never shared."""
        return None

    def _digest(self, **changes: object) -> bytes | None:
        if self.tables_named:
            return None
        return hashlib.sha256(self.model_copy(update=changes).model_dump_json().encode()).digest()

    def run(self, host: Host, report: Report) -> JobResult:
        raise NotImplementedError


def read_job(written: str | bytes) -> Job:
    """Reads a job back from its JSON. Its feature must have been imported."""
    return Job.kinds[Job.model_validate_json(written, extra="ignore").kind].model_validate_json(
        written
    )


class LabJob(Job):
    kind: str = "lab"
    script: str  # as JSON, because a teacher's lesson is known only to the database
    command: str
    options: dict[str, str | Upload] = {}
    state: str | None = None
    blobs: dict[str, bytes] = {}
    uses: dict[str, int] = {}
    memory: str = ""

    @property
    def downloads(self) -> list[Download]:
        lesson = lesson_from(self.script)
        return lesson.lab.downloads_for([lesson.commands[self.command]])

    @property
    def share_key(self) -> bytes | None:
        lesson = lesson_from(self.script)
        command = lesson.commands[self.command]
        call = Call(command, command.parse(self.options))
        # An array is named by its contents, so the state stands for those that it names.
        if self.blobs.keys() != references_in(self.state or ""):
            return None
        if not is_stock(lesson, state := lesson.restore(self.state), call):
            return None
        return self._digest(
            options={name: repr(value) for name, value in call.options.given().items()},
            state=state.model_dump_json(),
            blobs={},
            uses=lesson.lab.counts_in(self.uses),
        )

    def run(self, host: Host, report: Report) -> JobResult:
        lesson = lesson_from(self.script)
        command, before = lesson.commands[self.command], lesson.restore(self.state)
        arrays = ArrayStore(self.blobs)
        turn = Turn(before, lesson.fresh, arrays, host, self.uses, report, memory=self.memory)
        outcome = perform(lesson, turn, Call(command, command.parse(self.options)))
        after = outcome.state or before
        result = JobResult(
            reply=render(lesson, outcome),
            is_personal=before.is_personal or after.is_personal,
            try_next=outcome.try_next,
            memory=outcome.memory,
        )
        if after == before:
            return result
        state = after.model_dump_json()
        new = (references_in(state) & turn.arrays.blobs.keys()) - self.blobs.keys()
        blobs = {reference: turn.arrays.blobs[reference] for reference in new}
        return result.model_copy(update={"state": state, "blobs": blobs})


@lru_cache(maxsize=64)
def lesson_from(script_json: str) -> Lesson:
    script = Script.model_validate_json(script_json)
    return Lesson(script, built_in().labs[script.lab])
