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


@dataclass
class Homework:
    items: tuple[str, ...]
    points: float
    late: float
    due: object
    set_at: object
    needs_role: bool
    withdrawn: bool = False
    extensions: dict = field(default_factory=dict)
    set_by_hand: dict = field(default_factory=dict)

    def due_for(self, learner):
        return max(self.due, self.extensions.get(learner) or self.due)


@dataclass
class Model:
    edition: Edition | None = None
    public: set = field(default_factory=set)  # channels
    limited: set = field(default_factory=set)  # channels that ask for the role
    homework: dict = field(default_factory=dict)  # by number
    # For each learner and each step or question: when they first sent it, and whether it was right.
    firsts: dict = field(default_factory=lambda: defaultdict(dict))

    def forget(self, learner):
        self.firsts.pop(learner, None)
        for each in self.homework.values():
            each.extensions.pop(learner, None)
            each.set_by_hand.pop(learner, None)

    def standing(self):
        return {number: each for number, each in self.homework.items() if not each.withdrawn}

    def score(self, learner, homework, now):
        if homework.set_by_hand.get(learner) is not None:
            return homework.set_by_hand[learner]
        due, firsts = homework.due_for(learner), self.firsts[learner]
        work = [firsts[item] for item in homework.items if item in firsts]
        has_been_since = any(at >= homework.set_at for at, _ in work)
        if homework.needs_role and len(work) < len(homework.items) and not has_been_since:
            return None
        if not work:
            return 0 if now > due else None
        earned = sum(1 if at <= due else homework.late for at, right in work if right)
        return homework.points * earned / len(homework.items)
