"""Whose a homework is, where channels ask for roles. No work counts in two channels."""

from collections.abc import Sequence
from enum import IntEnum

from bot.storage.coursework import Homework, Roles


class Claim(IntEnum):
    """Why a homework is a member's. Of two that count the same work, the higher keeps it."""

    WORKED_BEFORE_ROLES_WERE_KNOWN = 1
    OPEN_TO_ALL = 2
    GOT_THE_ROLE_AFTER_ITS_DEADLINE = 3
    WORKED_WHILE_THEY_HAD_THE_ROLE = 4
    HAS_THE_ROLE = 5


def claim_to(homework: Homework, roles: Roles, worked_at: Sequence[float]) -> Claim | None:
    """Gives None where it isn't theirs. `worked_at` has the times of their work on it."""
    if homework.role is None:
        return Claim.OPEN_TO_ALL
    held, set_at = roles.held.get(homework.role), homework.set_at or 0
    if held and held.until is None:
        in_time = held.since <= homework.due
        return Claim.HAS_THE_ROLE if in_time else Claim.GOT_THE_ROLE_AFTER_ITS_DEADLINE
    if held and held.until and worked_at and max(set_at, min(worked_at)) <= held.until:
        return Claim.WORKED_WHILE_THEY_HAD_THE_ROLE
    earlier = [at for at in worked_at if at < roles.known_from]
    if set_at < roles.known_from and shows_access(homework, earlier):
        return Claim.WORKED_BEFORE_ROLES_WERE_KNOWN
    return None


def shows_access(homework: Homework, worked_at: Sequence[float]) -> bool:
    """Tells whether work at these times suggests the homework's role, where roles aren't known."""
    is_finished = 0 < len(worked_at) == len(homework.items.split())
    return is_finished or any(at >= (homework.set_at or 0) for at in worked_at)


def overlap(one: Homework, other: Homework) -> bool:
    """Tells whether two channels' homework counts some of the same work."""
    return (
        one.channel != other.channel
        and (one.lesson, one.kind) == (other.lesson, other.kind)
        and not set(one.items.split()).isdisjoint(other.items.split())
    )
