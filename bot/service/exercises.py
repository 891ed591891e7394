"""/exercise. An exercise has an experiment of its own, beside the learner's."""

from typing import Annotated

from bot.service.context import Context, service_command
from bot.storage.database import Transaction
from bot.storage.errors import DiskFull
from bot.storage.experiments import load_experiment, make_room, save_experiment
from bot.storage.learners import changing_progress, load_progress
from bot.work.walks import DealJob
from lessons.kit.commands.declaration import Options, option
from lessons.kit.commands.values import Text, Whole
from lessons.kit.reply import Button, Refusal, Reply
from lessons.kit.script.exercises import Exercise
from lessons.kit.script.lesson import Lesson
from lessons.kit.script.practice import DETOUR, Practice
from lessons.kit.script.progress import Practised, Progress

DEALING_SECONDS = 0.9


def _lesson(context: Context) -> Lesson:
    lesson = context.channel.as_written or context.lesson
    if not lesson.script.exercises:
        raise Refusal("This lesson has no exercises.", Button.typing("/quiz"))
    return lesson


async def _progress(context: Context) -> Progress:
    return await context.read(lambda tx: load_progress(tx, context.lesson_key))


class ExerciseOptions(Options):
    number: Annotated[int | None, Whole(1, 10)] = option("Go to this exercise", None)


@service_command("exercise", "Reach a goal of your own with this lesson's commands")
async def exercise(context: Context, options: ExerciseOptions) -> Reply:
    lesson, progress = _lesson(context), await _progress(context)
    exercises, is_open = lesson.script.exercises, Practice.open_in(lesson, progress)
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
    return await _open(context, lesson, wanted[0], progress)


async def _open(context: Context, lesson: Lesson, wanted: Exercise, before: Progress) -> Reply:
    """Sets the exercise's lab up, unless it is as the learner left it."""
    record, key = before.exercises.get(wanted.id, Practised()), context.exercise_key
    seed = f"{'/'.join(context.lesson_key)}/{wanted.id}/{record.variant}"
    job = DealJob(script=lesson.script_json, exercise=wanted.id, seed=seed)
    dealt = await context.run(job, DEALING_SECONDS)

    def work(transaction: Transaction) -> Reply:
        with changing_progress(transaction, context.lesson_key, context.now) as progress:
            is_open = Practice.open_in(lesson, progress)
            saved = progress.exercises.setdefault(wanted.id, Practised())
            if saved.variant != record.variant:
                saved.next_variant()
            if not is_open or is_open.exercise is not wanted or not saved.seed:
                assert dealt.state is not None
                experiment = load_experiment(transaction, key)._replace(states=[dealt.state])
                save_experiment(transaction, key, experiment, dealt.blobs)
                if not make_room(transaction, context.resources.storage_bytes, key) and dealt.blobs:
                    raise DiskFull
            known = dict(dealt.reply.results)
            saved.seed, saved.known, saved.version = str(known.pop("seed")), known, wanted.version
            progress.exercise, progress.detour, progress.started = wanted.id, DETOUR, True
            return Practice(lesson, progress, wanted).card()

    return (await context.save(work)).changed(files=dealt.reply.files)


class VariantOptions(Options):
    id: Annotated[str, Text(30)] = option("Which exercise")
    variant: Annotated[int, Whole(0, 10**9)] = option("Which of its variants")


class HintOptions(VariantOptions):
    seen: Annotated[int, Whole(0, 10)] = option("How many hints were shown")


def _pressed(lesson: Lesson, progress: Progress, options: VariantOptions) -> Practice:
    practice = Practice.open_in(lesson, progress)
    if not practice or (practice.exercise.id, practice.record.variant) != (
        options.id,
        options.variant,
    ):
        again = Button(label="See my exercise", line="/exercise", primary=True)
        raise Refusal("That button is for numbers that you have finished with.", again)
    return practice


@service_command("exercise-hint", "Get the next hint", buttons_only=True)
async def hint(context: Context, options: HintOptions) -> Reply:
    def work(transaction: Transaction) -> Reply:
        with changing_progress(transaction, context.lesson_key, context.now) as progress:
            practice = _pressed(_lesson(context), progress, options)
            progress.detour = DETOUR
            return practice.hint(options.seen)

    return await context.save(work)


@service_command("exercise-solution", "See a solution, and get new numbers", buttons_only=True)
async def give_up(context: Context, options: VariantOptions) -> Reply:
    lesson, progress = _lesson(context), await _progress(context)
    practice = _pressed(lesson, progress, options)
    job = DealJob(
        script=lesson.script_json, exercise=options.id, seed=practice.record.seed, solve=True
    )
    solution = await context.work(job, DEALING_SECONDS)
    practice.record.next_variant()  # saved with the new numbers, before the solution is sent
    card = await _open(context, lesson, practice.exercise, progress)
    worked = tuple(
        each.model_copy(update={"name": f"solved-{each.name}"}) for each in solution.files
    )
    return card.changed(
        text=f"{solution.text}\n\nThose numbers no longer count. Here are new ones.\n\n{card.text}",
        files=(*worked, *card.files),
    )


COMMANDS = (exercise, hint, give_up)
