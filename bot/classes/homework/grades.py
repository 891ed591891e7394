"""Scores, worked out from what each learner did and when. Nothing here reads a lesson's script."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cached_property
from itertools import combinations, starmap
from typing import NamedTuple

from bot.classes.homework.sections import Claim, are_rivals, claim_to, keeper_of, shows_access
from bot.service.guild import mention
from bot.storage.coursework import Entry, HandIn, Homework, Records, Roles, Submission
from lessons.kit.competition import METRICS
from lessons.kit.cost import Cost
from lessons.kit.script.progress import Progress
from lessons.kit.text import plain

OVERFIT_SHARE = 0.3  # of a challenge's points
# Of a competition's: for the explanation, and for each of the two baselines.
EXPLANATION_SHARE, BASELINE_SHARE = 0.3, 0.35
NEEDS_ROLE = "no score, needs a role"


def grading_cost(records: Records) -> Cost:
    return Cost.usual(0.1 + 0.0003 * len(records.progress))


class Grade(NamedTuple):
    exact: float | None  # None while nothing is done and there is still time
    status: str
    due: float

    @property
    def points(self) -> float | None:
        return None if self.exact is None else round(self.exact, 2)


class Work(NamedTuple):
    """One learner's part in one homework. `homework` has only the items that count for them."""

    homework: Homework
    progress: Progress
    entry: Entry
    submissions: Sequence[Submission]
    hand_ins: Sequence[HandIn] = ()  # of any notebook
    not_theirs: str | None = None  # why it isn't, as a status
    roles_are_known: bool = False
    parts_elsewhere: int = 0  # how many of its items count in another section's homework

    @property
    def due(self) -> float:
        return max(self.homework.due, self.entry.extended_to or 0)

    @property
    def tried_at(self) -> dict[str, float]:
        """When each of its exercises was first tried or given up for it, solved or not."""
        number, records = self.homework.number, self.progress.exercises
        begun = {
            item: records[item].begun for item in self.homework.items.split() if item in records
        }
        return {item: times[number] for item, times in begun.items() if number in times}

    def claim(self, roles: Roles) -> Claim | None:
        return claim_to(self.homework, roles, [*self.worked_at, *self.tried_at.values()])

    @property
    def done_at(self) -> dict[str, float]:
        """When each step was done, exercise solved, graded try made or notebook first sent."""
        progress, times = self.progress, {}
        if self.homework.kind == "code":
            latest_first = sorted(self.hand_ins, key=lambda each: -each.first_at)
            items = self.homework.items.split()
            return {each.notebook: each.first_at for each in latest_first if each.notebook in items}
        for item in self.homework.items.split():
            if self.homework.kind == "lesson":
                at = step.at if (step := progress.done.get(item)) else None
            elif self.homework.kind == "exercises":
                at = record.solved_at if (record := progress.exercises.get(item)) else None
            else:
                at = attempt.at if (attempt := progress.graded_try(item, self.homework)) else None
            if at:
                times[item] = at.timestamp()
        return times

    @property
    def worked_at(self) -> list[float]:
        overfitted = [self.entry.overfit_at] if self.entry.overfit_at else []
        return [*self.done_at.values(), *overfitted, *(each.at for each in self.submissions)]

    @property
    def is_touched(self) -> bool:
        """Whether they have tried any of it, even if only in practice."""
        items = self.homework.items.split() if self.homework.kind == "quiz" else []
        return bool(self.worked_at or self.tried_at or self.progress.attempts.keys() & items)

    @property
    def is_complete(self) -> bool:
        if self.homework.kind in ("challenge", "competition"):
            return bool(self.submissions)
        if self.homework.kind == "code":
            return self.share_by(math.inf) == 1
        return len(self.done_at) == len(self.homework.items.split())

    def best_hand_in(self, notebook: str, moment: float = math.inf) -> HandIn | None:
        made = (e for e in self.hand_ins if e.notebook == notebook and e.first_at <= moment)
        return max(made, key=lambda each: each.passed / each.total, default=None)

    def best_entry(self, moment: float = math.inf) -> Submission | None:
        """Returns the first entry with the best gain or board score, of those made by then."""
        entries = [each for each in self.submissions if each.at <= moment]
        if (rules := self.homework.rules) is None:
            return max(entries, key=lambda each: each.gain, default=None)
        sign = METRICS[rules.metric].sign
        return max(entries, key=lambda each: sign * (each.board or 0), default=None)

    @property
    def scoring_entry(self) -> Submission | None:
        """The best entry that came in time, unless a late one raised the score."""
        on_time = self.best_entry(self.due)
        late_helps = self.homework.late_credit and self.share_by(math.inf) > self.share_by(self.due)
        return self.best_entry() if late_helps or on_time is None else on_time

    def gain_of(self, entry: Submission) -> float:
        return entry.gain - EXPLANATION_SHARE if self.entry.explanation_refused else entry.gain

    def share_by(self, moment: float) -> float:
        if self.homework.kind == "competition":
            counted = (self.best_entry(min(moment, self.due)), self.best_entry(moment))
            return max(self.gain_of(each) if each else 0 for each in counted)
        if self.homework.kind == "challenge":
            overfitted = self.entry.overfit_at is not None and self.entry.overfit_at <= moment
            fixed = min(best.gain, 1) if (best := self.best_entry(moment)) else 0
            return (OVERFIT_SHARE if overfitted else 0) + (1 - OVERFIT_SHARE) * fixed
        done = (item for item, at in self.done_at.items() if at <= moment)
        return sum(self._credit(item, moment) for item in done) / len(self.homework.items.split())

    def _credit(self, item: str, moment: float) -> float:
        if self.homework.kind == "exercises":
            return self.progress.exercises[item].credit(self.homework.number, moment)
        if self.homework.kind == "code":
            return best.passed / best.total if (best := self.best_hand_in(item, moment)) else 0
        if self.homework.kind == "quiz":
            graded = self.progress.graded_try(item, self.homework)
            return 1 if graded and graded.right else 0
        return 1

    def grade(self, now: float, *, as_it_stands: bool = False) -> Grade:
        """Works out the grade. A competition's waits for the deadline, unless `as_it_stands`."""
        if self.entry.override is not None:
            return Grade(self.entry.override, "set by a teacher", self.due)
        points, status = self._worked_out(now, as_it_stands)
        notes = [status]
        if self.parts_elsewhere:
            notes.append(f"without the {self.parts_elsewhere} that other homework counts")
        if self.entry.explanation_refused:
            notes.append("explanation refused")
        if self.due > self.homework.due:
            notes.append("extended")
        return Grade(points, ", ".join(notes), self.due)

    def _worked_out(self, now: float, as_it_stands: bool) -> tuple[float | None, str]:
        homework = self.homework
        if self.not_theirs:
            return None, self.not_theirs
        if not self.worked_at:
            points, status = (0.0, "missing") if now > self.due else (None, "not started")
            return points, "begun" if self.tried_at else status
        if homework.kind == "competition" and now <= self.due and not as_it_stands:
            return None, "entered, scored after the deadline"
        on_time, in_all = self.share_by(self.due), self.share_by(math.inf)
        status = "done" if self.is_complete else "begun"
        if in_all > on_time:
            status = "late"
        share = on_time + homework.late_credit * (in_all - on_time)
        return homework.points * share, status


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
        self._hand_ins: dict[str, list[HandIn]] = defaultdict(list)
        for handed_in in records.hand_ins:
            self._hand_ins[handed_in.learner].append(handed_in)

    def work(self, learner: str, homework: Homework) -> Work:
        work = self._all_work(learner, homework)
        if (roles := self.records.roles.get(learner)) is None:
            is_open = homework.role is None or homework.role_lifted_at
            has_access = is_open or shows_access(homework, work.worked_at)
            return work._replace(not_theirs=None if has_access else NEEDS_ROLE)
        work = work._replace(roles_are_known=True)
        if not work.claim(roles):
            return work._replace(not_theirs=NEEDS_ROLE)
        if not (alike := self._overlapping.get((homework.lesson, homework.kind))):
            return work
        found = (self._all_work(learner, each).claim(roles) for each in alike)
        claims = [each for each in found if each]
        keepers = {item: keeper_of(item, claims) for item in homework.items.split()}
        items = [item for item, keeper in keepers.items() if not are_rivals(keeper, homework)]
        if not items:
            number = min(each.number for each in keepers.values())
            return work._replace(not_theirs=f"no score, counts in homework {number}")
        if len(items) == len(keepers):
            return work
        theirs = homework.model_copy(update={"items": " ".join(items)})
        return work._replace(homework=theirs, parts_elsewhere=len(keepers) - len(items))

    def _all_work(self, learner: str, homework: Homework) -> Work:
        key = (learner, homework.number)
        return Work(
            homework,
            self.progress.get((learner, homework.lesson)) or Progress(),
            self._entries.get(key) or Entry(learner=learner, homework=homework.number),
            self._submissions.get(key, ()),
            self._hand_ins.get(learner, ()),
        )

    @cached_property
    def _overlapping(self) -> dict[tuple[str, str], list[Homework]]:
        """The homework of each lesson and kind, where sections have some of it in common."""
        alike = defaultdict(list)
        for each in self.records.homework:
            alike[each.lesson, str(each.kind)].append(each)
        return {
            key: group
            for key, group in alike.items()
            if any(starmap(are_rivals, combinations(group, 2)))
        }

    def of(self, learner: str, homework: Homework) -> Grade:
        return self.work(learner, homework).grade(self.now)

    def name_of(self, learner: str) -> str:
        return self.records.names.get(learner, "(not seen yet)")

    def label_of(self, learner: str, limit: int) -> str:
        """Writes a learner's name for a reply, with a link to them if others share the name."""
        name = self.name_of(learner)
        link = f" {mention('member', learner)}" if self._name_counts[name] != 1 else ""
        return plain(name, limit) + link

    @cached_property
    def _name_counts(self) -> Counter[str]:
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
            if any(self._all_work(learner, each).is_touched for each in records.homework)
        }
        return sorted(known, key=lambda learner: (self.name_of(learner).casefold(), learner))
