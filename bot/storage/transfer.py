"""Whole databases: a consistent copy of one, and putting one's contents into another."""

import sqlite3
from contextlib import closing
from pathlib import Path

from sqlalchemy import MetaData, Table, delete, insert, select

from bot.storage.database import Database, Transaction
from bot.storage.engines import open_engine, sqlite_file
from bot.storage.errors import Unavailable
from bot.storage.migrations import migrate, revision_of
from bot.storage.survey import Absent, reading
from bot.storage.tables import memos, metadata

ROWS_AT_ONCE = 100  # a row can hold megabytes
# Memos say what Discord was last sent, which putting other data in doesn't change.
TABLES = [table for table in metadata.sorted_tables if table is not memos]


def snapshot(where: str | Path, file: Path) -> None:
    """Into a new SQLite file, as of one moment. A bot can go on writing meanwhile."""
    if (source := sqlite_file(where)) is None:
        _snapshot_of_postgres(where, file)
        return
    if not source.is_file():
        raise Absent(where)
    file.touch(mode=0o600)
    try:
        # VACUUM leaves out free pages, and needs no migration of a database that is in use.
        with closing(sqlite3.connect(source, timeout=30)) as connection:
            connection.execute("VACUUM INTO ?", [str(file)])
        with closing(sqlite3.connect(file)) as connection:
            connection.execute("SELECT version_num FROM alembic_version")
    except sqlite3.Error as error:
        raise Unavailable(f"{source} is damaged, or isn't Chalknet's ({error})") from None


def _snapshot_of_postgres(where: str | Path, file: Path) -> None:
    """The copy gets the source's revision, since an older bot may still be running on that."""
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
