"""The job that matches a question, so that the sentence model stays out of the bot's process."""

from bot.work.jobs import Job, JobResult, Report, lesson_from
from lessons.catalog import built_in
from lessons.kit.lab import Download, Host
from lessons.kit.questions.entries import Course
from lessons.kit.questions.matching import find
from lessons.kit.questions.model import SENTENCE_MODEL
from lessons.kit.reply import Reply, Results


class AskJob(Job):
    """Its reply's results name the entries that were found."""

    kind: str = "ask"
    question: str
    script: str | None  # this channel's
    has_model: bool  # where the bot has it, a worker on another machine fetches it too

    @property
    def downloads(self) -> list[Download]:
        return [SENTENCE_MODEL] if self.has_model else []

    def run(self, host: Host, report: Report) -> JobResult:
        here = lesson_from(self.script) if self.script else None
        found = find(self.question, Course(tuple(built_in().lessons.values()), here), host)
        results: Results = {
            "answered": found.best is not None,
            "entry": found.best.key if found.best else None,
            "related": [each.key for each in found.related],
            "score": found.score,
            "matched_by": "meaning" if found.by_meaning else "words",
        }
        return JobResult(reply=Reply(text="Matched.", results=results))
