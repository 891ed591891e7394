"""Opens the database, runs transactions away from the event loop, and reads and writes rows."""

import asyncio
import uuid
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, TypeAlias, TypeVar

from sqlalchemy import ColumnElement, Connection, Table, event, select
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.exc import DBAPIError, IntegrityError, ProgrammingError

from bot.storage.engines import LIVE, FileWatch, open_engine, sqlite_file
from bot.storage.errors import Unavailable
from bot.storage.migrations import migrate, revision_of
from bot.storage.tables import memos
from lessons.kit.reply import Message

Transaction: TypeAlias = Connection
Result = TypeVar("Result")
Record = TypeVar("Record", bound=Message)

ORIGIN = "origin"  # the memo with an id that a database shares with its backups
UPGRADED = "upgraded-"  # begins the id of one that had none, as up to 0.2.0


class Database:
    """A database, whose schema is brought up to date as it opens."""

    def __init__(self, where: str | Path, deletions_file: Path | None = None) -> None:
        self.deletions_file = deletions_file  # where its deletions are listed too
        self.engine = open_engine(where)
        # SQLite takes one writer at a time, and a queue is quicker than waiting for its lock.
        self._writers = ThreadPoolExecutor(1 if self.engine.name == "sqlite" else 4, "write")
        self._readers = ThreadPoolExecutor(2, "read")
        self._watch: FileWatch | None = None
        self.transact(_set_up, writes=True)
        if file := sqlite_file(where):
            try:
                with self.engine.connect() as connection:
                    connection.exec_driver_sql("PRAGMA wal_checkpoint")  # brings LIVE into the file
            except DBAPIError as error:
                raise Unavailable(str(error.orig)) from error
            self._watch = FileWatch(file)
            event.listen(self.engine, "do_connect", self._watch.check)

    async def read(self, work: Callable[[Transaction], Result]) -> Result:
        return await asyncio.wrap_future(self._readers.submit(self.transact, work, writes=False))

    async def write(self, work: Callable[[Transaction], Result]) -> Result:
        """Runs the work in a transaction. All of it is saved or, if it raises, none."""
        return await asyncio.wrap_future(self._writers.submit(self.transact, work, writes=True))

    def transact(self, work: Callable[[Transaction], Result], *, writes: bool) -> Result:
        try:
            with self.engine.connect() as connection, connection.begin():
                if self.engine.name == "sqlite":
                    connection.exec_driver_sql("BEGIN IMMEDIATE" if writes else "BEGIN")
                result = work(connection)
                if writes and self._watch:
                    self._watch.check()
                return result
        except (IntegrityError, ProgrammingError):
            raise  # our own bug, not an outage
        except DBAPIError as error:
            raise Unavailable(str(error.orig)) from error

    def close(self) -> None:
        self._writers.shutdown()
        self._readers.shutdown()
        self.engine.dispose()


def _set_up(transaction: Transaction) -> None:
    prefix = "" if revision_of(transaction) is None else UPGRADED
    migrate(transaction)
    insert_new(transaction, memos, name=ORIGIN, value=prefix + uuid.uuid4().hex)
    if transaction.dialect.name == "sqlite":
        transaction.exec_driver_sql(f"PRAGMA application_id = {LIVE}")


def database_bytes(transaction: Transaction) -> int:
    run = transaction.exec_driver_sql
    if transaction.dialect.name == "sqlite":
        return run("PRAGMA page_count").scalar_one() * run("PRAGMA page_size").scalar_one()
    return run("SELECT pg_database_size(current_database())").scalar_one()


def insert_new(transaction: Transaction, table: Table, **row: Any) -> bool:
    """Inserts a row unless its key exists, and returns whether it went in."""
    statement = _insert(transaction, table).on_conflict_do_nothing()
    counted = statement.execution_options(preserve_rowcount=True)
    return transaction.execute(counted, row).rowcount == 1


def upsert(transaction: Transaction, table: Table, key: Mapping[str, Any], **values: Any) -> None:
    statement = _insert(transaction, table)
    changes = {name: statement.excluded[name] for name in values}
    transaction.execute(
        statement.on_conflict_do_update(index_elements=list(key), set_=changes), {**key, **values}
    )


def _insert(transaction: Transaction, table: Table) -> sqlite.Insert | postgresql.Insert:
    return (
        sqlite.insert(table) if transaction.dialect.name == "sqlite" else postgresql.insert(table)
    )


def matching(table: Table, **values: Any) -> list[ColumnElement[bool]]:
    """Makes a condition for each column's value. None matches anything."""
    return [table.c[name] == value for name, value in values.items() if value is not None]


def fetch(
    transaction: Transaction, record: type[Record], table: Table, *where: ColumnElement[bool]
) -> list[Record]:
    """Loads the matching rows as records, in the order of the table's key."""
    query = select(*(table.c[name] for name in record.model_fields)).where(*where)
    rows = transaction.execute(query.order_by(*table.primary_key)).mappings()
    return [record(**row) for row in rows]
