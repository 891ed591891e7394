"""Whose a homework is, where channels ask for roles. No work counts in two channels."""

import math
from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple

from bot.storage.coursework import Homework, Roles


class Ground(IntEnum):
    """Why a homework is a member's, from the weakest reason to the strongest."""

    WORKED_BEFORE_ROLES_WERE_KNOWN = 1
    OPEN_TO_ALL = 2
    ROLE = 3


class Claim(NamedTuple):
    homework: Homework
    ground: Ground
    since: float  # when it became theirs
    begun: float  # when they first worked on it after that


def claim_to(homework: Homework, roles: Roles, worked_at: Sequence[float]) -> Claim | None:
    """Says why a homework is a member's, or None. `worked_at` has the times of their work."""
    held, set_at = roles.held.get(homework.role or ""), homework.set_at or 0

    def claim(ground: Ground, since: float) -> Claim:
        begun = min((at for at in worked_at if at >= since), default=math.inf)
        return Claim(homework, ground, since, begun)

    # Whoever has lost the role keeps what they had worked on.
    if held and (held.until is None or max(set_at, min(worked_at, default=math.inf)) <= held.until):
        return claim(Ground.ROLE, max(set_at, held.since))
    if homework.role is None or homework.role_lifted_at:
        return claim(Ground.OPEN_TO_ALL, homework.role_lifted_at or set_at)
    earlier = [at for at in worked_at if at < roles.known_from]
    if set_at < roles.known_from and shows_access(homework, earlier):
        return Claim(homework, Ground.WORKED_BEFORE_ROLES_WERE_KNOWN, set_at, math.inf)
    return None


def keeper_of(item: str, claims: Sequence[Claim]) -> Homework:
    """Picks the homework in which a step, question or exercise counts.

    None that became theirs after they had begun can take it, so a score never moves.
    """
    counting = [each for each in claims if item in each.homework.items.split()]
    begun = min(each.begun for each in counting)
    in_time = (each for each in counting if each.since <= begun)
    return max(in_time, key=lambda each: (each.ground, -each.homework.number)).homework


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


def are_rivals(one: Homework, other: Homework) -> bool:
    """Tells whether they are for different sections, and count some of the same work."""
    return one.role != other.role and overlap(one, other)
