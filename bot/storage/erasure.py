"""Erases a learner or a whole server from every table, and remembers that it did."""

import hashlib
import json
from collections.abc import Collection, Iterable, Mapping
from datetime import datetime, timedelta

from sqlalchemy import delete, func, select, union, update

from bot.storage.database import Transaction, database_bytes, matching, upsert
from bot.storage.errors import Erased
from bot.storage.personal import tables_with
from bot.storage.tables import Learner, deletions

SCRUB_WITHIN = timedelta(hours=1)
# Writing waits while the file is rewritten, so a larger one is done at most once an hour.
REWRITTEN_AT_ONCE_BYTES = 64 * 2**20
ERASING = 0x43484B04  # the first number of a server's advisory lock in PostgreSQL
CLOCKS_DIFFER = timedelta(minutes=1)


def erase(transaction: Transaction, server: str, learner: str | None, now: datetime) -> None:
    """Without a learner, the whole server. Follow it with scrub(), in a write of its own."""
    if transaction.dialect.name == "postgresql":
        transaction.execute(select(func.pg_advisory_xact_lock(ERASING, func.hashtext(server))))
    _delete_rows(transaction, server, learner)
    at, scrub_at = now.timestamp(), (now + SCRUB_WITHIN).timestamp()
    upsert(transaction, deletions, {"digest": _digest(server, learner)}, at=at, scrub_at=scrub_at)


def erased_at(transaction: Transaction, server: str, learner: str | None) -> float | None:
    theirs = deletions.c.digest == _digest(server, learner)
    return transaction.scalar(select(deletions.c.at).where(theirs))


def erased_from_class(
    transaction: Transaction, server: str, learners: Iterable[str]
) -> dict[str, float]:
    """When each of these last deleted their data, if that was since the last class here ended."""
    whose = {_digest(server, learner): learner for learner in learners}
    since = deletions.c.at > (erased_at(transaction, server, None) or 0)
    query = select(deletions.c.digest, deletions.c.at).where(deletions.c.digest.in_(whose), since)
    return {whose[row.digest]: row.at for row in transaction.execute(query)}


def check_not_erased(
    transaction: Transaction, who: Learner, also_in: str, since: datetime, now: datetime
) -> None:
    """Raises Erased if the server was erased after `since`, or the learner here or in `also_in`.

    Where it passes, an erasure that is under way waits for this transaction, and covers it.
    """
    if transaction.dialect.name == "postgresql":
        lock = func.pg_advisory_xact_lock_shared(ERASING, func.hashtext(who.server))
        transaction.execute(select(lock))
    digests = [_digest(who.server, None), _digest(*who), _digest(also_in, who.learner)]
    if _any_erased(transaction, digests, since, now):
        raise Erased


def erased_meanwhile(
    transaction: Transaction, server: str, learners: Collection[str], since: datetime, now: datetime
) -> bool:
    """Tells whether any of these learners deleted their data here after `since`."""
    digests = [_digest(server, each) for each in learners]
    return bool(digests) and _any_erased(transaction, digests, since, now)


def _any_erased(
    transaction: Transaction, digests: list[str], since: datetime, now: datetime
) -> bool:
    # A record from a clock that was far ahead must not lock anybody out.
    meanwhile = deletions.c.at.between(since.timestamp(), (now + CLOCKS_DIFFER).timestamp())
    found = select(deletions.c.at).where(deletions.c.digest.in_(digests), meanwhile)
    return transaction.scalar(found.limit(1)) is not None


def load_deletions(transaction: Transaction) -> dict[str, float]:
    query = select(deletions.c.digest, deletions.c.at)
    return {row.digest: row.at for row in transaction.execute(query)}


def reapply_deletions(transaction: Transaction, records: Mapping[str, float]) -> int:
    """Erases from a backup those whom load_deletions() found in a later database.

    A deletion that the backup has on record came before it, so whatever the backup holds of that
    person is new, and stays. Returns how many were erased. Follow it with scrub(), however large.
    """
    known = load_deletions(transaction)
    missed = {digest: at for digest, at in records.items() if at > known.get(digest, 0)}
    servers = union(*(select(table.c.server) for table in tables_with("server")))
    people = union(*(select(t.c.server, t.c.learner) for t in tables_with("learner")))
    present: list[tuple[str, str | None]] = [(each, None) for each in transaction.scalars(servers)]
    present += [(row.server, row.learner) for row in transaction.execute(people)]
    doomed = [each for each in present if _digest(*each) in missed]
    for server, learner in doomed:
        _delete_rows(transaction, server, learner)
    for digest, at in missed.items():
        upsert(transaction, deletions, {"digest": digest}, at=at, scrub_at=at)
    return len(doomed)


def scrub_is_due(transaction: Transaction, now: datetime) -> bool:
    waiting = select(deletions.c.digest).where(deletions.c.scrub_at <= now.timestamp())
    return transaction.scalar(waiting.limit(1)) is not None


def claim_scrub(transaction: Transaction, now: datetime) -> bool:
    """Puts the next try off, which holds if this one fails."""
    due = update(deletions).where(deletions.c.scrub_at <= now.timestamp())
    return transaction.execute(due.values(scrub_at=(now + SCRUB_WITHIN).timestamp())).rowcount > 0


def scrub(transaction: Transaction, *, however_large: bool = False) -> bool:
    """Clears what was deleted out of SQLite's files. Returns whether all of it is gone.

    secure_delete zeroes a deleted row, but not the copies left where pages were once rearranged,
    nor those in the write-ahead log. Other databases' files are their administrator's to clear.
    """
    waiting = deletions.c.scrub_at.is_not(None)
    before = transaction.execute(select(deletions.c.digest, deletions.c.at).where(waiting)).all()
    if transaction.dialect.name == "sqlite" and not _rewrite(transaction, however_large):
        return False
    for digest, at in before:
        same = matching(deletions, digest=digest, at=at)
        transaction.execute(update(deletions).where(*same).values(scrub_at=None))
    return True


def _rewrite(transaction: Transaction, however_large: bool) -> bool:
    """It steps outside the transaction, which SQLite requires, while keeping the writer's turn."""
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
