"""Runs part of a lesson from its first settings, apart from anyone's own experiment."""

from collections.abc import Iterable
from contextlib import suppress
from copy import copy

from bot.work.jobs import Job, JobResult, Report, lesson_from
from bot.work.stock import is_stock
from lessons.catalog import built_in
from lessons.kit.array_store import references_in
from lessons.kit.lab import Download, Host
from lessons.kit.reply import Refusal, Reply
from lessons.kit.script.conditions import fill
from lessons.kit.script.exercises import Exercise
from lessons.kit.script.format import Step
from lessons.kit.script.lesson import Lesson, ScriptError
from lessons.kit.script.perform import admit, render
from lessons.kit.script.practice import (
    Variant,
    count_new,
    deal,
    exercise_downloads,
    work_through,
    worked_solution,
)
from lessons.kit.script.tracker import Tracker
from lessons.kit.script.walk import Budget, Walker
from lessons.kit.text import quoted, shorten

SECONDS_A_LINE = 0.1


class DemoJob(Job):
    """Its results also hold those of earlier steps, as `step-id.name`."""

    kind: str = "demo"
    script: str
    seed: int
    steps: int = 0  # how many of the lesson's steps to do
    lines: tuple[str, ...] = ()  # or, instead, these commands
    budget: float = 30

    @property
    def downloads(self) -> list[Download]:
        return lesson_from(self.script).downloads_for(self._all_lines)

    @property
    def seconds(self) -> float:
        return seconds_to_walk(lesson_from(self.script), self._all_lines)

    @property
    def _all_lines(self) -> list[str]:
        steps = lesson_from(self.script).script.steps[: self.steps]
        return [*(line for step in steps for line in step.do), *self.lines]

    @property
    def share_key(self) -> bytes | None:
        lesson = lesson_from(self.script)
        # Its reply quotes the steps, and those of a teacher's lesson are their own text.
        if not any(
            lesson.script.steps == each.script.steps for each in built_in().lessons.values()
        ):
            return None
        try:
            calls = [lesson.read(line) for line in ("/show", *self.lines)]
        except Refusal:
            return None
        return self._digest() if all(is_stock(lesson, lesson.fresh, c) for c in calls) else None

    def run(self, host: Host, report: Report) -> JobResult:
        lesson = lesson_from(self.script).with_defaults(seed=self.seed)
        walker, finding = Walker(lesson, host, Budget(self.budget)), ""
        for step in lesson.script.steps[: self.steps]:
            try:
                failed = [says for says, true in walker.do_step(step, step.do) if not true]
            except ScriptError as error:
                raise Refusal(f"The lesson didn't run on seed {self.seed}: {error}") from None
            finding = fill(step.explain, walker.known)
            if failed and step.otherwise:
                finding = fill(step.otherwise, walker.known)
            elif failed:
                finding = f"This run went against the usual result, which is: *{failed[0]}*"
        for line in self.lines:
            walker.run(line)
        shown = render(lesson, walker.outcome)
        return JobResult(
            reply=Reply(
                text=shorten(f"{shown.text}\n\n{finding}".strip(), 3000),
                results=walker.known,
                files=tuple(file for file in shown.files if file.is_image),
            )
        )


def seconds_to_walk(lesson: Lesson, lines: Iterable[str]) -> float:
    """Estimates each line as if on the first settings. A larger network shows only as it runs."""
    seconds = 0.0
    for line in lines:
        try:
            seconds += admit(lesson, lesson.fresh, lesson.read(line))
        except Refusal:  # it needs the lines before it
            seconds += SECONDS_A_LINE
    return seconds


class BlockedStepsJob(Job):
    """Finds the steps that none of their ways can finish, under the script's locks."""

    kind: str = "blocked-steps"
    script: str

    @property
    def downloads(self) -> list[Download]:
        return lesson_from(self.script).downloads

    def run(self, host: Host, report: Report) -> JobResult:
        walker, blocked = Walker(lesson_from(self.script), host), []
        for step in walker.lesson.script.steps:
            ways = (_having_done(walker, step, way) for way in (step.do, *step.or_do))
            if onward := next(filter(None, ways), None):
                walker = onward
            else:
                blocked.append(step.id)
        return JobResult(reply=Reply(text="Walked.", results={"blocked": list(blocked)}))


def _having_done(walker: Walker, step: Step, way: list[str]) -> Walker | None:
    """A copy of the walker that has finished the step this way, if it can."""
    trial = copy(walker)
    trial.tracker = Tracker(walker.lesson, walker.tracker.progress.model_copy(deep=True))
    with suppress(ScriptError):
        list(trial.do_step(step, way))
    return trial if trial.tracker.is_done(step) else None


class DealJob(Job):
    """Sets an exercise up. Its results are its `seed`, what its goal reads, and count_new()."""

    kind: str = "deal"
    script: str
    exercise: str
    seed: str
    seen: tuple[int, ...] = ()  # fingerprints of variants to avoid
    solve: bool = False  # instead, show the solution of the variant with this seed

    @property
    def downloads(self) -> list[Download]:
        lesson = lesson_from(self.script)
        return exercise_downloads(lesson, [self._exercise])

    @property
    def _exercise(self) -> Exercise:
        return next(e for e in lesson_from(self.script).script.exercises if e.id == self.exercise)

    def run(self, host: Host, report: Report) -> JobResult:
        lesson, exercise = lesson_from(self.script), self._exercise
        if self.solve:
            dealing = work_through(Variant(lesson, exercise, self.seed), host)
            files = render(lesson, dealing.solved.outcome).files
            return JobResult(reply=Reply(text=worked_solution(dealing), files=files))
        try:
            dealing = deal(lesson, exercise, self.seed, host, seen=self.seen)
        except ScriptError as error:
            raise Refusal(
                f"I couldn't set that up. Please tell your teacher: {quoted(error, 300)}"
            ) from None
        state, blobs = dealing.start.state.model_dump_json(), dealing.start.arrays.blobs
        known = {name: dealing.known[name] for name in exercise.references}
        new = count_new(lesson, exercise, self.seed, self.seen)
        reply = Reply(
            text="Dealt.",
            results=known | {"seed": dealing.variant.seed, "new": new},
            files=render(lesson, dealing.start.outcome).files,
        )
        own = references_in(state) - self.tables.keys()
        return JobResult(reply=reply, state=state, blobs={each: blobs[each] for each in own})
