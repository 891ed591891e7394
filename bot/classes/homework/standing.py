"""Where learners stand: a homework's card, its leaderboard, and a teacher's review and scores."""

from typing import Annotated

from bot.classes.homework.board import JOINING, board_job
from bot.classes.homework.challenge import challenge_card
from bot.classes.homework.competition import competition_card
from bot.classes.homework.doing import code_card, lesson_or_quiz_card, standing
from bot.classes.homework.finding import (
    BY_TITLE,
    WhichHomework,
    find_homework,
    heading,
    member_named,
    records_of,
    work_of,
)
from bot.classes.homework.grades import EXPLANATION_SHARE, Work
from bot.classes.homework.posts import tell_member
from bot.classes.homework.protection import items_of
from bot.classes.homework.review import ReviewJob
from bot.classes.homework.scored_run import leave_exercise
from bot.classes.teaching import teaching_here
from bot.classes.wording import Member, Points
from bot.service.context import Context, service_command, teacher_command
from bot.storage.classes import load_names
from bot.storage.coursework import Homework
from bot.storage.database import Transaction
from bot.storage.hand_ins import load_sources
from bot.storage.homework import change_entry, load_entries, load_submissions
from bot.storage.records import load_ungraded
from lessons.kit.commands.declaration import option
from lessons.kit.commands.line import write_line
from lessons.kit.commands.typed import BadValue, tidy
from lessons.kit.commands.values import Text, Whole, YesNo
from lessons.kit.reply import Button, Refusal, Reply
from lessons.kit.text import percent, plain

PLACES = 20
REFUSED = (
    "A teacher has refused your explanation for **{homework}**, so it doesn't earn its {share}. "
    "Enter a run again with a fuller one, and ask them to read it. The same run costs no entry."
)
ACCEPTED = "A teacher has accepted your explanation for **{homework}**, so it earns its {share}."


class JudgeOptions(WhichHomework):
    member: Annotated[str, Member()] = option("Whose explanation")
    accept: Annotated[bool, YesNo()] = option("Whether it earns its share", False)


@teacher_command("homework-explanation", "Refuse or accept an explanation", buttons_only=True)
async def judge(context: Context, options: JudgeOptions) -> Reply:
    number, member, accept = options.number, options.member, options.accept

    def change(transaction: Transaction) -> tuple[Work, str, bool]:
        before = work_of(transaction, context, number, member)
        if not (before.homework.rules and before.submissions):
            raise Refusal("That member has no entry in that competition.")
        change_entry(transaction, before.homework, member, explanation_refused=not accept)
        is_news = bool(before.entry.explanation_refused) == accept
        name = member_named(transaction, context, member)
        return work_of(transaction, context, number, member), name, is_news

    work, name, is_news = await context.save(change, about=[member])
    homework, grade = work.homework, work.grade(context.now.timestamp())
    lines = [f"**{heading(homework)}**", f"{name}: {standing(homework, grade)}."]
    if is_news:
        told = ACCEPTED if accept else REFUSED
        text = told.format(homework=heading(homework), share=percent(EXPLANATION_SHARE))
        _, telling = await tell_member(context, homework, member, text)
        lines.append(telling)
    undo = write_line("homework-explanation", number, member, not accept)
    return Reply(
        text="\n".join(lines),
        results={"homework": number, "points": grade.points, "explanation_refused": not accept},
        buttons=(Button(label="Refuse it" if accept else "Accept it after all", line=undo),),
        separate=True,
    )


@service_command("homework open", "See what to do, and begin", suggest=BY_TITLE)
async def open_homework(context: Context, options: WhichHomework) -> Reply:
    def begin(transaction: Transaction) -> Reply:  # as a save, so that the gradebook knows them
        work = work_of(transaction, context, options.number, context.caller.user)
        cards = {"challenge": challenge_card, "competition": competition_card}
        if card := cards.get(work.homework.kind):
            shown = card(context, work)
            return shown.changed(text=shown.text + leave_exercise(transaction, context, work))
        return (code_card if work.homework.kind == "code" else lesson_or_quiz_card)(context, work)

    return await context.save(begin)


class BoardOptions(WhichHomework):
    join: Annotated[bool | None, YesNo()] = option("Show your name and result to the class", None)


@service_command("homework leaderboard", "See, join or leave a leaderboard", suggest=BY_TITLE)
async def leaderboard(context: Context, options: BoardOptions) -> Reply:
    user = context.caller.user

    def find(transaction: Transaction) -> Work:
        homework = find_homework(transaction, context, options.number)
        if not homework.leaderboard:
            raise Refusal("This homework has no leaderboard.")
        if options.join is not None:
            change_entry(transaction, homework, user, on_leaderboard=options.join)
        return work_of(transaction, context, options.number, user)

    work = await (context.read(find) if options.join is None else context.save(find))
    homework, joined = work.homework, bool(work.entry.on_leaderboard)
    if homework.kind == "competition":
        job = await context.read(lambda tx: board_job(tx, homework, user, context.now.timestamp()))
        reply = await context.work(job)
    else:
        reply = await context.read(lambda tx: _challenge_board(tx, homework, user))
    label, join = ("Leave", "no") if joined else ("Join", "yes")
    return reply.changed(
        results=reply.results | {"joined": joined},
        buttons=(Button(label=label, line=f"/homework leaderboard {homework.number} {join}"),),
    )


def _challenge_board(transaction: Transaction, homework: Homework, user: str) -> Reply:
    server = homework.server
    entries = load_entries(transaction, server, homework.number)
    joined = {each.learner for each in entries if each.on_leaderboard}
    handed_in = load_submissions(transaction, server, homework.number)
    ranked = joined - load_ungraded(transaction, server)
    best: dict[str, float] = {}
    for each in sorted(handed_in, key=lambda each: (-each.gain, each.at)):
        if each.learner in ranked:
            best.setdefault(each.learner, each.gain)
    names = load_names(transaction, server)
    lines = [
        f"**{place}.** {plain(names[learner], 40)}: {percent(gain)}"
        for place, (learner, gain) in enumerate(best.items(), 1)
        if place <= PLACES or learner == user
    ]
    return Reply(
        text=f"## {heading(homework)}\n100% is as good as the standard fix on your own points. "
        f"{JOINING}\n\n" + ("\n".join(lines) or "Nobody who has joined has a result yet."),
        results={"listed": len(best)},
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
            points = None if automatic else Points(0, homework.points).parse(options.points)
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

    return await context.save(change, about=[options.member])


class ReviewOptions(WhichHomework):
    member: Annotated[str | None, Member()] = option("One learner, in full", None)
    page: Annotated[int, Whole(1, 10_000)] = option("Which page", 1)


@teacher_command("homework review", "Read the scores and explanations", suggest=BY_TITLE)
async def review(context: Context, options: ReviewOptions) -> Reply:
    homework = await context.read(lambda tx: find_homework(tx, context, options.number))
    records, teaching = await records_of(context), await teaching_here(context)
    job = ReviewJob(records=records, now=context.now.timestamp(), **options.model_dump())
    if homework.kind == "exercises" and homework.lesson in teaching.names:
        exercises = items_of(teaching.lesson(homework.lesson), "exercises")
        job = job.model_copy(update={"exercises": exercises})
    if homework.kind == "code" and (member := options.member):
        sources = await context.read(lambda tx: load_sources(tx, homework.server, member))
        job = job.model_copy(update={"sources": sources})
    return await context.work(job)
