"""Scores a learner's network on a challenge's hidden points."""

from typing import Annotated

from pydantic import Field

from bot.work.jobs import Job, JobResult, Report
from lessons.kit.array_store import ArrayStore
from lessons.kit.lab import Host
from lessons.kit.reply import Reply
from lessons.kit.text import number, percent
from lessons.mlp_lab.challenge import GUESSING_LOSS, HIDDEN_POINTS, judge, variant
from lessons.mlp_lab.state import Run

OFTEN_RIGHT = 0.65


class ScoringJob(Job):
    kind: str = "scoring"
    trained: Run
    blobs: dict[str, bytes]
    variant: int
    secret: Annotated[str, Field(repr=False)]

    def run(self, host: Host, report: Report) -> JobResult:
        start, secret = variant(self.variant), int(self.secret, 16)
        verdict = judge(self.trained, ArrayStore(self.blobs), start, secret)
        text = (
            f"On {HIDDEN_POINTS:,} hidden points your loss is **{number(verdict.loss)}**, with "
            f"{percent(verdict.accuracy)} right. Tossing a coin gives {number(GUESSING_LOSS)}, and "
            f"a good standard fix gives {number(verdict.reference_loss)} on your points. You got "
            f"**{percent(verdict.gain)}** of the way there."
        )
        if not verdict.gain and verdict.accuracy > OFTEN_RIGHT:
            text += " It is often right, but the loss punishes it for being so sure when wrong."
        results = {f"hidden_{name}": value for name, value in verdict._asdict().items()}
        return JobResult(reply=Reply(text=text, results=results | {"gain": verdict.gain}))
