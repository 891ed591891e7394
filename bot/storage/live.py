"""Live questions, and each learner's votes and run."""

from typing import Literal, TypeAlias

from sqlalchemy import Update, func, insert, select, update

from bot.storage.classes import change_class
from bot.storage.database import Transaction, fetch, matching, upsert
from bot.storage.tables import learners, live_entries, live_questions
from lessons.kit.reply import Message

Phase: TypeAlias = Literal[
    "first-vote", "first-tally", "second-vote", "second-tally", "run", "results", "closed"
]

LESSON_SECONDS = 3 * 3600  # no lesson lasts longer


class Live(Message):
    server: str
    id: str
    channel: str
    plan: str
    phase: Phase = "first-vote"
    post: str | None = None  # this phase's


class LiveEntry(Message):
    learner: str
    first_vote: int | None
    second_vote: int | None
    run: str | None


def find_live(transaction: Transaction, server: str, channel: str) -> Live | None:
    """Finds the channel's open question. It has one at the most."""
    here = matching(live_questions, server=server, channel=channel)
    found = fetch(transaction, Live, live_questions, *here, live_questions.c.phase != "closed")
    return found[0] if found else None


def open_live(transaction: Transaction, live: Live) -> None:
    change_class(transaction, live.server)
    here = matching(live_questions, server=live.server, channel=live.channel)
    transaction.execute(
        update(live_questions).where(*here).values(phase="closed", plan="", stale=False)
    )
    transaction.execute(insert(live_questions), live.model_dump() | {"stale": False})


def move_live(transaction: Transaction, live: Live, to: Phase) -> bool:
    moving = _changing(live).where(live_questions.c.phase == live.phase)
    return transaction.execute(moving.values(phase=to, post=None, stale=False)).rowcount == 1


def note_live_post(transaction: Transaction, live: Live, post: str | None) -> None:
    still = live_questions.c.phase == live.phase
    transaction.execute(_changing(live).where(still).values(post=post))


def mark_stale(transaction: Transaction, live: Live) -> None:
    still_open = live_questions.c.phase != "closed"
    transaction.execute(_changing(live).where(still_open).values(stale=True))


def stale_channels(transaction: Transaction) -> list[tuple[str, str]]:
    """Servers and channels where a post's counts are behind."""
    query = select(live_questions.c.server, live_questions.c.channel).where(
        live_questions.c.stale, live_questions.c.post.is_not(None)
    )
    return [(row.server, row.channel) for row in transaction.execute(query)]


def claim_stale(transaction: Transaction, server: str, channel: str) -> Live | None:
    live = find_live(transaction, server, channel)
    if live is None or live.post is None:
        return None
    claim = _changing(live).where(live_questions.c.stale).values(stale=False)
    return live if transaction.execute(claim).rowcount == 1 else None


def latest_teachers(transaction: Transaction, server: str) -> list[str]:
    """Lists the teachers of the server's latest lesson. A question doesn't record who leads it."""
    teachers = matching(learners, server=server, is_teacher=True)
    latest = select(func.max(learners.c.seen_at)).where(*teachers).correlate(None).scalar_subquery()
    were_there = learners.c.seen_at >= latest - LESSON_SECONDS
    return list(transaction.scalars(select(learners.c.learner).where(*teachers, were_there)))


def load_live_entries(transaction: Transaction, live: Live) -> list[LiveEntry]:
    wanted = matching(live_entries, server=live.server, question=live.id)
    return fetch(transaction, LiveEntry, live_entries, *wanted)


def save_live_entry(
    transaction: Transaction, live: Live, learner: str, **values: int | str
) -> None:
    key = {"server": live.server, "question": live.id, "learner": learner}
    upsert(transaction, live_entries, key, **values)
    mark_stale(transaction, live)


def _changing(live: Live) -> Update:
    return update(live_questions).where(*matching(live_questions, server=live.server, id=live.id))
