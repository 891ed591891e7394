"""Members' roles, as their commands show them. Discord tells the bot of them in no other way."""

from collections.abc import Set
from datetime import datetime

from sqlalchemy import bindparam, select, update

from bot.storage.coursework import Held, Roles
from bot.storage.database import Transaction, insert_new, matching
from bot.storage.tables import Learner, learners, member_roles, rows_of

_SAME_MEMBER = (member_roles.c.server == learners.c.server) & (
    member_roles.c.learner == learners.c.learner
)
_PRESENT_ROLES = (
    select(learners.c.roles_known_from, member_roles.c.role)
    .outerjoin(member_roles, _SAME_MEMBER & member_roles.c.until.is_(None))
    .where(learners.c.server == bindparam("server"), learners.c.learner == bindparam("learner"))
)


def has_other_roles(transaction: Transaction, learner: Learner, roles: Set[str]) -> bool:
    """Tells whether a known member's record needs note_roles(). Every command asks this."""
    if not (rows := transaction.execute(_PRESENT_ROLES, learner._asdict()).all()):
        return False
    return rows[0].roles_known_from is None or roles != {row.role for row in rows if row.role}


def note_roles(transaction: Transaction, learner: Learner, roles: Set[str], now: datetime) -> None:
    """Records the roles that a member has now, unless nothing else is kept about them."""
    member = select(learners.c.roles_known_from).where(rows_of(learners, learner))
    if (row := transaction.execute(member.with_for_update()).first()) is None:
        return
    since = now.timestamp()
    if row.roles_known_from is None:
        transaction.execute(
            update(learners).where(rows_of(learners, learner)).values(roles_known_from=since)
        )
        since = 0
    theirs = update(member_roles).where(rows_of(member_roles, learner))
    is_held = member_roles.c.role.in_(roles)
    transaction.execute(theirs.where(is_held).values(until=None))
    lost = theirs.where(~is_held, member_roles.c.until.is_(None))
    transaction.execute(lost.values(until=now.timestamp()))
    for role in roles:
        insert_new(transaction, member_roles, **learner._asdict(), role=role, since=since)


def load_roles(transaction: Transaction, server: str, learner: str | None) -> dict[str, Roles]:
    """Loads members' roles, except teachers', who work in every channel, and unknown ones."""
    query = (
        select(
            *learners.c["learner", "roles_known_from"], *member_roles.c["role", "since", "until"]
        )
        .outerjoin(member_roles, _SAME_MEMBER)
        .where(*matching(learners, server=server, learner=learner))
        .where(learners.c.roles_known_from.is_not(None), ~learners.c.is_teacher)
    )
    found: dict[str, Roles] = {}
    for row in transaction.execute(query):
        if row.learner not in found:
            found[row.learner] = Roles(known_from=row.roles_known_from)
        if row.role:
            found[row.learner].held[row.role] = Held(since=row.since, until=row.until)
    return found
