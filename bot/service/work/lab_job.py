"""One lab command on one learner's experiment."""

from functools import lru_cache
from typing import Literal

from bot.service.work.result import JobResult, Report
from lessons.catalog import built_in
from lessons.kit.array_store import ArrayStore, references_in
from lessons.kit.lab import Host, Turn
from lessons.kit.lesson import Call, Lesson
from lessons.kit.perform import perform, render
from lessons.kit.reply import Message
from lessons.kit.script import Script
from lessons.kit.values import Upload


class LabJob(Message):
    kind: Literal["lab"] = "lab"
    script: str  # as JSON, because a teacher's lesson is known only to the database
    command: str
    options: dict[str, str | Upload] = {}
    state: str | None = None
    blobs: dict[str, bytes] = {}
    uses: dict[str, int] = {}

    def run(self, host: Host, report: Report) -> JobResult:
        lesson = lesson_from(self.script)
        command, before = lesson.commands[self.command], lesson.restore(self.state)
        turn = Turn(before, lesson.fresh, ArrayStore(self.blobs), host, self.uses, report)
        outcome = perform(lesson, turn, Call(command, command.parse(self.options)))
        after = outcome.state or before
        result = JobResult(
            reply=render(lesson, outcome),
            is_personal=before.is_personal or after.is_personal,
            try_next=outcome.try_next,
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
