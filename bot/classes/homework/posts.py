"""What the channel is told about homework: once when it is set, and once as a reminder."""

import logging
from collections.abc import Hashable
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from functools import partial

from bot.classes.homework.finding import heading
from bot.classes.wording import as_points, moment
from bot.service.context import Chore, Context, Resources
from bot.service.guild import Gone, Guild, NotDone, Servers
from bot.service.links import linking
from bot.storage.coursework import Homework
from bot.storage.database import Transaction
from bot.storage.homework import change_homework, due_for_reminder, move_reminder
from lessons.kit.competition import METRICS
from lessons.kit.reply import Button, Reply
from lessons.kit.text import counted, listed, percent

log = logging.getLogger(__name__)

NOTICE = timedelta(hours=24)
RETRY, SOONEST_RETRY = timedelta(minutes=15), timedelta(minutes=1)


def reminder_time(now: datetime, due: datetime) -> float:
    """Returns when to remind: a day before the deadline, or half way there if that is later."""
    start, end = now.timestamp(), due.timestamp()
    return max(end - NOTICE.total_seconds(), (start + end) / 2)


def retry_time(now: float, due: float) -> float:
    """Returns when to try a post again. It is sooner where the deadline is near."""
    return now + max(SOONEST_RETRY.total_seconds(), min(RETRY.total_seconds(), (due - now) / 2))


def task_of(homework: Homework) -> str:
    count = len(homework.items.split())
    metric = METRICS[homework.rules.metric].title if homework.rules else ""
    task = {
        "lesson": f"Do {counted(count, 'step')} of the lesson.",
        "exercises": f"Solve {counted(count, 'exercise')}. Hints are free, and each solution that "
        "you ask to see costs some of that exercise's points.",
        "code": f"Write the code in {listed([f'`{each}`' for each in homework.items.split()])}. "
        "Each notebook is scored by the checks that it passes, and your best hand-in counts.",
        "quiz": f"Answer {counted(count, 'question')}. You have one graded try at each.",
        "challenge": "Make a network overfit your own points, then fix it. "
        f"You have {counted(homework.attempts, 'attempt')} at the fix.",
        "competition": f"Predict hidden rows of the class's table, scored by {metric}. "
        f"You may enter {counted(homework.attempts, 'run')} a day.",
    }[homework.kind]
    late = percent(homework.late_credit) if homework.late_credit else "nothing"
    return f"{task} It is worth {as_points(homework.points)} points, and late work earns {late}."


def post_about(homework: Homework, text: str) -> Reply:
    line = f"/homework open {homework.number}"
    button = Button(label=f"Open homework {homework.number}", line=line, primary=True)
    return Reply(text=text, buttons=(button,), private=False)


async def tell_member(
    context: Context, homework: Homework, member: str, text: str
) -> tuple[bool, str]:
    """Sends a private message. Returns whether it went, and a sentence for the teacher."""
    try:
        await context.guild.tell(member, homework.channel, Reply(text=text))
    except NotDone as error:
        return False, f"⚠️ I couldn't tell them. {error} They see it under `/homework list`."
    return True, "I have told them, and nobody else."


def announcement(homework: Homework) -> Reply:
    if homework.withdrawn:
        return Reply(text=f"**{heading(homework)}** has been withdrawn.", private=False)
    text = f"## {heading(homework)}\n{task_of(homework)}\n**Due {moment(homework.due)}.**"
    return post_about(homework, text)


async def announce(resources: Resources, guild: Guild, homework: Homework) -> None:
    """Posts the homework, and sets its reminder. Raises NotDone.

    Until it is posted, `remind_at` is the time of the next try, which also covers a crash.
    """
    database = resources.database
    try:
        post = await guild.post(homework.channel, announcement(homework))
    except Gone:
        await database.write(lambda tx: move_reminder(tx, homework, None))
        raise
    usual = reminder_time(resources.clock(), datetime.fromtimestamp(homework.due, UTC))

    def note(transaction: Transaction) -> None:
        if move_reminder(transaction, homework, usual):  # false if it was changed or erased since
            change_homework(transaction, homework, post=post)

    await database.write(note)


async def remind(resources: Resources, guild: Guild, homework: Homework) -> None:
    """Posts a reminder. It is first put off, and cleared only once it is posted.

    So if the bot dies in between, the channel may be reminded twice, but never not at all.
    """
    database, now = resources.database, resources.clock().timestamp()
    retry = retry_time(now, homework.due) if now < homework.due else None
    if not await database.write(lambda tx: move_reminder(tx, homework, retry)) or retry is None:
        return
    claimed = homework.model_copy(update={"remind_at": retry})
    if homework.post is None:
        with suppress(NotDone):
            await announce(resources, guild, claimed)
        return
    text = f"⏰ **{heading(homework)}** is due {moment(homework.due)}."
    try:
        await guild.post(homework.channel, post_about(homework, text))
    except Gone:
        log.info("A reminder's channel is gone.")
    except NotDone as error:
        log.warning("Could not post a reminder, and will try again: %s", error)
        return
    # One that came early, to make a moved deadline known, leaves the usual one still to come.
    usual = homework.due - NOTICE.total_seconds()
    await database.write(lambda tx: move_reminder(tx, claimed, usual if usual > retry else None))


async def reminders_to_post(resources: Resources, servers: Servers) -> dict[Hashable, Chore]:
    return {
        ("reminder", each.server, each.number): partial(remind, resources, guild, each)
        for each in await resources.database.read(
            lambda tx: due_for_reminder(tx, resources.clock())
        )
        if (guild := linking(resources, each.server, servers.guild(each.server)))
    }
