"""The schema. A change here needs a migration in migrations/versions.

Every table that holds anything about a person has `server` and `learner` columns, and every table
that holds anything about a server has `server`. Exporting and erasing find their rows that way.
Times are seconds since 1970, in UTC.
"""

from typing import Any, NamedTuple

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    ColumnElement,
    Double,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    and_,
    false,
)

metadata = MetaData()


class Learner(NamedTuple):
    server: str
    learner: str


class LessonKey(NamedTuple):
    server: str
    learner: str
    lesson: str

    @property
    def owner(self) -> Learner:
        return Learner(self.server, self.learner)


def rows_of(table: Table, key: Learner | LessonKey) -> ColumnElement[bool]:
    return and_(*(table.c[name] == value for name, value in key._asdict().items()))


def keys(*names: str) -> list[Column[Any]]:
    return [Column(name, Text, primary_key=True) for name in names]


learners = Table(
    "learners",
    metadata,
    *keys("server", "learner"),
    Column("name", Text, nullable=False),
    Column("chosen_lesson", Text),  # in direct messages, where no channel names one
    Column("seen_at", Double, nullable=False),
    Column("is_teacher", Boolean, nullable=False, server_default=false()),  # at their last command
    Column("roles_known_from", Double),  # 0 if always. Null if their roles were never recorded
    Column("code_page", Text),  # the last that they chose for a file
)

member_roles = Table(
    "member_roles",
    metadata,
    *keys("server", "learner", "role"),
    Column("since", Double, nullable=False),  # 0 if they were never seen without it before
    Column("until", Double),  # when they were seen to have lost it
)

experiments = Table(
    "experiments",
    metadata,
    *keys("server", "learner", "lesson"),
    Column("revision", Integer, nullable=False),
    Column("format", Integer, nullable=False),
    Column("states", Text, nullable=False),  # one JSON state a line, the current one last
)

arrays = Table(
    "arrays",
    metadata,
    *keys("server", "learner", "lesson", "reference"),
    Column("size", Integer, nullable=False),
    Column("data", LargeBinary, nullable=False),
)

progress = Table(
    "progress",
    metadata,
    *keys("server", "learner", "lesson"),
    Column("progress", Text, nullable=False),
    Column("changed_at", Double, nullable=False),
)

# What is kept for a later tap: see cache.py. The stored name is older, and stays.
cache = Table(
    "keepsakes",
    metadata,
    *keys("server", "learner", "kind", "key"),
    Column("at", Double, nullable=False),
    Column("data", LargeBinary, nullable=False),
    Index("keepsakes_by_key", "key"),
)

# Interactions already applied, so that one that Discord sends twice counts once.
interactions = Table("interactions", metadata, *keys("id"), Column("at", Double, nullable=False))

# The bot's own notes, such as which commands Discord was last sent.
memos = Table("memos", metadata, *keys("name"), Column("value", Text, nullable=False))

# A server has a row here as soon as it has one in any of the tables below.
classes = Table(
    "classes",
    metadata,
    *keys("server"),
    Column("teacher_role", Text),
    Column("category", Text),
    Column("zone", Text),
    Column("assigned", Integer, nullable=False),  # the number of the last homework
)

channels = Table(
    "channels",
    metadata,
    *keys("server", "channel"),
    Column("lesson", Text, nullable=False),  # empty where it teaches none, whatever its name
    Column("public", Boolean, nullable=False),
    Column("locked", Text, nullable=False),  # names, with spaces between
    Column("role", Text),  # members without it only watch
    Column("welcome", Text),
)

own_lessons = Table(
    "own_lessons",
    metadata,
    *keys("server", "lesson"),
    Column("lab", Text, nullable=False),
    Column("source", Text, nullable=False),  # this and the script are empty once it is removed
    Column("script", Text, nullable=False),
)

class_tables = Table(
    "class_tables",
    metadata,
    *keys("server"),
    Column("number", Integer, primary_key=True, autoincrement=False),
    Column("channel", Text),  # null once it is replaced
    Column("label", Text, nullable=False),
    Column("reference", Text, nullable=False),  # by which states name it
    Column("classes", Integer, nullable=False),
    Column("held_rows", Integer, nullable=False),
    Column("seen", Boolean, nullable=False),  # by a learner
    Column("size", Integer, nullable=False),
    Column("shown_marks", Text, nullable=False),  # a hash of each row, as a JSON list
    Column("held_marks", Text, nullable=False),
    Column("cell_hashes", LargeBinary),  # see lessons/tables/cell_hashes.py
    Column("exposes", Text, nullable=False, server_default="[]"),  # tables whose held rows it has
    Column("data", LargeBinary),  # this and the held-back rows are null once nothing uses them
    Column("held", LargeBinary),
)

roster = Table(
    "roster", metadata, *keys("server", "learner"), Column("student_id", Text, nullable=False)
)

# What /class lms wrote. It replaces any other score only when the teacher says so.
lms_scores = Table(
    "lms_scores",
    metadata,
    *keys("server", "learner"),
    Column("homework", Integer, primary_key=True, autoincrement=False),
    *keys("item"),  # the title of the gradebook's column
    *keys("student"),  # the id of the row that it went into
    Column("score", Double),
    Column("earlier", Double),  # its own score that this replaced, until this is seen imported
    Column("canvas_id", Text),  # of its column, which outlasts a change of title
)

# What a teacher said that a column is out of, where the LMS's export doesn't state it.
lms_maxima = Table(
    "lms_maxima", metadata, *keys("server", "item"), Column("most", Double, nullable=False)
)

live_questions = Table(
    "live_questions",
    metadata,
    *keys("server", "id"),
    Column("channel", Text, nullable=False),
    Column("plan", Text, nullable=False),
    Column("phase", Text, nullable=False),
    Column("post", Text),
    Column("stale", Boolean, nullable=False),  # the post's counts are behind
    Index("live_questions_by_stale", "stale"),
)

live_entries = Table(
    "live_entries",
    metadata,
    *keys("server", "question", "learner"),
    Column("first_vote", Integer),
    Column("second_vote", Integer),
    Column("run", Text),
)

homework = Table(
    "homework",
    metadata,
    *keys("server"),
    Column("number", Integer, primary_key=True, autoincrement=False),
    Column("kind", Text, nullable=False),
    Column("title", Text, nullable=False),
    Column("lesson", Text, nullable=False),
    Column("channel", Text, nullable=False),
    Column("items", Text, nullable=False),  # the ids of the steps or questions that count
    Column("points", Double, nullable=False),
    Column("late_credit", Double, nullable=False),
    Column("attempts", Integer, nullable=False),
    Column("leaderboard", Boolean, nullable=False),
    Column("withdrawn", Boolean, nullable=False),
    Column("due", Double, nullable=False),
    Column("remind_at", Double),
    Column("post", Text),
    Column("role", Text),  # that its channel asked for when it was set
    Column("role_lifted_at", Double),  # when it became everyone's
    Column("set_at", Double),
    Column("contest", Text),  # a competition's rules, as JSON
    Column("secret", Text, nullable=False),  # draws a challenge's hidden points
    Index("homework_by_reminder", "remind_at"),
)

homework_entries = Table(
    "homework_entries",
    metadata,
    *keys("server", "learner"),
    Column("homework", Integer, primary_key=True, autoincrement=False),
    Column("extended_to", Double),
    Column("override", Double),
    Column("overfit_at", Double),
    Column("on_leaderboard", Boolean),
    Column("explanation_refused", Boolean),
)

submissions = Table(
    "submissions",
    metadata,
    *keys("server", "learner"),
    Column("homework", Integer, primary_key=True, autoincrement=False),
    *keys("run"),  # a hash of its weights, so that one run counts once
    Column("at", Double, nullable=False),
    Column("gain", Double, nullable=False),
    Column("explanation", Text, nullable=False),
    # A competition's scores, and each deciding row's influence on the final one, as a JSON list.
    Column("board", Double),
    Column("final", Double),
    Column("pulls", Text),
)

# A row for each score that a learner's notebook has had, so that deadlines can move.
hand_ins = Table(
    "hand_ins",
    metadata,
    *keys("server", "learner", "notebook"),
    Column("passed", Integer, primary_key=True, autoincrement=False),
    Column("total", Integer, nullable=False),
    Column("first_at", Double, nullable=False),
    Column("last_at", Double, nullable=False),
    Column("mistakes", Text, nullable=False),  # the last one's, as ids with spaces between
    Column("mistakes_ever", Text, nullable=False),
    Column("source", Text, nullable=False),  # the last one's functions
)

# What learners chose to pass on from /ask. No other question is stored.
passed_questions = Table(
    "passed_questions",
    metadata,
    *keys("server", "learner", "id"),
    Column("channel", Text, nullable=False),
    Column("question", Text, nullable=False),
    Column("asked_at", Double, nullable=False),
    Column("reply", Text),  # empty where a teacher closed it without one
)

# Servers that have removed the bot, and when that was noticed.
removals = Table("removals", metadata, *keys("server"), Column("at", Double, nullable=False))

# Who has been erased, as a hash of their ids, so that restoring a backup can't bring them back.
deletions = Table(
    "deletions",
    metadata,
    *keys("digest"),
    Column("number", BigInteger, nullable=False, server_default="0"),  # see erasure.Erasure
    Column("at", Double, nullable=False),
    Column("scrub_at", Double),  # set until the database's files have been rewritten
    Index("deletions_by_scrub", "scrub_at"),
    Index("deletions_by_number", "number"),
)
