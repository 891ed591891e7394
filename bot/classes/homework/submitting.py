"""/homework submit, and finding the challenge or competition that a learner is in."""

from contextlib import suppress
from typing import Annotated

from bot.classes.homework.challenge import InChallenge
from bot.classes.homework.competition import InCompetition
from bot.classes.homework.finding import BY_TITLE, WhichHomework, work_of
from bot.classes.homework.review import EXPLANATION_LIMIT
from bot.classes.homework.scored_run import ScoredRun
from bot.service.context import Context, service_command
from bot.storage.database import Transaction
from bot.storage.learners import load_progress
from lessons.kit.commands.answers import answer
from lessons.kit.commands.declaration import option
from lessons.kit.commands.values import Text, Whole
from lessons.kit.reply import Refusal, Reply
from lessons.kit.script.progress import EXERCISE, Progress


def _activity_of(transaction: Transaction, context: Context, number: int) -> ScoredRun:
    work = work_of(transaction, context, number, context.caller.user)
    return (InCompetition if work.homework.kind == "competition" else InChallenge)(context, work)


def find_homework_activity(
    transaction: Transaction, context: Context, progress: Progress
) -> ScoredRun | None:
    command, _, number = (progress.own_activity or "").partition(" ")
    is_typed_in_exercise = context.pressed_mark is None and progress.activity == EXERCISE
    if command.startswith("/homework-") and not (context.pressed_mark or is_typed_in_exercise):
        with suppress(Refusal):  # it has been withdrawn, or is no longer theirs
            return _activity_of(transaction, context, int(number))
    return None


class SubmitOptions(WhichHomework):
    explanation: Annotated[str | None, Text(EXPLANATION_LIMIT)] = option(
        "What you changed and why it works, for your teacher to read", None
    )
    run: Annotated[int | None, Whole(1, 10**6)] = option(
        "Only if this is still your last run", None
    )


@service_command(
    "homework submit", "Hand in your last run for a challenge or competition", suggest=BY_TITLE
)
async def submit(context: Context, options: SubmitOptions) -> Reply:
    activity = await context.read(lambda tx: _activity_of(tx, context, options.number))
    state = await context.read(activity.state)
    try:
        if options.run and (last := activity.counting_run(state).number) != options.run:
            raise Refusal(
                f"That was for run {options.run}, but only your last run can be handed in, and "
                f"that is now run {last}. {activity.unspent}",
                answer(f"Hand in run {last}", run=last),
            )
        return await activity.hand_in(state, options.explanation)
    except Refusal as refusal:
        if (await context.read(lambda tx: load_progress(tx, activity.key))).activity == EXERCISE:
            load = activity.load_button
            refusal.text += f"\n⚠️ Until you tap **{load.label}**, you are in your exercise."
            refusal.buttons = (load, *(each for each in refusal.buttons if each != load))
        raise
