"""Scores a learner's network on a challenge's hidden points, or a competition's hidden rows."""

import math
from typing import Annotated, Any, ClassVar, Generic

from pydantic import Field

from bot.classes.homework.grades import BASELINE_SHARE, EXPLANATION_SHARE
from bot.storage.coursework import Result, Rules
from bot.work.jobs import Job, Report
from bot.work.jobs import Result as Scores
from lessons.catalog import built_in
from lessons.kit.array_store import ArrayStore
from lessons.kit.class_table import ClassTables, Predicted
from lessons.kit.competition import METRICS, Score, within_luck
from lessons.kit.cost import Cost
from lessons.kit.lab import Host
from lessons.kit.reply import Refusal, Reply


class ScoringJob(Job[Reply]):
    lab: str
    trained: str
    blobs: dict[str, bytes] = {}
    variant: int
    secret: Annotated[str, Field(repr=False)]
    cost: ClassVar[Cost] = Cost.usual(0.3)

    def run(self, host: Host, report: Report) -> Reply:
        challenge = built_in().labs[self.lab].challenge
        assert challenge  # the lab gave this run
        arrays, secret = ArrayStore(self.blobs), int(self.secret, 16)
        return challenge(self.variant).score(self.trained, arrays, secret)


class Scored(Result):
    gain: float  # the share of the points that it earns


class CompetitionJob(Job[Scores], Generic[Scores]):
    lab: str
    rules: Rules
    blobs: dict[str, bytes] = {}
    held: Annotated[bytes, Field(repr=False)] = b""


class BaselinesJob(CompetitionJob[Rules]):
    """Gives the rules with the baselines' scores filled in."""

    cost: ClassVar[Cost] = Cost.usual(2)

    def run(self, host: Host, report: Report) -> Rules:
        both = _tables(self.lab).baselines(self.rules.label, ArrayStore(self.blobs), self.held)
        baselines = tuple(_result(self.rules, each) for each in both)
        return self.rules.model_copy(update={"baselines": baselines})


class EntryJob(CompetitionJob[Scored]):
    """Scores an entry. Only the board's score may be shown at once."""

    trained: str
    cost: ClassVar[Cost] = Cost.usual(0.3)

    def run(self, host: Host, report: Report) -> Scored:
        predicted = _tables(self.lab).predict(self.trained, ArrayStore(self.blobs), self.held)
        result, sign = _result(self.rules, predicted), METRICS[self.rules.metric].sign
        own, (blind, linear) = result.final, (each.final for each in self.rules.baselines)
        gain = EXPLANATION_SHARE
        if sign * own.value > sign * blind.value:
            matches = sign * own.value > sign * linear.value or within_luck(own, linear)
            gain = 1 if matches else gain + BASELINE_SHARE
        return Scored(**dict(result), gain=gain)


def _tables(lab: str) -> ClassTables[Any]:
    tables = built_in().labs[lab].tables
    assert tables  # the lab read this table
    return tables


def _result(rules: Rules, predicted: Predicted) -> Result:
    board, final = METRICS[rules.metric].scores(predicted)
    if not all(math.isfinite(each) for each in (board.value, final.value, *final.influences)):
        raise Refusal("Those predictions are too large to score. No entry was used.")
    influences = [float(f"{each:.4g}") for each in final.influences]  # they are stored as text
    return Result(board=board.value, final=Score(final.value, influences))
