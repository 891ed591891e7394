"""A learner's view of homework: what is set, how they stand, and how to begin."""

import hashlib

from bot.classes.homework.finding import WhichHomework, grades_of, heading, work_of
from bot.classes.homework.grades import NEEDS_ROLE, Grade, Work
from bot.classes.homework.posts import task_of
from bot.classes.homework.protection import items_of
from bot.classes.wording import as_points, moment
from bot.learning.code.feature import HAND_IN
from bot.learning.steps import feature as steps
from bot.learning.steps.activity import Steps
from bot.service.channels import channel_link, notice_for
from bot.service.context import Context, service_command
from bot.service.guild import mention
from bot.storage.coursework import Homework
from bot.storage.database import Transaction
from bot.storage.experiments import load_experiment, save_experiment
from lessons.kit.commands.declaration import Options
from lessons.kit.lab import LabState
from lessons.kit.reply import Button, Refusal, Reply
from lessons.kit.script.tracker import Tracker
from lessons.kit.text import listed
from lessons.notebooks.reading import fetch_button

LISTED = 12
ALL_HOMEWORK = Button(label="Homework", line="/homework list")
DETAILS = {
    "lesson": "Begin here before any step, and you get your own seed. Nothing to hand in.",
    "quiz": "The numbers and the order of the answers are your own. Nothing to hand in.",
    "exercises": "The numbers are your own, and any solution counts. Nothing to hand in.",
}
TRYING_OUT = (
    "-# As a teacher you aren't graded, unless you are on the roster or were given a score or an "
    "extension."
)


def variant_number(homework: Homework, learner: str) -> int:
    """Derives a learner's variant from ids alone, so it survives a deletion of their data."""
    digest = hashlib.sha256(f"{homework.server}/{homework.number}/{learner}".encode()).digest()
    return int.from_bytes(digest[:8]) % (2**31 - 1) + 1


def standing(homework: Homework, grade: Grade) -> str:
    if grade.points is None:
        return grade.status
    return f"{as_points(grade.points)} of {as_points(homework.points)} points ({grade.status})"


def require_may_do(context: Context, work: Work) -> None:
    """Refuses a member for whom the homework isn't, and a channel without its lesson."""
    homework = work.homework
    if work.not_theirs and work.roles_are_known:
        raise Refusal(_whose_it_is(work), ALL_HOMEWORK)
    if context.channel.lesson is None or context.channel.lesson.name != homework.lesson:
        raise Refusal(f"Do that in {channel_link(homework.lesson)}, where this homework is.")


def _whose_it_is(work: Work) -> str:
    if work.not_theirs == NEEDS_ROLE:
        return f"This homework is for members with {mention('role', work.homework.role or '')}."
    return "Other homework of yours counts the same work, so there is nothing to do for this one."


def replace_state(transaction: Transaction, context: Context, state: LabState) -> None:
    """Saves a new state as a lab's command would, so that /undo takes it back."""
    experiment = load_experiment(transaction, context.lesson_key)
    before = experiment.states or [context.lesson.fresh.model_dump_json()]
    states = [*before, state.model_dump_json()]
    save_experiment(transaction, context.lesson_key, experiment._replace(states=states), {})


@service_command("homework list", "See your homework and scores", open_to_watchers=True)
async def list_homework(context: Context, options: Options) -> Reply:
    caller, now = context.caller, context.now.timestamp()
    grades = await context.read(lambda tx: grades_of(tx, context, caller.user))
    if not grades.records.homework:
        where = "Ask in your class's server." if caller.is_direct else "None has been set."
        return Reply(text=f"**No homework.** {where}", results={"homework": {}})
    works = [grades.work(caller.user, each) for each in grades.records.homework]
    works.sort(key=lambda work: (bool(work.not_theirs), work.due < now, abs(work.due - now)))
    graded = [(work.homework, work.grade(now)) for work in works]
    lines = [
        f"**{heading(each)}** in {mention('channel', each.channel)}\n"
        f"Due {moment(grade.due)}. You: {standing(each, grade)}."
        for each, grade in graded[:LISTED]
    ]
    if rest := [str(each.number) for each, _ in graded[LISTED:]]:
        lines.append(f"`/homework open` also shows {listed(rest)}.")
    if context.channel.is_teacher:
        lines.append(TRYING_OUT)
    return Reply(
        text="\n".join(lines),
        results={"homework": {str(each.number): grade.points for each, grade in graded}},
        buttons=tuple(
            Button(label=f"Open {each.number}", line=f"/homework open {each.number}")
            for each, _ in graded[:LISTED]
        ),
    )


def card(context: Context, work: Work, details: str, *buttons: Button) -> Reply:
    homework, grade = work.homework, work.grade(context.now.timestamp())
    if work.not_theirs and work.roles_are_known:
        details, buttons = _whose_it_is(work), (ALL_HOMEWORK,)
    elif context.channel.lesson is None or context.channel.lesson.name != homework.lesson:
        details, buttons = f"Go to {channel_link(homework.lesson)} to do it.", ()
    if context.channel.is_teacher:
        details += f"\n{TRYING_OUT}"
    return Reply(
        text=f"## {heading(homework)}\n{task_of(homework)}\nDue {moment(grade.due)}.\n"
        f"**You: {standing(homework, grade)}.**\n\n{details}\n\n{notice_for(context.caller)}",
        results={"homework": homework.number, "points": grade.points, "status": grade.status},
        buttons=buttons,
    )


def lesson_or_quiz_card(context: Context, work: Work) -> Reply:
    """Gives the card of homework that is scored as the learner goes."""
    homework, details = work.homework, DETAILS[work.homework.kind]
    numbers, first = _numbers(context, work), _first_left(context, work)
    if context.channel.lesson and len(numbers) < len(items_of(context.lesson, homework.kind)):
        details = f"These count: {listed(list(map(str, numbers.values())))}. {details}"
    line = {
        "lesson": f"/homework-lesson {homework.number}",
        "quiz": f"/quiz number:{first}" if first else "/quiz",
        "exercises": f"/exercise number:{first}" if first else "/exercise",
    }[homework.kind]
    return card(context, work, details, Button(label="Begin", line=line, primary=True))


def code_card(context: Context, work: Work) -> Reply:
    names, lines = work.homework.items.split(), []
    for name in names:
        best = work.best_hand_in(name)
        lines.append(
            f"`{name}`: {f'{best.passed} of {best.total} checks' if best else 'not handed in'}."
        )
    lines.append("Hand each in on this server, as often as you like.")
    return card(context, work, "\n".join(lines), *map(fetch_button, names), HAND_IN)


def _numbers(context: Context, work: Work) -> dict[str, int]:
    """Numbers the parts that count, as this channel's lesson has them now."""
    lesson, counted = context.channel.lesson, work.homework.items.split()
    ids = items_of(lesson, work.homework.kind) if lesson else []
    return {each: number for number, each in enumerate(ids, 1) if each in counted}


def _first_left(context: Context, work: Work) -> int | None:
    done = work.done_at
    return next(
        (number for each, number in _numbers(context, work).items() if each not in done), None
    )


@service_command("homework-lesson", "Begin the lesson on your own seed", buttons_only=True)
async def begin_lesson(context: Context, options: WhichHomework) -> Reply:
    def reseed(transaction: Transaction) -> int | None:
        work = work_of(transaction, context, options.number, context.caller.user)
        require_may_do(context, work)
        state = Steps(context).state(transaction)
        seed = variant_number(work.homework, context.caller.user)
        # In mid-lesson, a new seed would spoil the comparisons with earlier steps.
        if work.progress.done or "seed" in context.lesson.script.locked or state.seed == seed:
            return None
        replace_state(transaction, context, state.changed(seed=seed))
        return seed

    seed = await context.write(reseed)
    work = await context.read(lambda tx: work_of(tx, context, options.number, context.caller.user))
    # Someone who is at an unfinished step that counts goes on from there.
    theirs = Tracker(context.lesson, work.progress).step.id
    is_there = theirs in work.homework.items.split() and theirs not in work.done_at
    step = None if is_there else _first_left(context, work)
    reply = await steps.start.run(context, steps.StartOptions(step=step))
    if seed is None:
        return reply
    note = f"-# Your own seed is {seed}. The rest of your experiment is as you left it."
    return reply.changed(text=f"{reply.text}\n{note}")
