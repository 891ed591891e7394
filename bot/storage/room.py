"""Shares the host's storage among servers."""

from collections import Counter

from sqlalchemy import delete, func, select

from bot.storage.database import Transaction, database_bytes, matching
from bot.storage.experiments import drop_undo_steps
from bot.storage.tables import LessonKey, arrays, cache, class_tables, experiments, learners

# Of the room that the others leave. Present work is never dropped, so the rest must stay free.
SERVER_SHARE = 0.8
WAITS_FOR_A_TAP = cache.c.kind != "line"


def make_room(transaction: Transaction, limit: int, saving: LessonKey) -> bool:
    """Holds the saving server to its share of `limit` bytes, and returns whether that worked.

    The server that uses most gives way first. None gives way to a larger one that has more than
    an equal part.
    """
    if database_bytes(transaction) <= SERVER_SHARE * limit:  # quicker to learn than the sums
        return True
    used, own = _bytes_by_server(transaction), saving.server

    def excess() -> float:
        return used[own] - SERVER_SHARE * (limit - used.total() + used[own])

    for server, taken in used.most_common():
        if excess() <= 0 or (server != own and used[own] > max(taken, limit / len(used))):
            break
        wanted = excess() if server == own else excess() / SERVER_SHARE
        used[server] -= _free_bytes(transaction, server, int(wanted) + 1, saving)
    return excess() <= 0


def _bytes_by_server(transaction: Transaction) -> Counter[str]:
    used: Counter[str] = Counter()
    for query in (
        select(arrays.c.server, func.sum(arrays.c.size)),
        select(class_tables.c.server, func.sum(class_tables.c.size)),
        select(cache.c.server, func.sum(func.length(cache.c.data))).where(WAITS_FOR_A_TAP),
    ):
        used.update({row[0]: row[1] for row in transaction.execute(query.group_by("server"))})
    return used


def _free_bytes(transaction: Transaction, server: str, wanted: int, saving: LessonKey) -> int:
    """Frees a server's cache, then the undo steps of those away for longest.

    Returns how many bytes that freed.
    """
    left, key = wanted, cache.primary_key.columns
    theirs = select(func.length(cache.c.data), *key).where(cache.c.server == server)
    for size, *which in transaction.execute(theirs.where(WAITS_FOR_A_TAP).order_by("at")).all():
        if left <= 0:
            return wanted - left
        same = matching(cache, **dict(zip(key.keys(), which, strict=True)))
        transaction.execute(delete(cache).where(*same))
        left -= size
    owner = (learners.c.server == server) & (learners.c.learner == experiments.c.learner)
    with_undo_steps = (
        select(*experiments.c[LessonKey._fields])
        .join(learners, owner)
        .where(experiments.c.server == server, experiments.c.states.contains("\n"))
        .order_by(learners.c.seen_at)
    )
    found = [LessonKey(*row) for row in transaction.execute(with_undo_steps)]
    return wanted - drop_undo_steps(transaction, found, left, saving)
