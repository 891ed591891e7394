"""Erasures get numbers. Those that there are already share 0, and go by their times."""

from alembic import op
from sqlalchemy import BigInteger, Column

revision = "4"
down_revision = "3"


def upgrade() -> None:
    op.add_column("deletions", Column("number", BigInteger, nullable=False, server_default="0"))
    op.create_index("deletions_by_number", "deletions", ["number"])
