"""The bot's own records: interactions that it has applied, and notes to itself."""

from datetime import datetime, timedelta

from sqlalchemy import delete, select

from bot.storage.database import Transaction, insert_new
from bot.storage.errors import Repeated
from bot.storage.tables import interactions, keepsakes, memos

# Far longer than the 15 minutes for which an interaction can be answered.
INTERACTIONS_KEPT = timedelta(hours=2)
REPLIES_KEPT = timedelta(days=7)


def claim_interaction(transaction: Transaction, interaction: str, now: datetime) -> None:
    if not insert_new(transaction, interactions, id=interaction, at=now.timestamp()):
        raise Repeated


def forget_stale(transaction: Transaction, now: datetime) -> None:
    answered = interactions.c.at < (now - INTERACTIONS_KEPT).timestamp()
    transaction.execute(delete(interactions).where(answered))
    unshared = (keepsakes.c.kind == "reply") & (keepsakes.c.at < (now - REPLIES_KEPT).timestamp())
    transaction.execute(delete(keepsakes).where(unshared))


def read_memo(transaction: Transaction, name: str) -> str | None:
    return transaction.scalar(select(memos.c.value).where(memos.c.name == name))
