"""A server's settings, its channels, its own lessons and its roster."""

from collections.abc import Mapping
from typing import NamedTuple

from sqlalchemy import Text, bindparam, delete, func, select, update

from bot.storage.database import Transaction, fetch, insert_new, matching, upsert
from bot.storage.tables import channels, class_tables, classes, learners, own_lessons, roster
from lessons.kit.reply import Message


class ClassSettings(Message):
    teacher_role: str | None = None
    category: str | None = None
    zone: str | None = None


class Binding(Message):
    channel: str
    lesson: str
    public: bool = False
    locked: str = ""
    role: str | None = None
    welcome: str | None = None


class OwnLesson(Message):
    lesson: str
    lab: str
    source: str
    script: str


class ChannelRules(NamedTuple):
    """What a teacher has set for a channel. All is None in a server that has set nothing."""

    teacher_role: str | None = None
    lesson: str | None = None
    public: bool | None = None
    locked: str | None = None
    role: str | None = None
    script: str | None = None  # the server's own version of the lesson
    table: str | None = None  # the label of the channel's table
    table_seen: bool | None = None


_THIS_CHANNEL = (channels.c.server == classes.c.server) & (
    channels.c.channel == bindparam("channel")
)
_ITS_LESSON = (own_lessons.c.server == classes.c.server) & (
    own_lessons.c.lesson == func.coalesce(channels.c.lesson, bindparam("named", type_=Text))
)
_ITS_TABLE = (class_tables.c.server == classes.c.server) & (
    class_tables.c.channel == bindparam("channel")
)
_RULES = (
    select(
        classes.c.teacher_role,
        *channels.c["lesson", "public", "locked", "role"],
        own_lessons.c.script,
        *class_tables.c["label", "seen"],
    )
    .select_from(
        classes.outerjoin(channels, _THIS_CHANNEL)
        .outerjoin(own_lessons, _ITS_LESSON)
        .outerjoin(class_tables, _ITS_TABLE)
    )
    .where(classes.c.server == bindparam("server"))
)


def rules_of(
    transaction: Transaction, server: str, channel: str, named: str | None
) -> ChannelRules:
    """Loads a channel's rules in one query. `named` is the lesson that its name suggests."""
    row = transaction.execute(_RULES, {"server": server, "channel": channel, "named": named})
    return ChannelRules(*(row.first() or ()))


def load_class(transaction: Transaction, server: str) -> ClassSettings:
    found = fetch(transaction, ClassSettings, classes, classes.c.server == server)
    return found[0] if found else ClassSettings()


def change_class(transaction: Transaction, server: str, **changes: str) -> None:
    """Creates or changes the class's row, and locks it, so teachers' writes follow one another."""
    insert_new(transaction, classes, server=server, assigned=0)
    mine = update(classes).where(classes.c.server == server)
    transaction.execute(mine.values(assigned=classes.c.assigned, **changes))


def load_bindings(transaction: Transaction, server: str) -> dict[str, Binding]:
    found = fetch(transaction, Binding, channels, channels.c.server == server)
    return {binding.channel: binding for binding in found}


def save_binding(transaction: Transaction, server: str, binding: Binding) -> None:
    change_class(transaction, server)
    key = {"server": server, "channel": binding.channel}
    upsert(transaction, channels, key, **binding.model_dump(exclude={"channel"}))


def note_welcome(transaction: Transaction, server: str, channel: str, post: str) -> None:
    mine = matching(channels, server=server, channel=channel)
    transaction.execute(update(channels).where(*mine).values(welcome=post))


def load_own_lessons(transaction: Transaction, server: str) -> dict[str, OwnLesson]:
    found = fetch(transaction, OwnLesson, own_lessons, own_lessons.c.server == server)
    return {own.lesson: own for own in found if own.script}


def load_labs(transaction: Transaction, server: str) -> dict[str, str]:
    """The lab of each lesson that the class has uploaded, removed or not, by the lesson's name."""
    query = select(*own_lessons.c["lesson", "lab"]).where(own_lessons.c.server == server)
    return {row.lesson: row.lab for row in transaction.execute(query)}


def remove_own_lesson(transaction: Transaction, server: str, lesson: str) -> None:
    """Empties a lesson. Its name and lab stay, since learners' saved states go by that name."""
    mine = matching(own_lessons, server=server, lesson=lesson)
    transaction.execute(update(own_lessons).where(*mine).values(source="", script=""))


def save_own_lesson(transaction: Transaction, server: str, own: OwnLesson) -> None:
    change_class(transaction, server)
    key = {"server": server, "lesson": own.lesson}
    upsert(transaction, own_lessons, key, **own.model_dump(exclude={"lesson"}))


def load_names(transaction: Transaction, server: str) -> dict[str, str]:
    query = select(learners.c.learner, learners.c.name).where(learners.c.server == server)
    return {row.learner: row.name for row in transaction.execute(query)}


def load_roster(transaction: Transaction, server: str) -> dict[str, str]:
    query = select(roster.c.learner, roster.c.student_id).where(roster.c.server == server)
    return {row.learner: row.student_id for row in transaction.execute(query)}


def change_roster(transaction: Transaction, server: str, ids: Mapping[str, str | None]) -> None:
    """Sets members' student ids. None takes a member off the roster."""
    change_class(transaction, server)
    for learner, student_id in ids.items():
        key = {"server": server, "learner": learner}
        if student_id is None:
            transaction.execute(delete(roster).where(*matching(roster, **key)))
        else:
            upsert(transaction, roster, key, student_id=student_id)
