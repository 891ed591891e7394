"""While a learner has a task off the lesson's steps, the command that set it says what is next.

That command declares a `coach`, and calls begin_detour(). /start and /next lead back to the steps.
An exercise is a detour too, on which the lab's commands act on another experiment.
"""

from collections import defaultdict

from bot.service.context import Context
from bot.storage.database import Transaction
from bot.storage.learners import changing_progress, load_progress
from lessons.kit.commands.declaration import command_name
from lessons.kit.lab import LabState, Suggestion
from lessons.kit.script.practice import DETOUR, Practice
from lessons.kit.script.progress import Progress
from lessons.kit.script.stakes import Stake, Stakes
from lessons.kit.script.tracker import Note


def begin_detour(transaction: Transaction, context: Context, line: str) -> None:
    """`line` names the command whose coach takes over, with the options that it is given."""
    with changing_progress(transaction, context.lesson_key, context.now) as progress:
        progress.detour = line


def coaching(
    transaction: Transaction,
    context: Context,
    line: str,
    before: LabState,
    suggested: Suggestion | None,
) -> Note | None:
    """Call it once a lab's command is saved. None leaves the reply to the lesson."""
    commands = context.resources.commands
    command = commands[command_name(line, commands)]
    options = command.parse(command.bind(line))
    return (
        command.coach(transaction, context, options, before, suggested) if command.coach else None
    )


def practice_in(context: Context, progress: Progress) -> Practice | None:
    """Gives the exercise that the learner is in the middle of."""
    lesson = context.channel.as_written
    if lesson is None or progress.detour != DETOUR:
        return None
    return Practice.open_in(lesson, progress, context.stakes)


def stakes_of(transaction: Transaction, context: Context) -> Stakes:
    """Finds the learner's homework that counts this lesson's exercises."""
    stakes = defaultdict(list)
    for homework in context.own_homework(transaction, "exercises"):
        late_credit = homework.late_credit if context.arrived.timestamp() > homework.due else None
        for exercise in homework.items.split():
            stakes[exercise].append(Stake(homework.number, late_credit))
    return stakes


async def load_with_stakes(context: Context) -> Progress:
    """Loads the learner's progress. If an exercise is open, the context gets its stakes."""

    def load(transaction: Transaction) -> Progress:
        progress = load_progress(transaction, context.lesson_key)
        if progress.exercise:
            context.stakes = stakes_of(transaction, context)
        return progress

    return await context.read(load)


async def enter_exercise(context: Context) -> Practice | None:
    """From here on, the context's lesson and experiment are those of the learner's exercise."""
    if not context.lesson.script.exercises and not context.exercise:
        return None
    practice = practice_in(context, await load_with_stakes(context))
    context.exercise = practice.variant.lesson if practice else None
    return practice
