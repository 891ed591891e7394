"""Looks into a database of any release, without creating, migrating or changing it."""

import sqlite3
import tempfile
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from sqlalchemy import URL, Table, create_engine, delete, insert, inspect, select
from sqlalchemy.exc import DBAPIError

from bot.storage.database import Transaction
from bot.storage.engines import LOCK_WAIT_SECONDS, open_engine, sqlite_file, url_of
from bot.storage.errors import Damaged, Unavailable
from bot.storage.migrations import known_revisions, revision_of
from bot.storage.tables import channels, classes, homework, learners, memos

TRIAL_BYTES = 2**20
DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


class Absent(Unavailable):
    """No bot has used this place yet."""

    def __init__(self, where: str | Path) -> None:
        found, mend = "there is none at {}", "use its account, its folder and its settings"
        if (file := sqlite_file(where)) and file.is_file():
            found, mend = "{} holds none of Chalknet's data", "restore a backup"
        super().__init__(f"{found.format(location(where))}. If the bot has run, {mend}")


class Survey(NamedTuple):
    up_to_date: bool
    learners: int
    servers: int
    homework: int
    lessons: dict[str, dict[str, str]]  # by server, then by channel, where a teacher chose one

    @property
    def summary(self) -> str:
        return f"Learners: {self.learners}. Servers: {self.servers}. Homework: {self.homework}."


def location(where: str | Path) -> str:
    """Names the database for a host to read, without its password."""
    if file := sqlite_file(where):
        return str(file.absolute())
    return url_of(where).set(query={}).render_as_string(hide_password=True)


@contextmanager
def reading(where: str | Path) -> Iterator[Transaction]:
    """Opens the database as it is. On PostgreSQL, all queries see one moment."""
    if (file := sqlite_file(where)) is None:
        engine = open_engine(where)
        engine.update_execution_options(isolation_level="REPEATABLE READ")
    elif file.is_file():
        engine = create_engine(URL.create("sqlite", database=str(file)))
    else:
        raise Absent(where)
    try:
        with engine.connect() as connection:
            yield connection
    except DBAPIError as error:
        raise Unavailable(str(error.orig)) from error
    finally:
        engine.dispose()


def check_undamaged(where: str | Path) -> None:
    """Reads every page of a SQLite file, if there is one. Damage shows only where it is read."""
    if not (file := sqlite_file(where)) or not file.is_file():
        return
    with reading(where) as transaction:
        try:
            if transaction.exec_driver_sql("PRAGMA quick_check(1)").scalar() == "ok":
                return
        except DBAPIError as error:
            if getattr(error.orig, "sqlite_errorcode", 0) & 0xFF not in DAMAGE:
                raise
    raise Damaged(
        f"{location(where)} is damaged. Stop the bot, move that file away with its -wal and -shm "
        "files, and restore a backup"
    )


def try_write(transaction: Transaction) -> None:
    """Tries a write that leaves no trace, in a database of any release. Raises if it fails."""
    if transaction.dialect.name == "sqlite":
        # SQLite's log has room to reuse on a full disk, but not for long.
        try_disk(Path(transaction.engine.url.database or "").absolute().parent)
    else:
        transaction.exec_driver_sql(f"SET LOCAL lock_timeout = '{LOCK_WAIT_SECONDS}s'")
    name = uuid.uuid4().hex
    transaction.execute(insert(memos), {"name": name, "value": ""})
    transaction.execute(delete(memos).where(memos.c.name == name))


def try_disk(folder: Path) -> None:
    try:
        with tempfile.TemporaryFile(dir=folder) as file:
            file.write(bytes(TRIAL_BYTES))
    except OSError as error:
        raise Unavailable(f"nothing can be written in {folder}: {error.strerror}") from error


def survey(where: str | Path) -> Survey:
    """Counts what it holds. Only columns that every release has may be read here."""
    with reading(where) as transaction:
        if (revision := revision_of(transaction)) is None:
            raise Absent(where)
        present = inspect(transaction).get_table_names()

        def distinct(table: Table, *columns: str) -> set[tuple[str, ...]]:
            query = select(*table.c[columns]).distinct()
            return set(map(tuple, transaction.execute(query))) if table.name in present else set()

        lessons: dict[str, dict[str, str]] = {}
        for server, channel, lesson in distinct(channels, "server", "channel", "lesson"):
            lessons.setdefault(server, {})[channel] = lesson
        return Survey(
            up_to_date=revision == known_revisions()[0],
            learners=len(distinct(learners, "learner")),
            servers=len(distinct(learners, "server") | distinct(classes, "server")),
            homework=len(distinct(homework, "server", "number")),
            lessons=lessons,
        )
