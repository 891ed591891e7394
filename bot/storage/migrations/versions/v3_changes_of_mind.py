"""Who is a teacher."""

from alembic import op
from sqlalchemy import Boolean, Column, false

revision = "3"
down_revision = "2"


def upgrade() -> None:
    op.add_column("learners", Column("is_teacher", Boolean, nullable=False, server_default=false()))
