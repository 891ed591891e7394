"""/exercise. An exercise has an experiment of its own, beside the learner's."""

from typing import Annotated

from bot.learning.exercises.activity import (
    FINISHED,
    MY_EXERCISE,
    InExercise,
    exercise_key,
    find_exercise,
    stakes_of,
)
from bot.learning.exercises.jobs import DealJob, SolutionJob
from bot.service.context import Context, Feature, service_command
from bot.storage.database import Transaction
from bot.storage.erasure import last_erasure
from bot.storage.errors import DiskFull
from bot.storage.experiments import load_experiment, save_experiment
from bot.storage.room import make_room
from lessons.kit.commands.declaration import Options, option
from lessons.kit.commands.values import Whole
from lessons.kit.reply import Button, Refusal, Reply
from lessons.kit.script.exercises import Exercise
from lessons.kit.script.lesson import Lesson
from lessons.kit.script.practice import START_OVER, Practice
from lessons.kit.script.progress import Practised, Progress

SET_BACK = "**It is as it began.** Changes here aren't kept once you open another exercise."
AS_LEFT = "**That is how it began. Your changes since then still hold,** unless you start over."


def _lesson(context: Context) -> Lesson:
    lesson = context.written_lesson
    if not lesson.script.exercises:
        raise Refusal("This lesson has no exercises.", Button.typing("/quiz"))
    return lesson


class ExerciseOptions(Options):
    number: Annotated[int | None, Whole(1, 10)] = option("Go to this exercise", None)


@service_command("exercise", "Reach a goal of your own with this lesson's commands")
async def exercise(context: Context, options: ExerciseOptions) -> Reply:
    lesson, progress = _lesson(context), await context.read_progress()
    exercises, is_open = lesson.script.exercises, Practice.open_in(lesson, progress, {})
    if options.number and options.number > len(exercises):
        raise Refusal(f"Choose an exercise from 1 to {len(exercises)}.")
    wanted = [exercises[options.number - 1]] if options.number else []
    wanted += [is_open.exercise] if is_open else []
    wanted += [each for each in exercises if not progress.has_solved(each.id)]
    if not wanted:
        count = len(exercises)
        return Reply(
            text=f"✅ **You have solved all {count} exercises.** Go again for new numbers.",
            results={"exercise": None, "exercises": count, "solved": count},
            buttons=tuple(
                Button(label=each.title, line=f"/exercise number:{number}")
                for number, each in enumerate(exercises, 1)
            ),
        )
    return await _open(context, wanted[0], progress.exercises.get(wanted[0].id, Practised()))


async def _seed(context: Context, wanted: Exercise, record: Practised) -> str:
    """Gives the seed to deal from, which for an open variant is the one that it came from."""
    if record.seed:
        return record.seed.rpartition("/")[0]
    # The seed changes with a deletion, which would otherwise bring back solutions that were shown.
    erased = await context.read(lambda tx: last_erasure(tx, *context.caller.learner))
    return (
        f"{'/'.join(context.lesson_key)}{erased.at if erased else ''}/{wanted.id}/{record.variant}"
    )


async def _open(
    context: Context, wanted: Exercise, record: Practised, *, afresh: bool = False
) -> Reply:
    """Deals the exercise and saves its record. An experiment that is under way is kept."""
    lesson, key = _lesson(context), exercise_key(context)
    seed, seen = await _seed(context, wanted, record), tuple(record.seen)
    job = DealJob(script=lesson.script_json, exercise=wanted.id, seed=seed, seen=seen)
    dealt = await context.work(job)
    is_same = bool(record.seed) and wanted.has_version(record.version)
    record.seed, record.known, record.unmet = dealt.seed, dealt.known, dealt.unmet
    if not is_same:
        record.tries = 0

    def work(transaction: Transaction, progress: Progress) -> Reply:
        experiment = load_experiment(transaction, key)
        was_left = is_same and progress.exercise != wanted.id
        if afresh or not is_same or was_left:
            experiment = experiment._replace(states=[dealt.state])
            save_experiment(transaction, key, experiment, dealt.blobs)
            if not make_room(transaction, context.resources.storage_bytes, key) and dealt.blobs:
                raise DiskFull
        progress.exercises[wanted.id] = record
        progress.exercise, progress.started = wanted.id, True
        progress.enter_exercise()
        practice = Practice(lesson, progress, wanted, stakes_of(transaction, context))
        context.reply_mark = practice.mark
        card = practice.card()
        if len(experiment.states) == 1:
            return card.changed(text=f"{card.text}\n{SET_BACK}") if was_left else card
        return card.changed(
            text=f"{card.text}\n{AS_LEFT}",
            buttons=(*card.buttons[:-2], START_OVER, *card.buttons[-2:]),
        )

    return (await context.save_progress(work)).changed(files=dealt.files)


async def _pressed(context: Context) -> InExercise:
    activity = await context.enter_activity()
    if not isinstance(activity, InExercise):
        raise Refusal(FINISHED, MY_EXERCISE)
    return activity


class HintOptions(Options):
    seen: Annotated[int, Whole(0, 10)] = option("How many hints were shown")


@service_command("exercise-hint", "Get the next hint", buttons_only=True)
async def hint(context: Context, options: HintOptions) -> Reply:
    activity = await _pressed(context)
    return await context.save_progress(lambda tx, saved: activity.resumed(saved).hint(options.seen))


class GiveUpOptions(Options):
    warned: Annotated[int, Whole(0, 10**9)] = option("The newest homework that was warned of")


@service_command("exercise-solution", "See a solution, and get new numbers", buttons_only=True)
async def give_up(context: Context, options: GiveUpOptions) -> Reply:
    lesson, practice = _lesson(context), (await _pressed(context)).practice
    if practice.newest_homework not in (0, options.warned):
        card = practice.card()
        raise Refusal(
            f"This is homework now, so read what giving up costs first.\n\n{card.text}",
            *card.buttons,
        )
    exercise, seed = practice.exercise.id, practice.record.seed
    solution = await context.work(
        SolutionJob(script=lesson.script_json, exercise=exercise, seed=seed)
    )
    # This is saved with the new numbers, before the solution is sent.
    practice.give_up(context.arrived)
    card = await _open(context, practice.exercise, practice.record)
    worked = tuple(
        each.model_copy(update={"name": f"solved-{each.name}"}) for each in solution.files
    )
    return card.changed(
        text=f"{solution.text}\n\nThose numbers no longer count. Here are new ones.\n\n{card.text}",
        files=(*worked, *card.files),
    )


@service_command("exercise-restart", "Put an exercise back as it began", buttons_only=True)
async def start_over(context: Context, options: Options) -> Reply:
    practice = (await _pressed(context)).practice
    return await _open(context, practice.exercise, practice.record, afresh=True)


FEATURE = Feature((exercise, hint, give_up, start_over), activity=find_exercise)
