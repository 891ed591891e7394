"""Reads a teacher's lesson.toml, and walks a lesson: on some seeds, or under locks."""

import logging
import time
from typing import ClassVar

from bot.work.jobs import Job, Report, lesson_from
from lessons.catalog import built_in
from lessons.kit.commands.values import Upload
from lessons.kit.cost import Cost
from lessons.kit.lab import Download, Host
from lessons.kit.reply import Message, Refusal
from lessons.kit.script.lesson import Lesson, ScriptError
from lessons.kit.script.perform import render
from lessons.kit.script.practice import check_exercises
from lessons.kit.script.walk import Budget, Statement, Walker, check_question_charts, walk
from lessons.kit.text import one_line, shorten

log = logging.getLogger(__name__)

WALK_SECONDS = 12  # of computing, for all of a lesson's routes on one seed
SLICE_SECONDS = 5  # after which a job starts no further seed, and lets learners' commands by
ERRORS_SHOWN, ERROR_CHARACTERS = 10, 3300


def refusal_for(errors: str) -> Refusal:
    """Refuses a lesson. Its errors quote the teacher, so they go in a block of code."""
    room = ERROR_CHARACTERS // min(errors.count("\n") + 1, ERRORS_SHOWN)
    lines = [shorten(one_line(each).replace("`", "'"), room) for each in errors.split("\n")]
    more = [f"and {len(lines) - ERRORS_SHOWN} more"] if len(lines) > ERRORS_SHOWN else []
    block = "\n".join([*lines[:ERRORS_SHOWN], *more])
    return Refusal(f"**I can't use that lesson yet, so nothing changed.**\n```\n{block}\n```")


class ReadLesson(Message):
    source: str
    script: str  # as JSON


class ReadLessonJob(Job[ReadLesson]):
    file: Upload
    cost: ClassVar[Cost] = Cost.usual(0.2)

    def run(self, host: Host, report: Report) -> ReadLesson:
        try:
            source = self.file.data.decode("utf-8-sig")
            script = built_in().load(source).script_json
        except UnicodeDecodeError:
            raise refusal_for(
                "It isn't UTF-8 text. Save it again with the encoding UTF-8."
            ) from None
        except ScriptError as error:
            raise refusal_for(str(error)) from None
        return ReadLesson(source=source, script=script)


class Walked(Message):
    walks: list[list[tuple[Statement, bool]]]  # for the first few of the seeds
    seconds: float


class WalkJob(Job[Walked]):
    script: str
    seeds: list[int]
    share_done: float = 0  # of the whole check, of which this job is a slice
    cost: ClassVar[Cost] = Cost.usual(SLICE_SECONDS)

    @property
    def downloads(self) -> list[Download]:
        return lesson_from(self.script).downloads

    def run(self, host: Host, report: Report) -> Walked:
        lesson, began, clock = lesson_from(self.script), time.monotonic(), Budget()
        report(self.share_done)
        walks = []
        for seed in self.seeds:
            walks.append(list(_walk(lesson, host, seed).items()))
            if time.monotonic() - began > SLICE_SECONDS:
                break
        return Walked(walks=walks, seconds=clock.used)


def _walk(lesson: Lesson, host: Host, seed: int) -> dict[Statement, bool]:
    try:
        if seed == lesson.fresh.seed:
            for line in ("/opening", "/show"):
                render(lesson, Walker(lesson, host).run(line))
            check_question_charts(lesson, host, Budget(WALK_SECONDS))
            check_exercises(lesson, host, variants=1, seconds=WALK_SECONDS / 3)
        return walk(lesson, host, seed, Budget(WALK_SECONDS))
    except ScriptError as error:
        where = "" if seed == lesson.fresh.seed else f"on seed {seed}, "
        raise refusal_for(f"{where}{error}") from None
    except Refusal as refusal:
        raise refusal_for(f"defaults: {refusal.text}") from None
    except Exception as error:  # defaults can put a lab in a state that no command leads to
        log.warning("An uploaded lesson broke its lab.", exc_info=error)
        cause = f"defaults: the lab can't run with these settings ({type(error).__name__})"
        raise refusal_for(cause) from None
