"""Scores, worked out from what each learner did and when. Nothing here reads a lesson's script."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from bot.service.guild import mention
from bot.storage.coursework import Entry, Homework, Records, Submission
from lessons.kit.competition import METRICS
from lessons.kit.script.progress import Progress
from lessons.kit.text import plain

OVERFIT_SHARE = 0.3  # of a challenge's points
# Of a competition's: for the explanation, and for each of the two baselines.
EXPLANATION_SHARE, BASELINE_SHARE = 0.3, 0.35


class Grade(NamedTuple):
    points: float | None  # None while nothing is done and there is still time
    status: str
    due: float


class Work(NamedTuple):
    """One learner's part in one homework."""

    homework: Homework
    progress: Progress
    entry: Entry
    submissions: Sequence[Submission]

    @property
    def due(self) -> float:
        return max(self.homework.due, self.entry.extended_to or 0)

    @property
    def earned(self) -> list[tuple[float, bool]]:
        """When each part was done, or each question first answered, and whether it counts."""
        ids, progress = self.homework.items.split(), self.progress
        if self.homework.kind == "lesson":
            return [(progress.done[i].at.timestamp(), True) for i in ids if i in progress.done]
        if self.homework.kind == "competition":
            return [(each.at, True) for each in self.submissions]
        if self.homework.kind == "exercises":
            solved = (progress.exercises[i].solved_at for i in ids if i in progress.exercises)
            return [(at.timestamp(), True) for at in solved if at]
        firsts = (progress.attempts[each][0] for each in ids if progress.attempts.get(each))
        return [(first.at.timestamp(), first.right) for first in firsts]

    @property
    def is_complete(self) -> bool:
        if self.homework.kind in ("challenge", "competition"):
            return bool(self.submissions)
        return len(self.earned) == len(self.homework.items.split())

    def best_entry(self, moment: float = float("inf")) -> Submission | None:
        """Of a competition's entries until then, the first with the best score on the board."""
        sign = METRICS[rules.metric].sign if (rules := self.homework.rules) else 0
        entries = (each for each in self.submissions if each.at <= moment)
        return max(entries, key=lambda each: sign * (each.board or 0), default=None)

    def share_by(self, moment: float) -> float:
        if self.homework.kind == "competition":
            counted = (self.best_entry(min(moment, self.due)), self.best_entry(moment))
            return max(each.gain if each else 0 for each in counted)
        if self.homework.kind != "challenge":
            count = sum(counts for at, counts in self.earned if at <= moment)
            return count / len(self.homework.items.split())
        overfitted = self.entry.overfit_at is not None and self.entry.overfit_at <= moment
        gain = max((each.gain for each in self.submissions if each.at <= moment), default=0)
        return OVERFIT_SHARE * overfitted + (1 - OVERFIT_SHARE) * min(gain, 1)

    @property
    def may_be_shut_out(self) -> bool:
        """Whether it needs a role that they have shown no sign of. Members' roles aren't known."""
        homework, earned = self.homework, self.earned
        if homework.role is None or self.entry.overfit_at:
            return False
        finished = bool(earned) and len(earned) == len(homework.items.split())
        return not finished and all(at < (homework.set_at or 0) for at, _ in earned)

    def grade(self, now: float) -> Grade:
        homework, earned = self.homework, self.earned
        if self.entry.override is not None:
            return Grade(self.entry.override, "set by a teacher", self.due)
        extended = ", extended" if self.due > homework.due else ""
        if self.may_be_shut_out:
            return Grade(None, "no score, needs a role" + extended, self.due)
        if not (earned or self.entry.overfit_at):
            missed = now > self.due
            status = "missing" if missed else "not started"
            return Grade(0.0 if missed else None, status + extended, self.due)
        if homework.kind == "competition" and now <= self.due:
            return Grade(None, "entered, scored after the deadline" + extended, self.due)
        on_time, in_all = self.share_by(self.due), self.share_by(float("inf"))
        status = "done" if self.is_complete else "begun"
        if in_all > on_time:
            status = "late"
        share = on_time + homework.late_credit * (in_all - on_time)
        return Grade(round(homework.points * share, 2), status + extended, self.due)


class Grades:
    """A class's records, indexed so that each learner's grade takes constant time."""

    def __init__(self, records: Records, now: float) -> None:
        self.records, self.now = records, now
        self.progress = {
            (each.learner, each.lesson): Progress.model_validate_json(each.progress)
            for each in records.progress
        }
        self._entries = {(each.learner, each.homework): each for each in records.entries}
        self._submissions: dict[tuple[str, int], list[Submission]] = defaultdict(list)
        for each in sorted(records.submissions, key=lambda each: each.at):
            self._submissions[each.learner, each.homework].append(each)

    def work(self, learner: str, homework: Homework) -> Work:
        key = (learner, homework.number)
        return Work(
            homework,
            self.progress.get((learner, homework.lesson)) or Progress(),
            self._entries.get(key) or Entry(learner=learner, homework=homework.number),
            self._submissions.get(key, ()),
        )

    def of(self, learner: str, homework: Homework) -> Grade:
        return self.work(learner, homework).grade(self.now)

    def name_of(self, learner: str) -> str:
        return self.records.names.get(learner, "(not seen yet)")

    def label_of(self, learner: str, limit: int) -> str:
        """For a reply. A name that isn't only theirs is followed by a link to the member."""
        name = self.name_of(learner)
        link = f" {mention('member', learner)}" if self._bearers[name] != 1 else ""
        return plain(name, limit) + link

    @cached_property
    def _bearers(self) -> Counter[str]:
        return Counter(self.records.names.values())

    @cached_property
    def started(self) -> set[str]:
        """The learners who have used /start."""
        return self._started - self.records.ungraded

    @cached_property
    def learners(self) -> list[str]:
        return [each for each in self._members if each not in self.records.ungraded]

    @cached_property
    def teachers(self) -> list[str]:
        """Those who have work of their own here, which isn't graded."""
        return [each for each in self._members if each in self.records.ungraded]

    @cached_property
    def _started(self) -> set[str]:
        return {learner for (learner, _), progress in self.progress.items() if progress.started}

    @cached_property
    def _members(self) -> list[str]:
        """By name: all who have used /start, are on the roster, or have taken part in the class."""
        records = self.records
        known = {*self._started, *records.roster, *records.live_questions_joined}
        known |= records.started_again.keys()
        known |= {each.learner for each in records.entries if not each.is_blank}
        known |= {
            learner
            for learner in records.names.keys() - known
            if any(self.work(learner, each).earned for each in records.homework)
        }
        return sorted(known, key=lambda learner: (self.name_of(learner).casefold(), learner))
