"""The jobs that set an exercise up and work its solution out."""

from typing import Annotated, ClassVar, Generic

from pydantic import Field

from bot.work.jobs import Job, Report, Result, lesson_from
from lessons.kit.array_store import references_in
from lessons.kit.cost import Cost
from lessons.kit.lab import Download, Host
from lessons.kit.reply import Attachment, Message, Refusal, Reply, Results
from lessons.kit.script.exercises import Exercise
from lessons.kit.script.lesson import ScriptError
from lessons.kit.script.perform import render
from lessons.kit.script.practice import (
    Variant,
    count_new,
    deal,
    exercise_downloads,
    work_through,
    worked_solution,
)
from lessons.kit.text import quoted


class ExerciseJob(Job[Result], Generic[Result]):
    script: str
    exercise: str
    seed: str
    cost: ClassVar[Cost] = Cost.usual(0.9)

    @property
    def downloads(self) -> list[Download]:
        return exercise_downloads(lesson_from(self.script), [self._exercise])

    @property
    def _exercise(self) -> Exercise:
        return next(e for e in lesson_from(self.script).script.exercises if e.id == self.exercise)


class Deal(Message):
    seed: str
    known: Results  # what its text and its goal read
    unmet: int  # see count_new()
    state: str
    blobs: Annotated[dict[str, bytes], Field(repr=False)]
    files: tuple[Attachment, ...]


class DealJob(ExerciseJob[Deal]):
    seen: tuple[int, ...] = ()  # fingerprints of variants to avoid

    def run(self, host: Host, report: Report) -> Deal:
        lesson, exercise = lesson_from(self.script), self._exercise
        try:
            dealing = deal(lesson, exercise, self.seed, host, seen=self.seen)
        except ScriptError as error:
            raise Refusal(
                f"I couldn't set that up. Please tell your teacher: {quoted(error, 300)}"
            ) from None
        state, blobs = dealing.start.state.model_dump_json(), dealing.start.arrays.blobs
        return Deal(
            seed=dealing.variant.seed,
            known={name: dealing.known[name] for name in exercise.references},
            unmet=count_new(lesson, exercise, self.seed, self.seen),
            state=state,
            blobs={each: blobs[each] for each in references_in(state) - self.tables.keys()},
            files=render(lesson, dealing.start.outcome).files,
        )


class SolutionJob(ExerciseJob[Reply]):
    def run(self, host: Host, report: Report) -> Reply:
        lesson = lesson_from(self.script)
        dealing = work_through(Variant(lesson, self._exercise, self.seed), host)
        files = render(lesson, dealing.solved.outcome).files
        return Reply(text=worked_solution(dealing), files=files)
