"""The commands that lead a learner through a lesson's steps and questions."""

from collections.abc import Callable
from typing import Annotated

from bot.learning.steps.activity import Steps
from bot.learning.steps.tapping import tap_and_run
from bot.service.channels import lesson_buttons, notice_for
from bot.service.context import Context, Feature, service_command
from bot.service.guild import mention
from bot.service.lab_path import look_at
from bot.storage.database import Transaction
from bot.storage.learners import choose_lesson, load_progress
from bot.storage.tables import LessonKey
from bot.work.walks import DemoJob
from lessons.catalog import COURSE
from lessons.kit.commands.declaration import Options, option
from lessons.kit.commands.values import Choice, Text, Whole, YesNo
from lessons.kit.explained import Origin
from lessons.kit.reply import Button, Refusal, Reply
from lessons.kit.script.format import Step
from lessons.kit.script.guide import Guide
from lessons.kit.script.progress import Progress
from lessons.kit.text import listed
from lessons.notebooks.topics import notebooks_of


async def _guided(context: Context, act: Callable[[Guide], Reply]) -> Reply:
    steps = Steps(context)

    def work(transaction: Transaction, progress: Progress) -> Reply:
        guide, homework = (
            steps.guide(transaction, progress),
            context.own_homework(transaction, "lesson"),
        )
        guide.owed = {item for each in homework for item in each.items.split()}
        if names := notebooks_of(context.lesson.lab.name):
            line = "/code" if names[1:] else f"/code name:{names[0]}"
            guide.afterwards = [Button(label="Write the code", line=line)]
        return act(guide).guided()

    return await context.save_progress(work)


class StartOptions(Options):
    step: Annotated[int | None, Whole(1, 25)] = option("Go to this step", None)


@service_command("start", "Start this lesson, or go on from where you were", open_to_watchers=True)
async def start(context: Context, options: StartOptions) -> Reply:
    if context.channel.needs_role:
        return await demonstrate(context, options.step or 1)
    if context.channel.lesson is None and context.caller.is_direct:
        lessons = context.resources.catalog.lessons
        text = "**Pick a lesson.** They are in order, and the first needs only school algebra."
        return Reply(text=text, buttons=lesson_buttons(lessons))
    guide = Guide(context.lesson, await context.read_progress())
    guide.check_step_number(options.step)
    position = options.step - 1 if options.step else guide.position
    picture = await look_at(context, Steps(context), "/show" if position else "/opening")

    def card(guide: Guide) -> Reply:
        is_new, reply = not guide.progress.started, guide.start(options.step)
        notice = f"\n\n{notice_for(context.caller)}" if is_new or not position else ""
        origin = Origin(step=guide.step.id, simply=guide.simply())
        shown = {"files": picture.files, "figures": picture.figures, "origin": origin}
        return reply.changed(text=reply.text + notice, **shown)

    return await _guided(context, card)


@service_command("next", "Go to the next step")
async def next_step(context: Context, options: Options) -> Reply:
    return await _guided(context, lambda guide: guide.next(context.arrived))


class WhichStep(Options):
    step_id: Annotated[str, Text(30)] = option("The step that the button belongs to")


@service_command("after-step", "Go on from this step", buttons_only=True)
async def after_step(context: Context, options: WhichStep) -> Reply:
    return await _guided(context, lambda guide: guide.after(options.step_id, context.arrived))


@service_command("show-step", "See one way to do this step", buttons_only=True)
async def show_step(context: Context, options: WhichStep) -> Reply:
    return await tap_and_run(context, lambda guide: guide.take_up(options.step_id, shown=True))


class DoOptions(WhichStep):
    set_up: Annotated[bool, YesNo()] = option("Bring in the step's usual settings first", True)


@service_command("do-step", "Set this step up, and run it", buttons_only=True)
async def do_step(context: Context, options: DoOptions) -> Reply:
    return await tap_and_run(
        context, lambda guide: guide.take_up(options.step_id), sets_up=options.set_up, tells=False
    )


@service_command("redo-step", "Do this step again", buttons_only=True)
async def redo_step(context: Context, options: WhichStep) -> Reply:
    return await _guided(context, lambda guide: guide.again(options.step_id))


@service_command("see-step", "Watch a step, and stay where you are", buttons_only=True)
async def see_step(context: Context, options: WhichStep) -> Reply:
    guide = Guide(context.lesson, await context.read_progress())
    if (step := next((each for each in guide.steps if each.id == options.step_id), None)) is None:
        raise Refusal("This lesson no longer has that step.", Button.typing("/start"))
    shown = await _demonstration(context, guide.steps.index(step) + 1)
    return shown.changed(
        text=f"{shown.text}\n\n*Your own experiment and your place haven't changed.*",
        results=guide.results,
        buttons=guide.elsewhere(step)[: 1 if step is guide.step else 2],
    )


@service_command("hint", "Get a hint for your step")
async def hint(context: Context, options: Options) -> Reply:
    return await context.save_progress((await context.enter_activity()).hint)


async def guess(context: Context, step: Step, card: str, letter: str) -> Reply:
    """Takes a prediction and runs its step, unless the card that it was made on is out of date."""
    await context.wait_for_turn()
    return await tap_and_run(
        context,
        lambda guide: (
            guide.guess(step, letter) if card == guide.card_id(step) else guide.ask_again(step)
        ),
        private=True,  # the verdict is their own, and others are still to guess
    )


class LessonOptions(Options):
    name: Annotated[str, Choice(*COURSE)] = option("The lesson")


@service_command("lesson", "Pick a lesson, in a direct message")
async def lesson(context: Context, options: LessonOptions) -> Reply:
    script = context.resources.catalog.lessons[options.name].script
    if not context.caller.is_direct:
        raise Refusal(f"In a server, each lesson has its own channel. Go to **#{script.name}**.")
    await context.save(lambda tx: choose_lesson(tx, context.caller.learner, script.name))
    key = LessonKey(*context.caller.learner, script.name)
    is_new = not (await context.read(lambda tx: load_progress(tx, key))).started
    begin = Button(label="Start" if is_new else "Open", line=f"#{script.name} /start", primary=True)
    return Reply(text=f"You are now in **{script.title}**. {script.summary}", buttons=(begin,))


async def _demonstration(context: Context, number: int) -> Reply:
    """Shows one step, run afresh on the lesson's own seed. Nothing is saved."""
    lesson = context.written_lesson
    steps = lesson.script.steps
    if number > len(steps):
        raise Refusal(f"Choose a step from 1 to {len(steps)}.")
    job = DemoJob(script=lesson.script_json, seed=lesson.fresh.seed, steps=number)
    shown = await context.work(job)
    step = steps[number - 1]
    text = f"**Demonstration, step {number} of {len(steps)}: {step.title}**\n{step.text}"
    if step.do:
        text += f"\nI ran {listed([f'`{line}`' for line in step.do], 'then')}.\n\n{shown.text}"
    return shown.changed(text=text, results={})


async def demonstrate(context: Context, number: int) -> Reply:
    """Leads a watcher through the demonstrations."""
    shown, steps = await _demonstration(context, number), len(context.lesson.script.steps)
    role = mention("role", context.channel.needs_role or "")
    footer = f"\n\n*You are watching, and nothing is saved. To try it yourself, you need* {role}."
    onward = [Button(label="Next", line=f"/start {number + 1}", primary=True)]
    back = [Button(label="Back", line=f"/start {number - 1}")]
    return shown.changed(
        text=shown.text + footer,
        results={"step": number, "steps": steps, "steps_done": 0, "watching": True},
        buttons=(*(onward if number < steps else ()), *(back if number > 1 else ())),
    )


FEATURE = Feature(
    (start, next_step, after_step, show_step, do_step, redo_step, see_step, hint, lesson),
    activity=lambda transaction, context, progress: Steps(context),
)
