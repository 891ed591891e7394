"""Homework, what a teacher has granted each learner, and what each has handed in."""

import json
import secrets
from collections.abc import Sequence
from datetime import datetime
from typing import Any

from sqlalchemy import Update, insert, select, update

from bot.storage.classes import change_class
from bot.storage.coursework import Entry, Homework, Kind, Submission
from bot.storage.database import Transaction, fetch, matching, upsert
from bot.storage.tables import Learner, classes, homework, homework_entries, learners, submissions


def add_homework(transaction: Transaction, draft: Homework) -> Homework:
    change_class(transaction, draft.server)
    counting = update(classes).where(classes.c.server == draft.server)
    counted = counting.values(assigned=classes.c.assigned + 1).returning(classes.c.assigned)
    added = draft.model_copy(update={"number": transaction.scalar(counted)})
    transaction.execute(insert(homework), added.model_dump() | {"secret": secrets.token_hex(32)})
    return added


def load_homework(
    transaction: Transaction, server: str, number: int | None = None
) -> list[Homework]:
    """Loads a server's homework, or one by its number, which finds a withdrawn one too."""
    wanted = matching(homework, server=server, number=number, withdrawn=None if number else False)
    return fetch(transaction, Homework, homework, *wanted)


def homework_in(transaction: Transaction, server: str, lesson: str, kind: Kind) -> list[Homework]:
    wanted = matching(homework, server=server, lesson=lesson, kind=kind, withdrawn=False)
    return fetch(transaction, Homework, homework, *wanted)


def challenge_takers(transaction: Transaction, asker: Learner) -> list[tuple[Homework, str]]:
    """Pairs each challenge with the asker, on any of their servers, and here with everyone."""
    near = (learners.c.server == asker.server) | (learners.c.learner == asker.learner)
    people = transaction.execute(select(learners.c.server, learners.c.learner).where(near)).all()
    servers = homework.c.server.in_({server for server, _ in people})
    wanted = matching(homework, kind="challenge", withdrawn=False)
    return [
        (each, learner)
        for each in fetch(transaction, Homework, homework, servers, *wanted)
        for server, learner in people
        if server == each.server
    ]


def change_homework(transaction: Transaction, which: Homework, **changes: object) -> Homework:
    transaction.execute(_changing(which).values(**changes))
    return which.model_copy(update=changes)


def secret_of(transaction: Transaction, which: Homework) -> str:
    mine = matching(homework, server=which.server, number=which.number)
    return transaction.execute(select(homework.c.secret).where(*mine)).scalar_one()


def due_for_reminder(transaction: Transaction, now: datetime) -> list[Homework]:
    """Lists homework whose reminder is due. A withdrawn one's waits, in case it comes back."""
    waiting = homework.c.remind_at <= now.timestamp(), ~homework.c.withdrawn
    return fetch(transaction, Homework, homework, *waiting)


def move_reminder(transaction: Transaction, which: Homework, to: float | None) -> bool:
    """Moves the reminder, and tells whether it did: not if it changed since `which` was read."""
    as_read = homework.c.remind_at == which.remind_at, ~homework.c.withdrawn
    return transaction.execute(_changing(which).where(*as_read).values(remind_at=to)).rowcount == 1


def load_entries(
    transaction: Transaction, server: str, number: int | None = None, learner: str | None = None
) -> list[Entry]:
    wanted = matching(homework_entries, server=server, homework=number, learner=learner)
    return fetch(transaction, Entry, homework_entries, *wanted)


def change_entry(
    transaction: Transaction, which: Homework, learner: str, **changes: object
) -> None:
    key = {"server": which.server, "learner": learner, "homework": which.number}
    upsert(transaction, homework_entries, key, **changes)


def load_submissions(
    transaction: Transaction, server: str, number: int | None = None, learner: str | None = None
) -> list[Submission]:
    wanted = matching(submissions, server=server, homework=number, learner=learner)
    return fetch(transaction, Submission, submissions, *wanted)


def save_submission(
    transaction: Transaction, server: str, submission: Submission, influences: Sequence[float] = ()
) -> None:
    values = submission.model_dump() | {"pulls": json.dumps(influences) if influences else None}
    key = {name: values.pop(name) for name in ("learner", "homework", "run")}
    upsert(transaction, submissions, {"server": server, **key}, **values)


def load_influences(transaction: Transaction, server: str, entry: Submission) -> list[float]:
    which = matching(
        submissions, server=server, **entry.model_dump(include={"learner", "homework", "run"})
    )
    return list(
        json.loads(transaction.execute(select(submissions.c.pulls).where(*which)).scalar_one())
    )


def sealed(transaction: Transaction, row: dict[str, Any], now: datetime) -> dict[str, Any]:
    """Takes out of a submission's row what a competition keeps until that learner's deadline."""
    server, number = row["server"], row["homework"]
    which = matching(homework, server=server, number=number, kind="competition")
    if (due := transaction.scalar(select(homework.c.due).where(*which))) is None:
        return row
    entries = load_entries(transaction, server, number, row["learner"])
    if now.timestamp() > max([due, *(each.extended_to or 0 for each in entries)]):
        return row
    return row | dict.fromkeys(("gain", "final", "pulls"), "sealed until the deadline")


def _changing(which: Homework) -> Update:
    return update(homework).where(*matching(homework, server=which.server, number=which.number))
