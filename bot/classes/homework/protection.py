"""The one check that keeps homework possible, whenever it, its lesson or its channel changes."""

from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from typing import NamedTuple

from bot.classes.homework.finding import heading
from bot.classes.homework.sections import overlap
from bot.classes.teaching import Teaching, teaching_here
from bot.service.context import Context
from bot.service.guild import mention
from bot.storage.class_tables import is_exposed, table_of
from bot.storage.coursework import Homework, Kind, Rules
from bot.storage.database import Transaction
from bot.storage.homework import change_homework, load_entries, load_homework
from bot.work.walks import BlockedStepsJob
from lessons.kit.reply import Refusal
from lessons.kit.script.exercises import Exercise
from lessons.kit.script.format import Step
from lessons.kit.script.lesson import Lesson
from lessons.kit.script.questions import Question
from lessons.kit.text import listed, quoted
from lessons.notebooks.topics import notebooks_of


class Setting(NamedTuple):
    """Where learners are sent to do some homework, and what they find there."""

    channel: str
    lesson: Lesson  # as written
    locked: tuple[str, ...]
    role: str | None


def items_of(lesson: Lesson, kind: Kind) -> list[str]:
    """Gives the ids of all that this kind of homework can count."""
    if kind == "code":
        return notebooks_of(lesson.lab.name)
    script = lesson.script
    parts: dict[str, Sequence[Step | Question | Exercise]] = {
        "lesson": script.steps,
        "quiz": script.questions,
        "exercises": script.exercises,
    }
    return [each.id for each in parts.get(kind, ())]


@asynccontextmanager
async def changing_class(context: Context) -> AsyncIterator[Teaching]:
    """Gives the class as it stands, and keeps other changes from coming between check and save."""
    await context.defer()
    turn = context.resources.server_turns.join(context.caller.server)
    try:
        await turn.wait()
        yield await teaching_here(context)
    finally:
        turn.leave()


async def check_can_open(context: Context, teaching: Teaching, homework: Homework) -> None:
    """Refuses to set, extend or bring back homework that learners couldn't do."""
    if obstacles := await _obstacles(context, homework, _setting(teaching, homework)):
        raise Refusal(
            f"**Learners couldn't finish that homework, so nothing changed.**\n"
            f"{_shown(obstacles)}\n`/class channel` changes a channel's lesson, locks and role."
        )


async def check_change(context: Context, before: Teaching, after: Teaching) -> None:
    """Refuses a change of lessons or channels that puts anything in the way of open homework."""
    for homework in await context.read(lambda tx: open_homework(tx, context)):
        old, new = _setting(before, homework), _setting(after, homework)
        if old == new or not (obstacles := await _obstacles(context, homework, new)):
            continue
        # What was in the way already mustn't stop a teacher from mending one thing at a time.
        known = await _obstacles(context, homework, old) if old else []
        if added := [each for each in obstacles if each not in known]:
            raise Refusal(
                f"**{heading(homework)}** is still open, and learners couldn't finish it after "
                f"that change.\n{_shown(added)}\nWait for its deadline, or withdraw it. "
                "Nothing changed."
            )


async def blocked_steps(
    context: Context, lesson: Lesson, locked: tuple[str, ...], channel: str | None = None
) -> dict[str, str]:
    """Walks the lesson under a channel's locks. Gives a sentence for each blocked step, by id."""
    if set(locked) <= set(lesson.script.locked):
        return {}  # a lesson was tested with its own locks
    steps = lesson.script.steps
    server, channel = context.caller.server, channel or context.caller.channel
    table = await context.read(lambda tx: table_of(tx, server, channel))
    walked_lesson = lesson.with_locks(locked).with_table(table.label if table else None)
    blocked = await context.work(BlockedStepsJob(script=walked_lesson.script_json))
    return {
        step.id: f"With the channel's locks nobody can finish step {number}, which needs "
        f"{listed([quoted(line) for line in step.do], 'then')}."
        for number, step in enumerate(steps, 1)
        if step.id in blocked.ids
    }


def check_counted_once(transaction: Transaction, context: Context, homework: Homework) -> None:
    """Refuses homework whose work the same members are doing for another channel's."""
    for other in open_homework(transaction, context):
        if other.role == homework.role and overlap(other, homework):
            raise Refusal(
                f"**{heading(other)}** in {mention('channel', other.channel)} is for the same "
                "members and counts the same work, so that would count twice. For two sections, "
                "give a channel its section's role with `/class channel role:`. Nothing changed."
            )


def open_to_everyone(transaction: Transaction, context: Context) -> None:
    """Lifts the role from this channel's open homework, as it was lifted from the channel."""
    for homework in open_homework(transaction, context):
        is_limited = homework.role and not homework.role_lifted_at
        if is_limited and homework.channel == context.caller.channel:
            change_homework(transaction, homework, role_lifted_at=context.now.timestamp())


def open_homework(transaction: Transaction, context: Context) -> list[Homework]:
    """Lists the homework for which anyone still has time."""
    server, now = context.caller.server, context.now.timestamp()
    assigned, entries = load_homework(transaction, server), load_entries(transaction, server)
    extended = {each.homework for each in entries if (each.extended_to or 0) > now}
    return [each for each in assigned if each.due > now or each.number in extended]


def _setting(teaching: Teaching, homework: Homework) -> Setting | None:
    """Finds where the homework is done: its own channel, or else another with its lesson."""
    if not (channels := teaching.channels_of(homework.lesson)):
        return None
    binding = teaching.bindings[homework.channel if homework.channel in channels else channels[0]]
    lesson = teaching.lesson(homework.lesson)
    locked = tuple(name for name in binding.locked.split() if name in lesson.settings)
    return Setting(binding.channel, lesson, locked, binding.role)


async def _obstacles(context: Context, homework: Homework, setting: Setting | None) -> list[str]:
    """A sentence for each thing that keeps a learner from full marks."""
    if setting is None:
        return [f"Some channel has to teach its lesson, `{homework.lesson}`."]
    lesson, counted = setting.lesson, homework.items.split()
    kept = items_of(lesson, homework.kind)
    found = [
        f"It counts `{each}`, an id that the lesson must keep."
        for each in counted
        if each not in kept
    ]
    if setting.role and (setting.role != homework.role or homework.role_lifted_at):
        role, channel = mention("role", setting.role or ""), mention("channel", setting.channel)
        found.append(f"Members without the role {role} can only watch in {channel}.")
    if homework.kind == "challenge" and (challenge := lesson.lab.challenge):
        locked = lesson.with_locks(setting.locked).script.locked
        found += [f"It needs `{name}` unlocked." for name in locked if name in challenge.settings]
    if (rules := homework.rules) and (tables := lesson.lab.tables):
        locked = lesson.with_locks(setting.locked).script.locked
        in_the_way = tables.locks_in_the_way(lesson.fresh, locked)
        found += [f"It needs `{name}` unlocked." for name in in_the_way]
        found += await context.read(
            lambda tx: _table_obstacles(tx, homework, rules, setting.channel)
        )
    if homework.kind == "lesson":
        blocked = await blocked_steps(context, lesson, setting.locked, setting.channel)
        found += [blocked[each] for each in counted if each in blocked]
    return found


def _table_obstacles(
    transaction: Transaction, homework: Homework, rules: Rules, channel: str
) -> list[str]:
    server = homework.server
    table = table_of(transaction, server, channel)
    if table is None or table.label != rules.label:
        return [f"It needs {mention('channel', channel)} to have the table that it was set on."]
    if is_exposed(transaction, server, channel, rules.table):
        return ["Its held-back rows are in another table, which learners have seen or can get."]
    return []


def _shown(obstacles: list[str]) -> str:
    return "\n".join(f"- {each}" for each in obstacles[:3])
