"""A learner's experiment: its state, the states before it, and the arrays that they name."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from sqlalchemy import ColumnElement, delete, func, insert, select, update

from bot.storage.class_tables import load_tables
from bot.storage.database import Transaction, insert_new
from bot.storage.errors import Conflict, OverQuota
from bot.storage.tables import LessonKey, arrays, experiments, rows_of
from lessons.kit.array_store import references_in

STATE_FORMAT = 1
SMALL_BYTES = 2**19
UNDO_STEPS = 10
QUOTA_BYTES = 200 * 2**20  # for each learner in each server


class Experiment(NamedTuple):
    revision: int = 0
    states: Sequence[str] = ()  # JSON, oldest first


def load_experiment(transaction: Transaction, whose: LessonKey) -> Experiment:
    query = select(experiments.c.revision, experiments.c.states).where(rows_of(experiments, whose))
    row = transaction.execute(query).first()
    return Experiment(row.revision, row.states.split("\n")) if row else Experiment()


def load_arrays(transaction: Transaction, whose: LessonKey, state: str) -> dict[str, bytes]:
    """Gives the arrays that the text names: the learner's own, and their class's tables."""
    wanted = references_in(state)
    own = _own_arrays(transaction, whose, wanted)
    return own | load_tables(transaction, whose.server, wanted - own.keys())


def load_small_arrays(transaction: Transaction, whose: LessonKey, state: str) -> dict[str, bytes]:
    """Gives the learner's own arrays that are small enough to wait in the queue with a job."""
    return _own_arrays(transaction, whose, references_in(state), arrays.c.size <= SMALL_BYTES)


def _own_arrays(
    transaction: Transaction, whose: LessonKey, wanted: set[str], *conditions: ColumnElement[bool]
) -> dict[str, bytes]:
    if not wanted:
        return {}
    query = select(arrays.c.reference, arrays.c.data).where(
        rows_of(arrays, whose), arrays.c.reference.in_(wanted), *conditions
    )
    return {row.reference: row.data for row in transaction.execute(query)}


def save_experiment(
    transaction: Transaction, whose: LessonKey, changed: Experiment, blobs: Mapping[str, bytes]
) -> None:
    """Saves `changed`, which has the revision that was loaded, with the arrays that are new.

    Over the learner's quota, their old undo steps go, in every lesson. The newest one stays on top
    of the quota, since the reply may say that /undo takes this back.
    """
    states = list(changed.states[-UNDO_STEPS - 1 :])
    _replace_states(transaction, whose, changed.revision, states)
    stored = _sizes(transaction, whose)
    for reference in (references_in("".join(states)) & blobs.keys()) - stored.keys():
        row = {"reference": reference, "size": len(blobs[reference]), "data": blobs[reference]}
        transaction.execute(insert(arrays), whose._asdict() | row)
    _delete_unused(transaction, whose, states, stored)
    if not blobs:
        return
    theirs = select(func.sum(arrays.c.size)).where(rows_of(arrays, whose.owner))
    if (excess := (transaction.scalar(theirs) or 0) - QUOTA_BYTES) > 0:
        lessons = select(experiments.c.lesson).where(rows_of(experiments, whose.owner))
        in_lessons = [whose._replace(lesson=each) for each in transaction.scalars(lessons)]
        excess = drop_undo_steps(transaction, in_lessons, excess, whose)
        only_for_undo = references_in("".join(states[-2:])) - references_in(states[-1])
        if excess > sum(stored.get(reference, 0) for reference in only_for_undo):
            raise OverQuota


def drop_undo_steps(
    transaction: Transaction, in_order: list[LessonKey], excess: int, saving: LessonKey
) -> int:
    """Frees up to `excess` bytes, oldest steps first, and returns how many are still too many.

    The experiment that is being saved comes last, and keeps one step.
    """
    for whose in sorted(in_order, key=lambda each: each == saving):
        if excess <= 0:
            break
        revision, states = load_experiment(transaction, whose)
        sizes, first, freed = _sizes(transaction, whose), 0, 0
        for start in range(1, len(states) - 1 if whose == saving else len(states)):
            unused = sizes.keys() - references_in("".join(states[start:]))
            if freed < excess and (more := sum(map(sizes.__getitem__, unused))) > freed:
                first, freed = start, more
        if first:
            _replace_states(transaction, whose, revision, list(states[first:]))
            _delete_unused(transaction, whose, states[first:], sizes)
        excess -= freed
    return excess


def _sizes(transaction: Transaction, whose: LessonKey) -> dict[str, int]:
    query = select(arrays.c.reference, arrays.c.size).where(rows_of(arrays, whose))
    return {row.reference: row.size for row in transaction.execute(query)}


def _delete_unused(
    transaction: Transaction, whose: LessonKey, states: Sequence[str], stored: Mapping[str, int]
) -> None:
    if unused := stored.keys() - references_in("".join(states)):
        transaction.execute(
            delete(arrays).where(rows_of(arrays, whose), arrays.c.reference.in_(unused))
        )


def _replace_states(
    transaction: Transaction, whose: LessonKey, revision: int, states: list[str]
) -> None:
    values = {"revision": revision + 1, "format": STATE_FORMAT, "states": "\n".join(states)}
    if revision == 0:
        saved = insert_new(transaction, experiments, **whose._asdict(), **values)
    else:
        unchanged = rows_of(experiments, whose) & (experiments.c.revision == revision)
        saved = transaction.execute(update(experiments).where(unchanged), values).rowcount == 1
    if not saved:
        raise Conflict
