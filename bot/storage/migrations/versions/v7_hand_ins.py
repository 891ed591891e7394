"""The notebooks that learners hand in."""

from alembic import op
from sqlalchemy import Column, Double, Integer, Text

revision = "7"
down_revision = "6"


def upgrade() -> None:
    op.create_table(
        "hand_ins",
        *(Column(name, Text, primary_key=True) for name in ("server", "learner", "notebook")),
        Column("passed", Integer, primary_key=True, autoincrement=False),
        Column("total", Integer, nullable=False),
        *(Column(name, Double, nullable=False) for name in ("first_at", "last_at")),
        *(Column(name, Text, nullable=False) for name in ("mistakes", "mistakes_ever", "source")),
    )
