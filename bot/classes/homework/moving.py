"""/homework extend: moves a deadline either way, for one learner or for all, and tells them."""

from datetime import datetime
from typing import Annotated, NamedTuple

from bot.classes.homework.assigning import DUE, update_announcement
from bot.classes.homework.deadlines import read_deadline, refuse_stray_time
from bot.classes.homework.finding import (
    BY_TITLE,
    WhichHomework,
    find_homework,
    heading,
    member_named,
)
from bot.classes.homework.grades import Grades
from bot.classes.homework.posts import post_about, reminder_time, retry_time, tell_member
from bot.classes.homework.protection import changing_class, check_can_open
from bot.classes.homework.zones import zone_in
from bot.classes.wording import Member, as_points, moment, some_of
from bot.service.context import Context, teacher_command
from bot.service.guild import NotDone, mention
from bot.storage.coursework import Homework
from bot.storage.database import Transaction
from bot.storage.homework import change_entry, change_homework, move_reminder
from bot.storage.records import load_records
from lessons.kit.commands.declaration import option
from lessons.kit.commands.line import write_line
from lessons.kit.commands.typed import tidy
from lessons.kit.commands.values import Text, Whole
from lessons.kit.reply import Button, Refusal, Reply

NONE = "none"
NAMED = 10


class ExtendOptions(WhichHomework):
    due: Annotated[str, Text(60, (*DUE.suggestions, NONE))] = option(
        "The new deadline, such as friday 18:00. For a member, none takes an extension back"
    )
    member: Annotated[str | None, Member()] = option("Leave out for everyone", None)


class AgreedOptions(ExtendOptions):
    falls: Annotated[int, Whole(0, 10**6)] = option("How many scores were known to fall", 0)


class Move(NamedTuple):
    homework: Homework
    who: str
    was: float
    due: float
    falls: list[str]  # a line for each learner whose score is lower now
    extensions: int  # the learners whom a move for everyone leaves with a later deadline


@teacher_command("homework extend", "Move a deadline, for a learner or everyone", suggest=BY_TITLE)
async def extend(context: Context, options: ExtendOptions) -> Reply:
    return await _extend(context, options, agreed=None)


@teacher_command(
    "homework-due", "Move a deadline although scores fall", buttons_only=True, is_tweak=True
)
async def confirm(context: Context, options: AgreedOptions) -> Reply:
    return await _extend(context, options, agreed=options.falls)


async def _extend(context: Context, options: ExtendOptions, agreed: int | None) -> Reply:
    number, member = options.number, options.member
    refuse_stray_time("member", member)
    whose = [member] if member else []  # unnamed, to keep a button's line short
    found = await context.read(lambda tx: find_homework(tx, context, number))
    zone, due = await context.read(lambda tx: zone_in(tx, context)), None
    if tidy(options.due) != NONE:
        due = read_deadline(
            options.due,
            zone,
            context.now,
            lambda meant: write_line("homework extend", number, meant, *whose),
            may_be_past=True,
        )

    def change(transaction: Transaction) -> Move:
        move = _move(transaction, context, options, due)
        past = due is not None and due <= context.now
        if len(move.falls) > (agreed or 0) or (past and agreed is None):
            typed = f"{due:%Y-%m-%d %H:%M}" if due else NONE
            line = write_line("homework-due", number, typed, *whose, falls=len(move.falls))
            raise Refusal(_question(move), Button(label="Change it", line=line))  # undoes the move
        return move

    async with changing_class(context) as teaching:
        if due and due.timestamp() > found.due:
            await check_can_open(context, teaching, found)
        move = await context.save(change, about=whose)
    told, telling = await (_tell(context, move, member) if member else _post(context, move))
    return Reply(
        text="\n".join([*_effects(move), telling]),
        results={
            "homework": number,
            "due": (due or datetime.fromtimestamp(move.due, zone)).isoformat(),
            "scores_fell": len(move.falls),
            "extensions": move.extensions,
            "told": told,
        },
    )


def _move(
    transaction: Transaction, context: Context, options: ExtendOptions, due: datetime | None
) -> Move:
    homework, member = find_homework(transaction, context, options.number), options.member
    server, now = homework.server, context.now.timestamp()
    before, moved = Grades(load_records(transaction, server), now), homework
    if member:
        work, who = before.work(member, homework), member_named(transaction, context, member)
        was = work.due
        if due is None and work.entry.extended_to is None:
            raise Refusal(f"{who} has no extension to take back.")
        if due and due.timestamp() < homework.due:
            raise Refusal(
                f"That is before the class's deadline, {moment(homework.due)}. "
                "`due:none` takes a member's extension back."
            )
        change_entry(transaction, homework, member, extended_to=due and due.timestamp())
    elif due is None:
        raise Refusal("`none` needs a `member`. For everyone, type the deadline that you want.")
    else:
        was, who = homework.due, "everyone"
        if due.timestamp() != was:
            # If the post about this move is lost, an early reminder gives the new deadline.
            soon = retry_time(now, due.timestamp())
            moved = change_homework(transaction, homework, due=due.timestamp(), remind_at=soon)
    after = Grades(load_records(transaction, server), now)
    falls = []
    for learner in after.learners:
        old, new = before.of(learner, homework).points, after.of(learner, moved).points
        if old is None and (work := before.work(learner, homework)).submissions:
            old = work.grade(now, as_it_stands=True).points
        if new is not None and (old is None or new < old):
            had = "no score yet" if old is None else as_points(old)
            falls.append(f"{after.label_of(learner, 40)}: {had} → {as_points(new)}")
    if member:
        return Move(moved, who, was, after.work(member, moved).due, falls, 0)
    extensions = sum(after.work(each, moved).due > moved.due for each in after.learners)
    return Move(moved, who, was, moved.due, falls, extensions)


def _question(move: Move) -> str:
    falls = "No score would fall."
    if move.falls:
        falls = f"These scores would fall: {some_of(move.falls, NAMED)}."
    return (
        f"For {move.who}, **{heading(move.homework)}** would be due {moment(move.due)}. That has "
        f"passed, so work since then would be late. {falls}\nNothing has changed yet."
    )


def _effects(move: Move) -> list[str]:
    lines = [f"For {move.who}, **{heading(move.homework)}** is now due {moment(move.due)}."]
    if move.was != move.due:
        lines.append(f"It was due {moment(move.was)}.")
    if move.falls:
        lines.append(f"With that deadline, these scores fell: {some_of(move.falls, NAMED)}.")
    else:
        lines.append("All work until then counts as on time, and no score fell.")
        if move.homework.kind == "competition":
            lines.append(
                "A competition has no score until its deadline, even if it had one before."
            )
    if move.extensions:
        lines.append(f"Learners who have a later deadline of their own: {move.extensions}.")
    return lines


async def _tell(context: Context, move: Move, member: str) -> tuple[bool, str]:
    homework = move.homework
    if move.was == move.due:
        return False, "That was their deadline already, so I sent them nothing."
    text = (
        f"**{heading(homework)}** in {mention('channel', homework.channel)} has a new deadline "
        f"for you: {moment(move.due)}."
    )
    return await tell_member(context, homework, member, text)


async def _post(context: Context, move: Move) -> tuple[bool, str]:
    homework = move.homework
    if move.was == move.due:
        return False, "That was its deadline already, so I posted nothing."
    await update_announcement(context, homework)
    text = (
        f"📅 **{heading(homework)}** is now due {moment(move.due)}. It was due {moment(move.was)}."
    )
    try:
        await context.guild.post(homework.channel, post_about(homework, text))
    except NotDone as error:
        return False, f"⚠️ I couldn't tell the channel. {error} It is under `/homework list`."
    if homework.post:  # without one, `remind_at` is the time of its next try
        reminder = reminder_time(context.now, datetime.fromtimestamp(move.due, context.now.tzinfo))
        await context.write(lambda tx: move_reminder(tx, homework, reminder))
    return True, "I have told the channel."
