"""The code page that each learner last chose for a file, and the cell that a score went into."""

from alembic import op
from sqlalchemy import Column, Double, Integer, Text

revision = "6"
down_revision = "5"


def upgrade() -> None:
    op.add_column("learners", Column("code_page", Text))
    op.create_table(
        "lms_cells",
        *(Column(name, Text, primary_key=True) for name in ("server", "learner")),
        Column("homework", Integer, primary_key=True, autoincrement=False),
        *(Column(name, Text, primary_key=True) for name in ("item", "student")),
        Column("score", Double),
        Column("earlier", Double),
        Column("canvas_id", Text),
    )
    op.execute(
        "INSERT INTO lms_cells "
        "SELECT server, learner, homework, item, '', score, earlier, NULL FROM lms_scores"
    )
    op.drop_table("lms_scores")
    op.rename_table("lms_cells", "lms_scores")
