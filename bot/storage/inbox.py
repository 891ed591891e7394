"""Questions that learners have passed on to their teachers, and the replies."""

from sqlalchemy import insert, select, update

from bot.storage.classes import change_class
from bot.storage.database import Transaction, fetch, matching
from bot.storage.tables import Learner, learners, passed_questions, rows_of
from lessons.kit.reply import Message


class PassedQuestion(Message):
    server: str
    learner: str
    id: str
    channel: str
    question: str
    asked_at: float
    reply: str | None = None  # None while it is open; empty where it was closed without one


def pass_question(transaction: Transaction, question: PassedQuestion) -> None:
    change_class(transaction, question.server)
    transaction.execute(insert(passed_questions), question.model_dump())


def questions_of(transaction: Transaction, learner: Learner) -> list[PassedQuestion]:
    """Lists a learner's questions, newest first."""
    found = fetch(transaction, PassedQuestion, passed_questions, rows_of(passed_questions, learner))
    return sorted(found, key=lambda each: -each.asked_at)


def open_questions(transaction: Transaction, server: str) -> list[PassedQuestion]:
    """Lists the questions that have no reply yet, oldest first."""
    waiting = passed_questions.c.server == server, passed_questions.c.reply.is_(None)
    found = fetch(transaction, PassedQuestion, passed_questions, *waiting)
    return sorted(found, key=lambda each: each.asked_at)


def name_of_asker(transaction: Transaction, question: PassedQuestion) -> str:
    asker = rows_of(learners, Learner(question.server, question.learner))
    return transaction.scalar(select(learners.c.name).where(asker)) or question.learner


def close_question(
    transaction: Transaction, server: str, which: str, reply: str
) -> PassedQuestion | None:
    """Saves the reply. Returns None if it wasn't open, so that only one teacher's is sent."""
    same = matching(passed_questions, server=server, id=which)
    still_open = update(passed_questions).where(*same, passed_questions.c.reply.is_(None))
    if not transaction.execute(still_open.values(reply=reply)).rowcount:
        return None
    return fetch(transaction, PassedQuestion, passed_questions, *same)[0]
