"""Erases a learner or a whole server from every table, and remembers that it did."""

import hashlib
import json
from collections.abc import Collection, Iterable, Mapping
from datetime import datetime, timedelta
from typing import NamedTuple

from sqlalchemy import ColumnElement, delete, func, select, union, update

from bot.storage.database import Transaction, database_bytes, matching, upsert
from bot.storage.errors import Erased
from bot.storage.personal import tables_with
from bot.storage.tables import Learner, deletions

SCRUB_WITHIN = timedelta(hours=1)
# Writing waits while the file is rewritten, so a larger one is done at most once an hour.
REWRITTEN_AT_ONCE_BYTES = 64 * 2**20
ERASING = 0x43484B04  # the first number of a server's advisory lock in PostgreSQL
NUMBERING = 0x43484B05


class Erasure(NamedTuple):
    """A record of one erasure. A later one compares as greater, whatever the clock has done."""

    number: int  # 0 for all that release 0.2.0 made
    at: float


def erase(transaction: Transaction, server: str, learner: str | None, now: datetime) -> None:
    """Erases a learner, or without one the server. Follow it with scrub(), in its own write."""
    if transaction.dialect.name == "postgresql":
        transaction.execute(select(func.pg_advisory_xact_lock(ERASING, func.hashtext(server))))
        transaction.execute(select(func.pg_advisory_xact_lock(NUMBERING, 0)))
    _delete_rows(transaction, server, learner)
    at, scrub_at = now.timestamp(), (now + SCRUB_WITHIN).timestamp()
    # The count only rises. It skips up to the time, so that a new database's follows a lost one's.
    number = max(latest_number(transaction) + 1, int(at))
    whose = {"digest": _digest(server, learner)}
    upsert(transaction, deletions, whose, number=number, at=at, scrub_at=scrub_at)


def latest_number(transaction: Transaction) -> int:
    """Returns a number that every erasure from now on will exceed."""
    return transaction.scalar(select(func.max(deletions.c.number))) or 0


def last_erasure(transaction: Transaction, server: str, learner: str | None) -> Erasure | None:
    digest = _digest(server, learner)
    return load_deletions(transaction, deletions.c.digest == digest).get(digest)


def erased_from_class(
    transaction: Transaction, server: str, learners: Iterable[str]
) -> dict[str, float]:
    """When each of these last deleted their data, if that was since the last class here ended."""
    whose = {_digest(server, learner): learner for learner in learners}
    ended = last_erasure(transaction, server, None)
    found = load_deletions(transaction, deletions.c.digest.in_(whose))
    return {whose[digest]: each.at for digest, each in found.items() if not ended or each > ended}


def check_not_erased(transaction: Transaction, who: Learner, also_in: str, after: int) -> None:
    """Raises Erased if the server or the learner was erased after erasure number `after`.

    An erasure of the learner in `also_in` counts too. One that is under way waits for this
    transaction, and covers it.
    """
    if transaction.dialect.name == "postgresql":
        lock = func.pg_advisory_xact_lock_shared(ERASING, func.hashtext(who.server))
        transaction.execute(select(lock))
    digests = [_digest(who.server, None), _digest(*who), _digest(also_in, who.learner)]
    if _any_erased(transaction, digests, after):
        raise Erased


def erased_meanwhile(
    transaction: Transaction, servers: Collection[str], learners: Collection[str], after: int
) -> bool:
    """Tells whether an erasure after that number took any of these learners in these servers."""
    digests = [_digest(server, each) for server in servers for each in learners]
    return bool(digests) and _any_erased(transaction, digests, after)


def _any_erased(transaction: Transaction, digests: list[str], after: int) -> bool:
    later = deletions.c.number > after
    return bool(load_deletions(transaction, deletions.c.digest.in_(digests), later))


def load_deletions(transaction: Transaction, *where: ColumnElement[bool]) -> dict[str, Erasure]:
    """Returns the latest erasure of each learner and server, by the hash of their ids."""
    query = select(deletions.c.digest, deletions.c.number, deletions.c.at).where(*where)
    return {row.digest: Erasure(row.number, row.at) for row in transaction.execute(query)}


def reapply_deletions(transaction: Transaction, records: Mapping[str, Erasure]) -> int:
    """Erases from a backup those whom load_deletions() found in a later database.

    A deletion that the backup has on record came before it, so whatever the backup holds of that
    person is new, and stays. Returns how many were erased. Follow it with scrub(), however large.
    """
    known = load_deletions(transaction)
    missed = {key: each for key, each in records.items() if key not in known or each > known[key]}
    servers = union(*(select(table.c.server) for table in tables_with("server")))
    people = union(*(select(t.c.server, t.c.learner) for t in tables_with("learner")))
    present: list[tuple[str, str | None]] = [(each, None) for each in transaction.scalars(servers)]
    present += [(row.server, row.learner) for row in transaction.execute(people)]
    doomed = [each for each in present if _digest(*each) in missed]
    for server, learner in doomed:
        _delete_rows(transaction, server, learner)
    for digest, erasure in missed.items():
        upsert(transaction, deletions, {"digest": digest}, **erasure._asdict(), scrub_at=0)
    return len(doomed)


def scrub_is_due(transaction: Transaction, now: datetime) -> bool:
    waiting = select(deletions.c.digest).where(_due_for_scrub(now))
    return transaction.scalar(waiting.limit(1)) is not None


def claim_scrub(transaction: Transaction, now: datetime) -> bool:
    """Claims a due scrub by putting the next try off, which stands if this one fails."""
    due = update(deletions).where(_due_for_scrub(now))
    return transaction.execute(due.values(scrub_at=(now + SCRUB_WITHIN).timestamp())).rowcount > 0


def _due_for_scrub(now: datetime) -> ColumnElement[bool]:
    # A time too far off was set by a clock that was ahead.
    too_far = deletions.c.scrub_at > (now + 2 * SCRUB_WITHIN).timestamp()
    return (deletions.c.scrub_at <= now.timestamp()) | too_far


def scrub(transaction: Transaction, *, however_large: bool = False) -> bool:
    """Clears what was deleted out of SQLite's files. Returns whether all of it is gone.

    secure_delete zeroes a deleted row, but not the copies left where pages were once rearranged,
    nor those in the write-ahead log. Other databases' files are their administrator's to clear.
    """
    covered = deletions.c.scrub_at.is_not(None) & (deletions.c.number <= latest_number(transaction))
    if transaction.dialect.name == "sqlite" and not _rewrite(transaction, however_large):
        return False
    transaction.execute(update(deletions).where(covered).values(scrub_at=None))
    return True


def _rewrite(transaction: Transaction, however_large: bool) -> bool:
    """Rewrites SQLite's files. It must leave the transaction, but keeps the writer's turn."""
    run = transaction.exec_driver_sql
    rewriting = however_large or database_bytes(transaction) <= REWRITTEN_AT_ONCE_BYTES
    run("COMMIT")
    if rewriting:
        run("VACUUM")
    blocked = run("PRAGMA wal_checkpoint(TRUNCATE)").one()[0]
    run("BEGIN IMMEDIATE")
    return rewriting and not blocked


def _delete_rows(transaction: Transaction, server: str, learner: str | None) -> None:
    for table in tables_with("server" if learner is None else "learner"):
        transaction.execute(delete(table).where(*matching(table, server=server, learner=learner)))


def _digest(server: str, learner: str | None) -> str:
    return hashlib.sha256(json.dumps([server, learner]).encode()).hexdigest()
