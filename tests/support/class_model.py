"""What a class's scores should be, by the manual's rules. It imports nothing of the product."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

STEPS = {"drop": "/dropout 0.35", "pace": "/lr 0.013", "luck": "/seed 77"}


class Question(NamedTuple):
    answers: tuple[str, ...]
    right: str


class Edition(NamedTuple):
    """One version of the teacher's lesson. Each question's text is its id."""

    steps: tuple[str, ...]
    questions: dict[str, Question]

    def as_toml(self):
        lines = ['name = "tiny"', 'lab = "dropout"']
        lines += [f'{key} = "Tiny"' for key in ("title", "summary", "intro", "outro")]
        for step in self.steps:
            lines += ["[[steps]]", f'id = "{step}"', f'do = ["{STEPS[step]}"]']
            lines += [f'{key} = "Try it."' for key in ("title", "text", "hint", "explain")]
        for name, question in self.questions.items():
            lines += ["[[questions]]", f'id = "{name}"', f'text = "{name}"']
            for answer in question.answers:
                right = str(answer == question.right).lower()
                lines += ["[[questions.answers]]", f'text = "{answer}"', f"right = {right}"]
                lines.append('why = "So it is."')
        return "\n".join(lines)


class Try(NamedTuple):
    at: object
    right: bool
    graded_for: int  # the newest homework that was waiting for it, or 0


class Entry(NamedTuple):
    at: object
    share: float
    rank: float  # the best-ranked one counts


@dataclass
class Homework:
    number: int
    kind: str
    channel: str
    role: str | None
    items: tuple[str, ...]
    points: float
    late: float
    due: object
    set_at: object
    title: str
    withdrawn: bool = False
    opened_to_all: object = None
    was_closed: bool = False  # a clock that goes back opens it again, with nothing checked
    extensions: dict = field(default_factory=dict)
    set_by_hand: dict = field(default_factory=dict)
    overfitted: dict = field(default_factory=dict)
    entries: dict = field(default_factory=lambda: defaultdict(list))
    refused: dict = field(default_factory=dict)  # whether a learner's explanation is

    def due_for(self, learner):
        return max(self.due, self.extensions.get(learner) or self.due)

    def is_open(self, now):
        return any(now < due for due in (self.due, *filter(None, self.extensions.values())))


@dataclass
class Model:
    roles: dict  # each member's, at present
    edition: Edition | None = None
    has_table: bool = False
    public: set = field(default_factory=set)  # channels
    limited: dict = field(default_factory=dict)  # the role that a channel asks for
    homework: dict = field(default_factory=dict)  # by number
    steps: dict = field(default_factory=lambda: defaultdict(dict))  # when each was first done
    tries: dict = field(default_factory=lambda: defaultdict(lambda: defaultdict(list)))
    # When a learner first got each role, or None if they always had it, and when they lost it.
    got: dict = field(default_factory=lambda: defaultdict(dict))
    lost: dict = field(default_factory=lambda: defaultdict(dict))
    lms: dict = field(default_factory=lambda: defaultdict(dict))  # each one's cells, by title
    lms_maxima: dict = field(default_factory=dict)

    def forget(self, learner):
        records = [self.steps, self.tries, self.got, self.lost, self.lms]
        for each in self.homework.values():
            records += [each.extensions, each.set_by_hand, each.overfitted, each.entries]
            records.append(each.refused)
        for record in records:
            record.pop(learner, None)

    def standing(self):
        return {number: each for number, each in self.homework.items() if not each.withdrawn}

    def graded_try(self, learner, question, number):
        for place, each in enumerate(self.tries[learner][question]):
            if each.graded_for >= number or (each.right and (each.graded_for or not place)):
                return each
        return None

    def waiting_for(self, learner, question):
        """Gives the newest of their homework with that question, if it lacks its try, or 0."""
        theirs = (n for n, each in self.standing().items() if question in self.items(learner, each))
        newest = max(theirs, default=0)
        return newest if newest and not self.graded_try(learner, question, newest) else 0

    def work(self, learner, homework, items):
        """Lists when each item was done, and whether rightly."""
        if homework.kind == "lesson":
            return [(self.steps[learner][i], True) for i in items if i in self.steps[learner]]
        tries = (self.graded_try(learner, each, homework.number) for each in items)
        return [each[:2] for each in tries if each]

    def claim(self, learner, homework):
        """Gives how strongly it is theirs and since when, or None."""
        role, lost = homework.role, self.lost[learner].get(homework.role)
        work = self.work(learner, homework, homework.items)
        has_worked = lost and work and max(homework.set_at, min(work)[0]) <= lost
        if role in self.roles[learner] or has_worked:
            return 2, max(homework.set_at, self.got[learner].get(role) or homework.set_at)
        if role is None or homework.opened_to_all:
            return 1, homework.opened_to_all or homework.set_at
        return None

    def keeper(self, learner, item):
        """Of their homework when they began: that of a role, and then the oldest."""
        claims = {n: self.claim(learner, e) for n, e in self.standing().items() if item in e.items}
        claims = {number: claim for number, claim in claims.items() if claim}
        begun = [
            at
            for number, (_, since) in claims.items()
            for at, _ in self.work(learner, self.homework[number], self.homework[number].items)
            if at >= since
        ]
        theirs = [n for n, (_, since) in claims.items() if since <= min(begun, default=since)]
        return self.homework[min(theirs, key=lambda number: (-claims[number][0], number))]

    def items(self, learner, homework):
        """Lists what counts for them: nothing that another section's homework counts instead."""
        items = homework.items if self.claim(learner, homework) else ()
        keepers = {item: self.keeper(learner, item) for item in items}
        return [
            i
            for i, e in keepers.items()
            if e.channel == homework.channel or e.role == homework.role
        ]

    def score(self, learner, homework, now, final=False):
        if homework.set_by_hand.get(learner) is not None:
            return homework.set_by_hand[learner]
        due, items = homework.due_for(learner), self.items(learner, homework)
        if homework.items and not items:
            return None
        work, entries = self.work(learner, homework, items), homework.entries[learner]
        overfitted = homework.overfitted.get(learner)
        if not (work or entries or overfitted):
            return 0 if now > due else None
        if items:
            earned = sum(1 if at <= due else homework.late for at, right in work if right)
            return homework.points * earned / len(items)
        if homework.kind == "competition" and now <= due and not final:
            return None

        def share(entries, is_overfitted):
            best = max(entries, key=lambda each: each.rank).share if entries else 0
            if homework.kind == "challenge":
                return 0.3 * is_overfitted + 0.7 * min(best, 1)
            return best - 0.3 if entries and homework.refused.get(learner) else best

        on_time = share([e for e in entries if e.at <= due], bool(overfitted) and overfitted <= due)
        in_all = max(on_time, share(entries, bool(overfitted)))
        return homework.points * (on_time + homework.late * (in_all - on_time))
