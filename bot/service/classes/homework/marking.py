"""A teacher's say over homework: scores set by hand, and reading what was handed in."""

from typing import Annotated

from bot.service.classes.homework.doing import standing
from bot.service.classes.homework.finding import (
    BY_TITLE,
    WhichHomework,
    find_homework,
    heading,
    member_named,
    work_of,
)
from bot.service.classes.jobs.review import ReviewJob
from bot.service.classes.overview import records_of
from bot.service.classes.picked import Member
from bot.service.context import Context, teacher_command
from bot.storage.database import Transaction
from bot.storage.homework import change_entry
from lessons.kit.declaration import option
from lessons.kit.reply import Refusal, Reply
from lessons.kit.values import BadValue, Number, Text, Whole, tidy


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
    records = await records_of(context)
    job = ReviewJob(records=records, now=context.now.timestamp(), **options.model_dump())
    return await context.work(job, 0.1)


COMMANDS = (score, review)
