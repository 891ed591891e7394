"""Which lesson a command belongs to, and what the caller may do there."""

import re
import unicodedata
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

from bot.service.guild import mention
from bot.service.request import Caller
from bot.storage.classes import Binding, rules_of
from bot.storage.database import Database
from bot.storage.learners import chosen_lesson
from bot.work.jobs import lesson_from
from lessons.catalog import Catalog
from lessons.kit.reply import Button, Refusal
from lessons.kit.script.lesson import Lesson
from lessons.kit.text import listed

CHANNEL_LINK = re.compile(r"\*\*#([a-z0-9-]+)\*\*")  # finds what channel_link writes
IN_A_SERVER = (
    "*Teachers here can see your name, your steps, your answers and your scores. "
    "`/mydata export` shows all that I keep.*"
)
IN_A_DIRECT_MESSAGE = (
    "*No teacher can see what you do in a direct message. `/mydata export` shows all that I keep.*"
)


@dataclass(frozen=True)
class Channel:
    lesson: Lesson | None
    is_teacher: bool = False
    public: bool = False  # whether everyone in the channel sees the lab's replies
    needs_role: str | None = None  # a role that the caller lacks, and so may only watch
    as_written: Lesson | None = None  # the lesson without the channel's locks
    table: str | None = None  # the label of the table that a teacher gave it
    table_seen: bool = False  # by any learner


def lesson_named_by(channel_name: str, lessons: Iterable[str]) -> str | None:
    """Finds the lesson in a channel's name, which may be decorated: 🧠┃06-dropout is dropout."""
    words = re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", channel_name).casefold())
    while words and words[0].isdigit():
        del words[0]
    return name if (name := "-".join(words)) in lessons else None


def with_named_channels(
    saved: Mapping[str, Binding], names: Mapping[str, str], catalog: Catalog
) -> dict[str, Binding]:
    """A binding for each channel there is: the saved one, or else what its name suggests."""
    return {
        channel: saved.get(channel)
        or Binding(channel=channel, lesson=lesson_named_by(name, catalog.lessons) or "")
        for channel, name in names.items()
    }


def channels_of(lesson: str, bindings: Mapping[str, Binding], saved: Collection[str]) -> list[str]:
    """Lists the channels that teach a lesson. Those that a teacher has bound come first."""
    found = [channel for channel, each in bindings.items() if each.lesson == lesson]
    return sorted(found, key=lambda channel: channel not in saved)


async def find_channel(
    database: Database, catalog: Catalog, caller: Caller, button_lesson: str | None = None
) -> Channel:
    if caller.is_direct:
        name = button_lesson or await database.read(lambda tx: chosen_lesson(tx, caller.learner))
        lesson = catalog.lessons.get(name or "")
        return Channel(lesson, as_written=lesson)
    named = lesson_named_by(caller.channel_name, catalog.lessons)
    rules = await database.read(lambda tx: rules_of(tx, caller.server, caller.channel, named))
    name = named if rules.lesson is None else rules.lesson
    lesson = lesson_from(rules.script) if rules.script else catalog.lessons.get(name or "")
    lesson = _with_table(lesson, rules.table) if lesson and rules.table else lesson
    is_teacher = caller.manages_server or rules.teacher_role in caller.roles
    return Channel(
        _with_locks(lesson, rules.locked) if lesson and rules.locked else lesson,
        is_teacher=is_teacher,
        public=bool(rules.public),
        needs_role=None if is_teacher or rules.role in caller.roles else rules.role,
        as_written=lesson,
        table=rules.table,
        table_seen=bool(rules.table_seen),
    )


_with_table = lru_cache(maxsize=64)(Lesson.with_table)


@lru_cache(maxsize=64)
def _with_locks(lesson: Lesson, locked: str) -> Lesson:
    return lesson.with_locks(name for name in locked.split() if name in lesson.settings)


def channel_link(lesson: str) -> str:
    """Writes a lesson's name in the form that links.py turns into a link to its channel."""
    return f"**#{lesson}**"


def lesson_buttons(lessons: Iterable[str]) -> tuple[Button, ...]:
    return tuple(Button(label=name, line=f"/lesson {name}") for name in lessons)


def pointer(caller: Caller, command: str, lessons: Sequence[str]) -> Refusal:
    """Makes the refusal that says where a misplaced command does work."""
    if caller.is_direct:
        return Refusal(f"Pick a lesson for `/{command}` first.", *lesson_buttons(lessons))
    if not caller.channel_name:
        return Refusal(
            "I can't view this thread's channel, so I don't know its lesson. Use "
            f"`/{command}` in the channel itself, or ask an admin to give me "
            "**View Channel** there."
        )
    channels = listed([channel_link(name) for name in lessons], "or")
    return Refusal(f"`/{command}` doesn't work in this channel. Use it in {channels}.")


def notice_for(caller: Caller) -> str:
    return IN_A_DIRECT_MESSAGE if caller.is_direct else IN_A_SERVER


def watch_only(role: str) -> Refusal:
    return Refusal(
        f"Taking part in this channel needs the role {mention('role', role)}. "
        "You can still watch the lesson's demonstration.",
        Button(label="Watch", line="/start", primary=True),
    )
