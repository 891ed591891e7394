"""Scores a learner's network on a challenge's hidden points."""

from typing import Annotated

from pydantic import Field

from bot.work.jobs import Job, JobResult, Report
from lessons.catalog import built_in
from lessons.kit.array_store import ArrayStore
from lessons.kit.lab import Host


class ScoringJob(Job):
    kind: str = "scoring"
    lab: str
    trained: str
    blobs: dict[str, bytes]
    variant: int
    secret: Annotated[str, Field(repr=False)]

    def run(self, host: Host, report: Report) -> JobResult:
        challenge = built_in().labs[self.lab].challenge
        assert challenge  # the lab gave this run
        arrays, secret = ArrayStore(self.blobs), int(self.secret, 16)
        return JobResult(reply=challenge(self.variant).score(self.trained, arrays, secret))
