"""The job that matches a question, so that the sentence model stays out of the bot's process."""

from bot.work.jobs import Job, Report, lesson_from
from lessons.catalog import built_in
from lessons.kit.ask.entries import Course
from lessons.kit.ask.matching import find
from lessons.kit.ask.model import SENTENCE_MODEL
from lessons.kit.lab import Download, Host
from lessons.kit.reply import Message


class Matched(Message):
    """The keys of the entries that were found. These are the `results` of /ask."""

    answered: bool
    entry: str | None
    related: list[str]
    score: float
    matched_by: str


class AskJob(Job[Matched]):
    question: str
    script: str | None  # this channel's
    has_model: bool  # where the bot has it, a worker on another machine fetches it too

    @property
    def downloads(self) -> list[Download]:
        return [SENTENCE_MODEL] if self.has_model else []

    def run(self, host: Host, report: Report) -> Matched:
        here = lesson_from(self.script) if self.script else None
        found = find(self.question, Course(tuple(built_in().lessons.values()), here), host)
        return Matched(
            answered=found.best is not None,
            entry=found.best.key if found.best else None,
            related=[each.key for each in found.related],
            score=found.score,
            matched_by="meaning" if found.by_meaning else "words",
        )
