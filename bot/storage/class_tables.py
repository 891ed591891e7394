"""The tables that teachers give their channels. Each is stored once, for the whole class."""

import json
from collections.abc import Collection, Mapping

from sqlalchemy import ColumnElement, case, delete, func, insert, select, update

from bot.storage.classes import change_class
from bot.storage.database import Transaction, fetch, matching
from bot.storage.tables import class_tables, experiments, homework, live_questions
from lessons.kit.array_store import references_in
from lessons.kit.class_table import Earlier, GivenTable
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
    return _marks(transaction, "shown_marks", class_tables.c.server == server, _is_known(channel))


def earlier_tables(transaction: Transaction, server: str, channel: str) -> dict[int, bool]:
    """Tells of each table whether learners have seen it, or can get it in another channel."""
    query = select(class_tables.c.number, _is_known(channel)).where(class_tables.c.server == server)
    return {number: bool(is_known) for number, is_known in transaction.execute(query)}


def load_earlier(transaction: Transaction, server: str, known: Mapping[int, bool]) -> list[Earlier]:
    """Loads what a new table is compared with, so that it hides or gives out no row of these."""
    columns = class_tables.c
    parts = (
        case((columns.cell_hashes.is_(None), c)).label(c.name) for c in columns["data", "held"]
    )
    query = select(columns.number, columns.cell_hashes, *parts)
    found = transaction.execute(query.where(columns.server == server, columns.number.in_(known)))
    return [
        Earlier(is_known=known[row.number], **{k: v for k, v in row._asdict().items() if v})
        for row in found
        if row.cell_hashes or row.data
    ]


def channels_with(transaction: Transaction, server: str, numbers: Collection[int]) -> list[str]:
    columns = class_tables.c
    query = select(columns.channel).where(columns.server == server, columns.number.in_(numbers))
    return [channel for channel in transaction.scalars(query) if channel]


def is_exposed(transaction: Transaction, server: str, channel: str, number: int) -> bool:
    """Tells whether learners have seen, or can get, any of that table's held-back rows."""
    if number in _marks(
        transaction, "exposes", class_tables.c.server == server, _is_known(channel)
    ):
        return True
    return shows_held_rows(transaction, server, number, known_marks(transaction, server, channel))


def _is_known(channel: str) -> ColumnElement[bool]:
    return class_tables.c.seen | (class_tables.c.channel != channel)


def shows_held_rows(transaction: Transaction, server: str, number: int, marks: set[int]) -> bool:
    """A few short rows may be equal by chance. Longer ones are known by their cells' hashes."""
    held = _marks(transaction, "held_marks", *matching(class_tables, server=server, number=number))
    return len(held & marks) > 0.05 * min(len(held), len(marks))


def _marks(transaction: Transaction, column: str, *where: ColumnElement[bool]) -> set[int]:
    lists = transaction.scalars(select(class_tables.c[column]).where(*where))
    return {mark for each in lists for mark in json.loads(each)}


def take_table_away(transaction: Transaction, server: str, table: ClassTable) -> bool:
    """Erases its rows, also for those who have opened it. Tells whether another channel has it."""
    change_class(transaction, server)
    same = matching(class_tables, server=server, label=table.label)
    this = update(class_tables).where(*same, class_tables.c.number == table.number)
    transaction.execute(this.values(channel=None))
    in_no_channel = class_tables.c.channel.is_(None)
    transaction.execute(update(class_tables).where(*same, in_no_channel).values(data=None))
    _drop_unused(transaction, server)
    return (
        transaction.scalar(select(class_tables.c.number).where(*same, ~in_no_channel)) is not None
    )


def give_table(transaction: Transaction, server: str, channel: str, given: GivenTable) -> None:
    """Replaces the channel's table. The old one stays while anything uses it."""
    change_class(transaction, server)
    last = select(func.max(class_tables.c.number)).where(class_tables.c.server == server)
    number = (transaction.scalar(last) or 0) + 1
    here = matching(class_tables, server=server, channel=channel)
    transaction.execute(update(class_tables).where(*here).values(channel=None))
    _drop_unused(transaction, server)
    (reference,) = references_in(given.label)
    marks = {
        name: json.dumps(getattr(given, name)) for name in ("shown_marks", "held_marks", "exposes")
    }
    size = (
        len(given.data) + len(given.held) + len(given.cell_hashes) + sum(map(len, marks.values()))
    )
    place = {"server": server, "number": number, "channel": channel, "reference": reference}
    transaction.execute(
        insert(class_tables), dict(given) | marks | place | {"seen": False, "size": size}
    )


def _drop_unused(transaction: Transaction, server: str) -> None:
    """Of a table that learners saw, the hashes stay, so that its rows are never held back."""
    columns = class_tables.c
    unused = [columns.server == server, columns.channel.is_(None), columns.held.is_not(None)]
    for naming in (experiments.c.states, live_questions.c.plan, homework.c.contest):
        uses = naming.table.c.server == server, naming.contains(columns.reference)
        unused.append(~select(naming).where(*uses).correlate(class_tables).exists())
    transaction.execute(delete(class_tables).where(*unused, ~columns.seen))
    emptied = {"data": None, "held": None, "held_marks": "[]"}
    size = func.length(columns.shown_marks) + func.coalesce(func.length(columns.cell_hashes), 0)
    transaction.execute(update(class_tables).where(*unused).values(**emptied, size=size))
