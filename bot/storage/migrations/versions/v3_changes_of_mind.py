"""Who is a teacher, and whom homework is for."""

from alembic import op
from sqlalchemy import Boolean, Column, Double, Text, false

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
