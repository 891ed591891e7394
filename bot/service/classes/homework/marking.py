"""A teacher's say over homework: extensions, overrides, and reading what was handed in."""

from typing import Annotated

from bot.service.classes.homework.assigning import DUE, update_announcement
from bot.service.classes.homework.deadlines import read_deadline, refuse_stray_time
from bot.service.classes.homework.doing import standing
from bot.service.classes.homework.finding import (
    BY_TITLE,
    WhichHomework,
    find_homework,
    heading,
    member_named,
    work_of,
)
from bot.service.classes.homework.posts import reminder_time
from bot.service.classes.homework.protection import changing_class, check_can_open
from bot.service.classes.jobs.review import ReviewJob
from bot.service.classes.picked import Member
from bot.service.classes.wording import moment
from bot.service.classes.zones import zone_of
from bot.service.context import Context, teacher_command
from bot.storage.coursework import Homework
from bot.storage.database import Transaction
from bot.storage.homework import change_entry, change_homework
from bot.storage.records import load_records
from lessons.kit.command_line import write_line
from lessons.kit.declaration import option
from lessons.kit.reply import Refusal, Reply
from lessons.kit.values import BadValue, Number, Text, Whole, tidy


class ExtendOptions(WhichHomework):
    due: Annotated[str, DUE] = option("The new deadline, such as friday 18:00 or 4 March")
    member: Annotated[str | None, Member()] = option("Leave out for everyone", None)


@teacher_command("homework extend", "Give a learner, or everyone, more time", suggest=BY_TITLE)
async def extend(context: Context, options: ExtendOptions) -> Reply:
    member = options.member
    refuse_stray_time("member", member)

    def again(meant: str) -> str:  # short enough for a button's own id, so it is stored nowhere
        return write_line("homework extend", options.number, meant, *([member] if member else []))

    found = await context.read(lambda tx: find_homework(tx, context, options.number))
    due = read_deadline(options.due, await zone_of(context), context.now, again)

    def change(transaction: Transaction) -> tuple[Homework, str]:
        homework = find_homework(transaction, context, options.number)
        if due.timestamp() < homework.due:
            raise Refusal(f"That is before the class's deadline, {moment(homework.due)}.")
        if member:
            change_entry(transaction, homework, member, extended_to=due.timestamp())
            return homework, member_named(transaction, context, member)
        remind_at = homework.remind_at and reminder_time(context.now, due)
        moved = change_homework(transaction, homework, due=due.timestamp(), remind_at=remind_at)
        return moved, "everyone"

    async with changing_class(context) as teaching:
        if due.timestamp() > found.due:
            await check_can_open(context, teaching, found)
        homework, who = await context.save(change)
    if not member:
        await update_announcement(context, homework)
    return Reply(
        text=f"For {who}, **{heading(homework)}** is now due {moment(due.timestamp())}. "
        "All work until then counts as on time.",
        results={"homework": homework.number, "due": due.isoformat()},
    )


class ScoreOptions(WhichHomework):
    member: Annotated[str, Member()] = option("Whose score")
    points: Annotated[str, Text(20)] = option("The score, or auto to go back to the worked-out one")


@teacher_command("homework score", "Set a learner's score by hand", suggest=BY_TITLE)
async def score(context: Context, options: ScoreOptions) -> Reply:
    def change(transaction: Transaction) -> Reply:
        homework = find_homework(transaction, context, options.number)
        try:
            automatic = tidy(options.points) == "auto"
            points = None if automatic else Number(0, homework.points).parse(options.points)
        except BadValue as error:
            raise Refusal(f"{error} Or use `auto`.") from None
        change_entry(transaction, homework, options.member, override=points)
        work = work_of(transaction, context, options.number, options.member)
        grade = work.grade(context.now.timestamp())
        return Reply(
            text=f"**{heading(homework)}**\n{member_named(transaction, context, options.member)}: "
            f"{standing(homework, grade)}.",
            results={"points": grade.points},
        )

    return await context.save(change)


class ReviewOptions(WhichHomework):
    member: Annotated[str | None, Member()] = option("One learner, in full", None)
    page: Annotated[int, Whole(1, 10_000)] = option("Which page", 1)


@teacher_command("homework review", "Read the scores and explanations", suggest=BY_TITLE)
async def review(context: Context, options: ReviewOptions) -> Reply:
    await context.read(lambda tx: find_homework(tx, context, options.number))
    records = await context.read(lambda tx: load_records(tx, context.caller.server))
    job = ReviewJob(records=records, now=context.now.timestamp(), **options.model_dump())
    return await context.work(job, 0.1)


COMMANDS = (extend, score, review)
