"""The tables that teachers give their channels. Each is stored once, for the whole class."""

import json
from collections.abc import Collection

from sqlalchemy import ColumnElement, delete, func, insert, select, update

from bot.storage.classes import change_class
from bot.storage.database import Transaction, fetch, matching
from bot.storage.tables import class_tables, experiments, homework, live_questions
from lessons.kit.array_store import references_in
from lessons.kit.class_table import Parted
from lessons.kit.reply import Message


class ClassTable(Message):
    number: int
    label: str
    classes: int
    held_rows: int


def table_of(transaction: Transaction, server: str, channel: str) -> ClassTable | None:
    theirs = matching(class_tables, server=server, channel=channel)
    return next(iter(fetch(transaction, ClassTable, class_tables, *theirs)), None)


def load_tables(transaction: Transaction, server: str, wanted: Collection[str]) -> dict[str, bytes]:
    """Gives the part that learners may see, by reference."""
    if not wanted:
        return {}
    columns = class_tables.c
    query = select(columns.reference, columns.data).where(
        columns.server == server, columns.reference.in_(wanted), columns.data.is_not(None)
    )
    return {row.reference: row.data for row in transaction.execute(query)}


def load_held(transaction: Transaction, server: str, number: int) -> bytes:
    """Gives the held-back rows. Only a competition's scoring reads them."""
    which = matching(class_tables, server=server, number=number)
    held: bytes = transaction.execute(select(class_tables.c.held).where(*which)).scalar_one()
    return held


def note_seen(transaction: Transaction, server: str, reference: str) -> None:
    which = matching(class_tables, server=server, reference=reference)
    transaction.execute(update(class_tables).where(*which).values(seen=True))


def known_marks(transaction: Transaction, server: str, channel: str) -> set[int]:
    """Gives the marks of the rows that learners have seen, or can get in another channel."""
    known = class_tables.c.seen | (class_tables.c.channel != channel)
    return _marks(transaction, "shown_marks", class_tables.c.server == server, known)


def held_marks(transaction: Transaction, server: str, number: int) -> set[int]:
    return _marks(transaction, "held_marks", *matching(class_tables, server=server, number=number))


def _marks(transaction: Transaction, column: str, *where: ColumnElement[bool]) -> set[int]:
    lists = transaction.scalars(select(class_tables.c[column]).where(*where))
    return {mark for each in lists for mark in json.loads(each)}


def give_table(transaction: Transaction, server: str, channel: str, parted: Parted | None) -> None:
    """Replaces the channel's table, or takes it away. The old one stays while anything uses it."""
    change_class(transaction, server)
    last = select(func.max(class_tables.c.number)).where(class_tables.c.server == server)
    number = (transaction.scalar(last) or 0) + 1
    here = matching(class_tables, server=server, channel=channel)
    transaction.execute(update(class_tables).where(*here).values(channel=None))
    _drop_unused(transaction, server)
    if parted is None:
        return
    (reference,) = references_in(parted.label)
    marks = {name: json.dumps(getattr(parted, name)) for name in ("shown_marks", "held_marks")}
    size = len(parted.data) + len(parted.held) + sum(map(len, marks.values()))
    place = {"server": server, "number": number, "channel": channel, "reference": reference}
    transaction.execute(
        insert(class_tables), dict(parted) | marks | place | {"seen": False, "size": size}
    )


def _drop_unused(transaction: Transaction, server: str) -> None:
    """Of a table that learners saw, the marks stay, so that its rows are never held back."""
    columns = class_tables.c
    unused = [columns.server == server, columns.channel.is_(None), columns.data.is_not(None)]
    for naming in (experiments.c.states, live_questions.c.plan, homework.c.contest):
        uses = naming.table.c.server == server, naming.contains(columns.reference)
        unused.append(~select(naming).where(*uses).correlate(class_tables).exists())
    transaction.execute(delete(class_tables).where(*unused, ~columns.seen))
    emptied = {"data": None, "held": None, "held_marks": "[]"}
    size = func.length(columns.shown_marks)
    transaction.execute(update(class_tables).where(*unused).values(**emptied, size=size))
