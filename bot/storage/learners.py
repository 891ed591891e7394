"""Who the learners are, and how far each has come."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from datetime import datetime

from sqlalchemy import select, update

from bot.storage.database import Transaction, insert_new, upsert
from bot.storage.tables import Learner, LessonKey, learners, member_roles, progress, rows_of
from lessons.kit.script.progress import Progress


def note_visit(
    transaction: Transaction,
    learner: Learner,
    name: str,
    now: datetime,
    is_teacher: bool = False,
    roles: Collection[str] = (),
) -> None:
    """Records a visit, and locks the learner's row, so that their writes follow one another."""
    visit = {"name": name, "seen_at": now.timestamp(), "is_teacher": is_teacher}
    if not transaction.execute(update(learners).where(rows_of(learners, learner)), visit).rowcount:
        upsert(transaction, learners, learner._asdict(), **visit, roles_known_from=0)
        for role in roles:
            insert_new(transaction, member_roles, **learner._asdict(), role=role, since=0)


def chosen_lesson(transaction: Transaction, learner: Learner) -> str | None:
    return transaction.scalar(select(learners.c.chosen_lesson).where(rows_of(learners, learner)))


def choose_lesson(transaction: Transaction, learner: Learner, lesson: str) -> None:
    transaction.execute(
        update(learners).where(rows_of(learners, learner)), {"chosen_lesson": lesson}
    )


def code_page(transaction: Transaction, learner: Learner) -> str | None:
    return transaction.scalar(select(learners.c.code_page).where(rows_of(learners, learner)))


def choose_code_page(transaction: Transaction, learner: Learner, name: str) -> None:
    transaction.execute(update(learners).where(rows_of(learners, learner)), {"code_page": name})


def latest_lessons(transaction: Transaction, learner: Learner) -> list[str]:
    """Lists the lessons that they have worked in, the latest first."""
    theirs = select(progress.c.lesson).where(rows_of(progress, learner))
    return list(transaction.scalars(theirs.order_by(progress.c.changed_at.desc())))


def load_progress(transaction: Transaction, whose: LessonKey) -> Progress:
    saved = transaction.scalar(select(progress.c.progress).where(rows_of(progress, whose)))
    return Progress.model_validate_json(saved) if saved else Progress()


def load_all_progress(transaction: Transaction, learner: Learner) -> dict[str, Progress]:
    """Loads a learner's progress in each lesson, by the lesson's name."""
    query = select(progress.c.lesson, progress.c.progress).where(rows_of(progress, learner))
    rows = transaction.execute(query.order_by(progress.c.lesson))
    return {row.lesson: Progress.model_validate_json(row.progress) for row in rows}


def save_progress(transaction: Transaction, whose: LessonKey, changed: Progress) -> None:
    """Replaces saved progress, without counting as a move in the lesson."""
    theirs = update(progress).where(rows_of(progress, whose))
    transaction.execute(theirs, {"progress": changed.model_dump_json()})


@contextmanager
def changing_progress(
    transaction: Transaction, whose: LessonKey, now: datetime
) -> Iterator[Progress]:
    current = load_progress(transaction, whose)
    yield current
    saved = current.model_dump_json()
    upsert(transaction, progress, whose._asdict(), progress=saved, changed_at=now.timestamp())
