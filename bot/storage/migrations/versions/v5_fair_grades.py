"""Members' roles, refused explanations, an LMS's maxima, and tables known by their cells."""

from alembic import op
from sqlalchemy import Boolean, Column, Double, LargeBinary, Text

revision = "5"
down_revision = "4"


def upgrade() -> None:
    op.add_column("learners", Column("roles_known_from", Double))
    op.create_table(
        "member_roles",
        *(Column(name, Text, primary_key=True) for name in ("server", "learner", "role")),
        Column("since", Double, nullable=False),
        Column("until", Double),
    )
    op.add_column("homework", Column("role_lifted_at", Double))
    op.add_column("homework_entries", Column("explanation_refused", Boolean))
    op.add_column("class_tables", Column("cell_hashes", LargeBinary))
    op.add_column("class_tables", Column("exposes", Text, nullable=False, server_default="[]"))
    op.create_table(
        "lms_maxima",
        Column("server", Text, primary_key=True),
        Column("item", Text, primary_key=True),
        Column("most", Double, nullable=False),
    )
