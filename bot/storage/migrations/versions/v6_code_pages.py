"""The code page that each learner last chose for a file, and the row that a score went into."""

from alembic import op
from sqlalchemy import Column, Text

revision = "6"
down_revision = "5"


def upgrade() -> None:
    op.add_column("learners", Column("code_page", Text))
    op.add_column("lms_scores", Column("student", Text))
