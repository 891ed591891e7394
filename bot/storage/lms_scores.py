"""The scores that /class lms wrote, so that it can tell them from a teacher's own."""

from collections.abc import Sequence

from sqlalchemy import bindparam, delete, insert

from bot.storage.classes import change_class, load_roster
from bot.storage.coursework import LmsScore
from bot.storage.database import Transaction
from bot.storage.rows import fetch
from bot.storage.tables import lms_scores


def load_lms_scores(transaction: Transaction, server: str) -> list[LmsScore]:
    return fetch(transaction, LmsScore, lms_scores, lms_scores.c.server == server)


def save_lms_scores(transaction: Transaction, server: str, scores: Sequence[LmsScore]) -> None:
    """Leaves out whoever is no longer on the roster: they may just have been erased."""
    roster = load_roster(transaction, server)
    if rows := [{"server": server, **dict(each)} for each in scores if each.learner in roster]:
        change_class(transaction, server)
        same = (column == bindparam(column.name) for column in lms_scores.primary_key)
        transaction.execute(delete(lms_scores).where(*same), rows)
        transaction.execute(insert(lms_scores), rows)
