"""A class's work in a fixed number of queries, and what was written into its gradebook."""

from collections.abc import Mapping, Sequence

from sqlalchemy import bindparam, delete, func, insert, select

from bot.storage.classes import change_class, load_names, load_roster
from bot.storage.coursework import LmsScore, Records, SavedProgress
from bot.storage.database import Transaction, fetch, matching, upsert
from bot.storage.erasure import erased_from_class
from bot.storage.hand_ins import load_hand_ins
from bot.storage.homework import load_entries, load_homework, load_submissions
from bot.storage.roles import load_roles
from bot.storage.tables import (
    homework_entries,
    learners,
    live_entries,
    lms_maxima,
    lms_scores,
    progress,
    roster,
)


def load_records(
    transaction: Transaction, server: str, learner: str | None = None, teacher: str | None = None
) -> Records:
    """Loads a class's work, or one learner's. `teacher` is a member known to be one just now."""
    names = {} if learner else load_names(transaction, server)
    whose = matching(progress, server=server, learner=learner)
    return Records(
        names=names,
        roster={} if learner else load_roster(transaction, server),
        progress=fetch(transaction, SavedProgress, progress, *whose),
        homework=load_homework(transaction, server),
        entries=load_entries(transaction, server, learner=learner),
        submissions=load_submissions(transaction, server, learner=learner),
        hand_ins=load_hand_ins(transaction, server, learner),
        live_questions_joined={} if learner else _joined(transaction, server),
        roles=load_roles(transaction, server, learner),
        ungraded=set() if learner else load_ungraded(transaction, server, teacher),
        started_again={} if learner else erased_from_class(transaction, server, names),
    )


def load_ungraded(transaction: Transaction, server: str, teacher: str | None = None) -> set[str]:
    """Finds the teachers, except any on the roster or given a score or an extension."""
    entries = homework_entries.c
    granted = entries.override.is_not(None) | entries.extended_to.is_not(None)
    query = select(learners.c.learner).where(
        learners.c.server == server,
        learners.c.is_teacher | (learners.c.learner == teacher),
        learners.c.learner.not_in(select(roster.c.learner).where(roster.c.server == server)),
        learners.c.learner.not_in(select(entries.learner).where(entries.server == server, granted)),
    )
    return set(transaction.scalars(query))


def _joined(transaction: Transaction, server: str) -> dict[str, int]:
    query = select(live_entries.c.learner, func.count()).where(live_entries.c.server == server)
    return {row[0]: row[1] for row in transaction.execute(query.group_by(live_entries.c.learner))}


def load_lms_scores(transaction: Transaction, server: str) -> list[LmsScore]:
    return fetch(transaction, LmsScore, lms_scores, lms_scores.c.server == server)


def save_lms_scores(
    transaction: Transaction, server: str, scores: Sequence[LmsScore], gone: Sequence[LmsScore]
) -> None:
    """Saves scores, and forgets those `gone`. It skips anyone off the roster, who may be erased."""
    roster = load_roster(transaction, server)
    change_class(transaction, server)
    same = (column == bindparam(column.name) for column in lms_scores.primary_key)
    if rows := [{"server": server, **dict(each)} for each in (*scores, *gone)]:
        transaction.execute(delete(lms_scores).where(*same), rows)
    if rows := [{"server": server, **dict(each)} for each in scores if each.learner in roster]:
        transaction.execute(insert(lms_scores), rows)


def load_lms_maxima(transaction: Transaction, server: str) -> dict[str, float]:
    rows = transaction.execute(select(lms_maxima).where(lms_maxima.c.server == server))
    return {row.item: row.most for row in rows}


def save_lms_maxima(transaction: Transaction, server: str, maxima: Mapping[str, float]) -> None:
    for item, most in maxima.items():
        upsert(transaction, lms_maxima, {"server": server, "item": item}, most=most)
