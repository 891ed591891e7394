"""Whole databases: a consistent copy of one, and putting one's contents into another."""

import os
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

from sqlalchemy import MetaData, Table, delete, insert, select
from sqlalchemy.exc import DBAPIError

from bot.storage.database import Database, Transaction
from bot.storage.engines import open_engine, sqlite_file
from bot.storage.errors import Unavailable
from bot.storage.migrations import migrate, revision_of
from bot.storage.survey import DAMAGE, Absent, location, reading
from bot.storage.tables import memos, metadata

ROWS_AT_ONCE = 100  # a row can hold megabytes
# Memos say which database this is, which putting other data in doesn't change.
TABLES = [table for table in metadata.sorted_tables if table is not memos]
CANNOT_WRITE = (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR_WRITE, sqlite3.SQLITE_IOERR_FSYNC)
NOT_OURS = (*DAMAGE, sqlite3.SQLITE_ERROR)


def snapshot(where: str | Path, file: Path) -> None:
    """Copies the database into a new SQLite file, as of one moment. A bot can go on meanwhile.

    Raises OSError where the copy can't be written, and Unavailable where the source is at fault.
    """
    try:
        if source := sqlite_file(where):
            _snapshot_of_sqlite(source, file)
        else:
            _snapshot_of_postgres(where, file)
    except sqlite3.Error as error:
        if error.sqlite_errorcode in CANNOT_WRITE:
            raise OSError(str(error)) from None
        if error.sqlite_errorcode & 0xFF in NOT_OURS:
            raise Unavailable(
                f"{location(where)} is damaged, or isn't Chalknet's ({error})"
            ) from None
        raise Unavailable(f"{location(where)} could not be copied ({error})") from None


def _snapshot_of_sqlite(source: Path, file: Path) -> None:
    if not source.is_file() or not source.stat().st_size:
        raise Absent(source)
    file.touch(mode=0o600)
    # VACUUM leaves out free pages, and needs no migration of a database that is in use.
    try:
        _vacuum_into(file, source.absolute().as_uri())
    except sqlite3.OperationalError:
        log = Path(f"{source}-wal")
        can_write = shutil.disk_usage(source).free and os.access(source.parent, os.W_OK)
        if can_write or (log.exists() and log.stat().st_size):
            raise
        # On a full or read-only disk no bot can open it either, so it can be read without a lock.
        _vacuum_into(file, f"{source.absolute().as_uri()}?immutable=1")
    with closing(sqlite3.connect(file)) as connection:
        connection.execute("SELECT version_num FROM alembic_version")
        connection.execute("PRAGMA application_id = 0")  # see file_watch.py


def _vacuum_into(file: Path, source: str) -> None:
    with closing(sqlite3.connect(source, timeout=30, uri=True)) as connection:
        connection.execute("VACUUM INTO ?", [str(file)])


def _snapshot_of_postgres(where: str | Path, file: Path) -> None:
    """Copies PostgreSQL at its own revision, since an older bot may still be running on it."""
    with reading(where) as source:
        if (revision := revision_of(source)) is None:
            raise Absent(where)
        engine = open_engine(file)
        try:
            with engine.begin() as copy:
                copy.exec_driver_sql("BEGIN")
                migrate(copy, revision)
                schema = MetaData()
                schema.reflect(copy, only=lambda name, _: name != "alembic_version")
                _copy_rows(schema.sorted_tables, source, copy)
        except DBAPIError as error:
            raise error.orig if isinstance(error.orig, sqlite3.Error) else error from None
        finally:
            engine.dispose()


def pour(source: Database, into: Transaction) -> None:
    """Replaces every row with the source's."""
    for table in reversed(TABLES):
        into.execute(delete(table))
    source.transact(lambda out_of: _copy_rows(TABLES, out_of, into), writes=False)


def _copy_rows(tables: list[Table], out_of: Transaction, into: Transaction) -> None:
    for table in tables:
        rows = out_of.execute(select(table).execution_options(yield_per=ROWS_AT_ONCE))
        for some in rows.mappings().partitions():
            into.execute(insert(table), [dict(row) for row in some])


def is_empty(transaction: Transaction) -> bool:
    return not any(transaction.execute(select(table).limit(1)).first() for table in TABLES)
