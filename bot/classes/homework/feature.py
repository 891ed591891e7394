"""What homework adds to the service and to the home card."""

from bot.classes.homework import (
    assigning,
    challenge,
    competition,
    doing,
    finding,
    moving,
    posts,
    standing,
    submitting,
    zones,
)
from bot.classes.homework.doing import ALL_HOMEWORK
from bot.classes.homework.finding import grades_of, heading
from bot.classes.wording import moment
from bot.service.channels import channel_link
from bot.service.context import Context, Feature, HomeSection
from bot.storage.classes import load_class
from bot.storage.homework import load_homework
from lessons.kit.reply import Button


async def homework_section(context: Context) -> HomeSection | None:
    if context.caller.is_direct:
        return None
    return await (_for_teacher(context) if context.channel.is_teacher else _for_learner(context))


async def _for_learner(context: Context) -> HomeSection | None:
    caller, now = context.caller, context.now.timestamp()
    grades = await context.read(lambda tx: grades_of(tx, context, caller.user))
    if not grades.records.homework:
        return None
    works = [grades.work(caller.user, each) for each in grades.records.homework]
    theirs = [work for work in works if not work.not_theirs and work.entry.override is None]
    to_do = [work for work in theirs if not work.is_complete]
    # What can still be on time comes first. Late work is listed while it earns something.
    due = [work for work in to_do if work.due >= now or work.homework.late_credit]
    due.sort(key=lambda work: (work.due < now, abs(work.due - now)))
    lines = [
        f"{'📅' if work.due >= now else '⏰'} **{heading(work.homework)}** in "
        f"{channel_link(work.homework.lesson)}, due {moment(work.due)}"
        for work in due[:LISTED]
    ]
    if len(due) > LISTED:
        lines.append(f"**Homework** has {len(due) - LISTED} more.")
    return HomeSection(
        "\n".join(lines) or "No homework is due.",
        (ALL_HOMEWORK,),
        {"due": [work.homework.number for work in due]},
    )


async def _for_teacher(context: Context) -> HomeSection:
    server = context.caller.server
    settings, homework = await context.read(
        lambda tx: (load_class(tx, server), load_homework(tx, server))
    )
    buttons = [ALL_HOMEWORK] if homework else []
    buttons += [
        Button(label=f"Scores of homework {each.number}", line=f"/homework review {each.number}")
        for each in homework[-MOST_REVIEWS:]
    ]
    if context.channel.lesson is None:
        text = "To set homework or ask a live question, type `/home` in that lesson's channel."
        return HomeSection(text, buttons)
    fields = ("kind", "due", "only" if settings.zone else "zone", "title", "points")
    return HomeSection("", (Button.asking("Set homework", "/homework assign", *fields), *buttons))


FEATURE = Feature(
    (
        zones.timezone,
        doing.list_homework,
        standing.open_homework,
        doing.begin_lesson,
        challenge.load_points,
        competition.load_table,
        submitting.submit,
        standing.leaderboard,
        assigning.assign,
        assigning.withdraw,
        moving.extend,
        moving.confirm,
        standing.score,
        standing.review,
        standing.judge,
    ),
    chores=[posts.reminders_to_post],
    home=[homework_section],
    activity=submitting.find_homework_activity,
    homework_of=finding.own_homework,
    is_graded_data=lambda *asked: (
        challenge.is_challenge_data(*asked) or competition.is_competition_data(*asked)
    ),
)
LISTED = 3
MOST_REVIEWS = 2
