"""Runs part of a lesson from its first settings, apart from anyone's own experiment."""

from collections.abc import Iterable
from contextlib import suppress
from copy import copy

from bot.work.jobs import Job, Report, lesson_from
from bot.work.shareable import is_shareable
from lessons.catalog import built_in
from lessons.kit.cost import Cost
from lessons.kit.explained import Origin
from lessons.kit.lab import Download, Host
from lessons.kit.reply import Message, Refusal, Reply
from lessons.kit.script.finding import finding_of
from lessons.kit.script.format import Step
from lessons.kit.script.lesson import Lesson, ScriptError
from lessons.kit.script.notes import NoteWriter
from lessons.kit.script.perform import cost_of, render
from lessons.kit.script.walk import Budget, Walker
from lessons.kit.text import shorten

SECONDS_A_LINE = 0.1


class DemoJob(Job[Reply]):
    """Runs a lesson's first steps, or some lines. Earlier steps' results are `step-id.name`."""

    script: str
    seed: int
    steps: int = 0  # how many of the lesson's steps to do
    lines: tuple[str, ...] = ()  # or, instead, these commands
    budget: float = 30

    @property
    def downloads(self) -> list[Download]:
        return lesson_from(self.script).downloads_for(self._all_lines)

    @property
    def cost(self) -> Cost:
        return _cost_to_walk(lesson_from(self.script), self._all_lines)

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
        return self._digest() if all(is_shareable(lesson, lesson.fresh, c) for c in calls) else None

    def run(self, host: Host, report: Report) -> Reply:
        lesson = lesson_from(self.script).with_defaults(seed=self.seed)
        walker, finding = Walker(lesson, host, Budget(self.budget)), ""
        for step in lesson.script.steps[: self.steps]:
            try:
                list(walker.do_step(step, step.do))
            except ScriptError as error:
                raise Refusal(f"The lesson didn't run on seed {self.seed}: {error}") from None
            finding = finding_of(lesson, step, walker.known, walker.state).text
        for line in self.lines:
            walker.run(line)
        shown = render(lesson, walker.outcome)
        simply = walker.note.simply if walker.note and not self.lines else ""
        return Reply(
            text=shorten(f"{shown.text}\n\n{finding}".strip(), 3000),
            results=walker.known,
            figures=shown.figures,
            origin=Origin(simply=simply, is_example=True),
            files=tuple(file for file in shown.files if file.is_image),
        )


def _cost_to_walk(lesson: Lesson, lines: Iterable[str]) -> Cost:
    """Estimates each line as if on the first settings. A larger network shows only as it runs."""
    seconds = 0.0
    for line in lines:
        try:
            seconds += cost_of(lesson, lesson.fresh, lesson.read(line)).seconds
        except Refusal:  # it needs the lines before it
            seconds += SECONDS_A_LINE
    return Cost.usual(seconds)


class BlockedSteps(Message):
    ids: list[str]


class BlockedStepsJob(Job[BlockedSteps]):
    """Finds the steps that none of their ways can finish, under the script's locks."""

    script: str

    @property
    def downloads(self) -> list[Download]:
        return lesson_from(self.script).downloads

    @property
    def cost(self) -> Cost:
        lesson = lesson_from(self.script)
        return _cost_to_walk(lesson, (line for step in lesson.script.steps for line in step.do))

    def run(self, host: Host, report: Report) -> BlockedSteps:
        walker, blocked = Walker(lesson_from(self.script), host), []
        for step in walker.lesson.script.steps:
            ways = (_having_done(walker, step, way) for way in (step.do, *step.or_do))
            if onward := next(filter(None, ways), None):
                walker = onward
            else:
                blocked.append(step.id)
        return BlockedSteps(ids=blocked)


def _having_done(walker: Walker, step: Step, way: list[str]) -> Walker | None:
    """A copy of the walker that has finished the step this way, if it can."""
    trial = copy(walker)
    trial.tracker = NoteWriter(walker.lesson, walker.tracker.progress.model_copy(deep=True))
    with suppress(ScriptError):
        list(trial.do_step(step, way))
    return trial if trial.tracker.is_done(step) else None
