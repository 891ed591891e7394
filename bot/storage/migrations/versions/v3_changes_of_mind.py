"""Teachers, homework's role, scores sent to an LMS, passed questions and classes' tables."""

from alembic import op
from sqlalchemy import Boolean, Column, Double, Integer, LargeBinary, Text, false

revision = "3"
down_revision = "2"


def upgrade() -> None:
    op.add_column("learners", Column("is_teacher", Boolean, nullable=False, server_default=false()))
    op.add_column("homework", Column("role", Text))
    op.add_column("homework", Column("set_at", Double))
    op.execute(
        "UPDATE homework SET role = (SELECT role FROM channels "
        "WHERE channels.server = homework.server AND channels.channel = homework.channel)"
    )
    op.create_table(
        "lms_scores",
        Column("server", Text, primary_key=True),
        Column("learner", Text, primary_key=True),
        Column("homework", Integer, primary_key=True, autoincrement=False),
        Column("item", Text, primary_key=True),
        Column("score", Double, nullable=False),
        Column("earlier", Double),
    )
    op.create_table(
        "passed_questions",
        *(Column(name, Text, primary_key=True) for name in ("server", "learner", "id")),
        Column("channel", Text, nullable=False),
        Column("question", Text, nullable=False),
        Column("asked_at", Double, nullable=False),
        Column("reply", Text),
    )
    op.add_column("homework", Column("contest", Text))
    op.add_column("submissions", Column("board", Double))
    op.add_column("submissions", Column("final", Double))
    op.add_column("submissions", Column("pulls", Text))
    op.create_table(
        "class_tables",
        Column("server", Text, primary_key=True),
        Column("number", Integer, primary_key=True, autoincrement=False),
        Column("channel", Text),
        *(Column(name, Text, nullable=False) for name in ("label", "reference")),
        *(Column(name, Integer, nullable=False) for name in ("classes", "held_rows")),
        Column("seen", Boolean, nullable=False),
        Column("size", Integer, nullable=False),
        *(Column(name, Text, nullable=False) for name in ("shown_marks", "held_marks")),
        *(Column(name, LargeBinary) for name in ("data", "held")),
    )
