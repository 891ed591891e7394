"""The work that is done in workers, as plain data. A job reads and writes no database."""

from typing import Annotated, TypeAlias

from pydantic import Field, TypeAdapter

from bot.service.classes.jobs.class_runs import ClassRunsJob
from bot.service.classes.jobs.demonstration import DemoJob
from bot.service.classes.jobs.gradebook import GradebookJob
from bot.service.classes.jobs.lms import LmsJob
from bot.service.classes.jobs.progress import ProgressJob
from bot.service.classes.jobs.review import ReviewJob
from bot.service.classes.jobs.roster import RosterFormJob, RosterJob
from bot.service.classes.jobs.scoring import ScoringJob
from bot.service.classes.jobs.vetting import BlockedStepsJob, ReadLessonJob, WalkJob
from bot.service.work.lab_job import LabJob
from bot.service.work.memory import giving_memory_back
from bot.service.work.result import JobResult, Report
from lessons.kit.lab import Host
from lessons.kit.reply import Refusal

__all__ = ["JOB", "Job", "JobResult", "LabJob", "Report", "run_job"]

Job: TypeAlias = (
    LabJob
    | DemoJob
    | ClassRunsJob
    | ScoringJob
    | ReviewJob
    | ProgressJob
    | GradebookJob
    | RosterFormJob
    | RosterJob
    | LmsJob
    | ReadLessonJob
    | WalkJob
    | BlockedStepsJob
)
# Reads any kind of job back from its JSON.
JOB: TypeAdapter[Job] = TypeAdapter(Annotated[Job, Field(discriminator="kind")])


def run_job(job: Job, host: Host, report: Report) -> JobResult:
    try:
        with giving_memory_back():
            return job.run(host, report)
    except Refusal as refusal:
        return JobResult(reply=refusal.reply())
