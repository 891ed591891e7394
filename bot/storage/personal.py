"""Finds a person's rows in every table that has a `learner` column, whichever those are."""

from collections.abc import Collection
from typing import Any, NamedTuple

from sqlalchemy import LargeBinary, Table, func, select, union

from bot.storage.database import Transaction, matching
from bot.storage.tables import metadata


class Blob(NamedTuple):
    """Stands for a binary value, which may be too large to read along with its row."""

    table: str
    column: str
    key: dict[str, Any]
    size: int


def tables_with(column: str) -> list[Table]:
    return [table for table in metadata.sorted_tables if column in table.c]


def servers_of(transaction: Transaction, learner: str) -> list[str]:
    each = (select(t.c.server).where(t.c.learner == learner) for t in tables_with("learner"))
    return sorted(transaction.scalars(union(*each)))


def personal_rows(
    transaction: Transaction, servers: Collection[str], learner: str
) -> dict[str, list[dict[str, Any]]]:
    """Each table's rows about this person."""
    found: dict[str, list[dict[str, Any]]] = {}
    for table in tables_with("learner"):
        binary = [each.name for each in table.c if isinstance(each.type, LargeBinary)]
        columns = [func.length(c).label(c.name) if c.name in binary else c for c in table.c]
        query = select(*columns).where(table.c.server.in_(servers), table.c.learner == learner)
        found[table.name] = []
        for row in transaction.execute(query.order_by(*table.primary_key)).mappings():
            key = {each.name: row[each.name] for each in table.primary_key}
            blobs = {name: Blob(table.name, name, key, row[name]) for name in binary}
            found[table.name].append({str(name): value for name, value in row.items()} | blobs)
    return found


def read_blob(transaction: Transaction, blob: Blob, start: int, size: int) -> bytes:
    table = metadata.tables[blob.table]
    piece = func.substr(table.c[blob.column], start + 1, size, type_=LargeBinary)
    return transaction.execute(select(piece).where(*matching(table, **blob.key))).scalar_one()
