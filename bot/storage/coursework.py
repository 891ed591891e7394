"""A class's work as plain records. Workers read these, and so needn't load SQLAlchemy."""

from functools import lru_cache
from typing import Literal, TypeAlias

from lessons.kit.competition import Score
from lessons.kit.reply import Message

Kind: TypeAlias = Literal["lesson", "quiz", "exercises", "code", "challenge", "competition"]


class Result(Message):
    """How some predictions did on a competition's hidden rows."""

    board: float
    final: Score


class Rules(Message):
    """A competition's table, metric and baselines, fixed when it is set."""

    table: int
    label: str
    metric: str
    held: int  # how many rows are hidden
    baselines: tuple[Result, ...] = ()  # the blind guess, and the linear model

    @property
    def board_rows(self) -> int:
        return self.held - len(self.baselines[0].final.influences)


_read_rules = lru_cache(maxsize=32)(Rules.model_validate_json)


class Homework(Message):
    """A homework's row, without its secret, which only scoring reads."""

    server: str
    number: int = 0
    kind: Kind
    title: str
    lesson: str
    channel: str
    items: str
    points: float
    late_credit: float
    attempts: int
    leaderboard: bool
    withdrawn: bool = False
    due: float
    remind_at: float | None
    post: str | None = None
    role: str | None = None
    role_lifted_at: float | None = None
    set_at: float | None = None
    contest: str | None = None

    @property
    def rules(self) -> Rules | None:
        return _read_rules(self.contest) if self.contest else None


class Entry(Message):
    learner: str
    homework: int
    extended_to: float | None = None
    override: float | None = None
    overfit_at: float | None = None
    on_leaderboard: bool | None = None
    explanation_refused: bool | None = None  # in a competition

    @property
    def is_blank(self) -> bool:
        """Whether it has no score, extension or part 1, as after a score is taken back."""
        return self.override is None and not (self.extended_to or self.overfit_at)


class Submission(Message):
    learner: str
    homework: int
    run: str
    at: float
    gain: float  # 0 is no better than guessing, and 1 is as good as the reference
    explanation: str
    # In a competition, `gain` is the share of the points. It and `final` wait for the deadline.
    board: float | None = None
    final: float | None = None


class HandIn(Message):
    """A learner's hand-ins of one notebook that had the same score."""

    learner: str
    notebook: str
    passed: int
    total: int
    first_at: float
    last_at: float
    mistakes: str
    mistakes_ever: str


class Source(Message):
    """The functions of a learner's last hand-in with that score."""

    learner: str
    notebook: str
    passed: int
    source: str


class LmsScore(Message):
    learner: str
    homework: int
    item: str
    score: float | None  # None keeps only the column, for homework with no score there now
    earlier: float | None = None
    student: str = ""  # the id of its row. Release 0.2.0 recorded none
    canvas_id: str | None = None


class Held(Message):
    """From when a member was seen with a role, until they were seen without it."""

    since: float = 0
    until: float | None = None


class Roles(Message):
    """A member's roles, as far as their commands have shown them."""

    held: dict[str, Held] = {}
    known_from: float = 0  # later than 0 for one who was here before roles were recorded


class SavedProgress(Message):
    learner: str
    lesson: str
    progress: str  # JSON, left for whoever needs it to read
    changed_at: float


class Records(Message):
    names: dict[str, str]
    roster: dict[str, str]
    progress: list[SavedProgress]
    homework: list[Homework]
    entries: list[Entry]
    submissions: list[Submission]
    hand_ins: list[HandIn] = []
    live_questions_joined: dict[str, int]
    roles: dict[str, Roles] = {}  # none for teachers, who can work in every channel
    ungraded: set[str] = set()  # teachers, unless they are also being taught
    started_again: dict[str, float] = {}  # when each, who has since come back, deleted their data
