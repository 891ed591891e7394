"""Alembic's migrations, applied whenever the database is opened."""

from functools import cache
from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import Connection, func, select

from bot.storage.errors import Unavailable

# Shards start together, and must take turns. On SQLite a write transaction sees to that.
MIGRATING = 0x43484B01
FOLDER = Path(__file__).parent


def migrate(connection: Connection, revision: str = "head") -> None:
    if connection.dialect.name == "postgresql":
        connection.execute(select(func.pg_advisory_xact_lock(MIGRATING, 0)))
    revision_of(connection)  # refuses a newer one
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(FOLDER).replace("%", "%%"))
    command.upgrade(config, revision)


def revision_of(connection: Connection) -> str | None:
    """Returns None for a new database, and refuses one that this version doesn't know."""
    revision = MigrationContext.configure(connection).get_current_revision()
    if revision and revision not in known_revisions():
        raise Unavailable(f"a newer Chalknet wrote it, so upgrade this one (revision {revision})")
    return revision


@cache
def known_revisions() -> list[str]:
    """The newest is first."""
    return [script.revision for script in ScriptDirectory(FOLDER).walk_revisions()]
