"""/live ask: sends the channel an experiment and a question about it."""

import secrets
from typing import Annotated

from bot.classes.live.leading import publish, retire
from bot.classes.live.question import LiveQuestion, choose_measure, from_step, from_teacher
from bot.classes.teaching import require_posting
from bot.service.context import Context, teacher_command
from bot.storage.database import Transaction
from bot.storage.live import Live, find_live, load_live_entries, open_live
from lessons.kit.commands.declaration import Options, option
from lessons.kit.commands.line import write_line
from lessons.kit.commands.values import Text, Whole
from lessons.kit.reply import Button, Refusal, Reply
from lessons.kit.script.lesson import Lesson
from lessons.kit.text import counted, shorten

TRIAL_SECONDS = 8  # a whole class will run it at once
OWN = (
    "To ask your own, give `question` and `answers`. Without an `experiment`, it is a poll:"
    "\n`/live ask "
    'experiment:"{lines}" question:"What will happen?" answers:"It improves | It gets worse"`'
)


class AskOptions(Options):
    step: Annotated[int | None, Whole(1, 25)] = option("Ask this step's own question", None)
    experiment: Annotated[str | None, Text(600)] = option(
        "Your own commands, such as /dropout 0.5; /train 60. Leave out for a poll", None
    )
    question: Annotated[str | None, Text(300)] = option("Your own question", None)
    answers: Annotated[str | None, Text(800)] = option(
        "Its answers, one to a line or with | between them", None
    )
    measure: Annotated[str | None, Text(40)] = option("The result to chart, such as val_loss", None)


class ReplaceOptions(AskOptions):
    id: Annotated[str, Text(20)] = option("The question that may be closed")


@teacher_command("live ask", "Send this channel an experiment and a question to vote on")
async def ask(context: Context, options: AskOptions) -> Reply:
    if not options.given():
        return _menu(context.written_lesson)
    return await _ask(context, options, closing=None)


@teacher_command(
    "live-replace", "Close the open question, and ask this one", buttons_only=True, is_tweak=True
)
async def ask_instead(context: Context, options: ReplaceOptions) -> Reply:
    return await _ask(context, options, closing=options.id)


async def _ask(context: Context, options: AskOptions, closing: str | None) -> Reply:
    lesson, caller = context.written_lesson, context.caller
    plan = _planned(lesson, options, caller.channel)
    require_posting(context)
    measure = ""
    if not plan.is_poll:
        trial = await context.work(plan.demo.model_copy(update={"budget": TRIAL_SECONDS}))
        measure = choose_measure(plan, options.measure, trial.results)
        await context.note_shown(str(trial.results))
    await context.defer()
    live = Live(
        server=caller.server,
        id=secrets.token_hex(6),
        channel=caller.channel,
        plan=plan.model_copy(update={"measure": measure}).model_dump_json(),
    )

    def replace(transaction: Transaction) -> Live | None:
        earlier = find_live(transaction, caller.server, caller.channel)
        if earlier and (earlier.plan, earlier.phase) == (live.plan, live.phase):
            raise Refusal("That question is open already.", Button.typing("/live show"))
        if earlier and earlier.id != closing:
            _ask_before_closing(transaction, earlier, options)
        open_live(transaction, live)
        return earlier

    if earlier := await context.save(replace):
        await retire(context, earlier)
    reply = await publish(context, live)
    if earlier and earlier.phase != "results":
        return reply.changed(text=f"{reply.text} The question before it is closed.")
    return reply


def _ask_before_closing(transaction: Transaction, earlier: Live, options: AskOptions) -> None:
    """Asks before closing a question, unless it is over, or is the lesson's and nobody joined."""
    plan = LiveQuestion.model_validate_json(earlier.plan)
    joined = load_live_entries(transaction, earlier)
    is_over = earlier.phase == "results" or (plan.is_poll and earlier.phase.endswith("tally"))
    if is_over or (plan.demo.steps and not joined):
        return
    line = write_line("live-replace", **options.given() | {"id": earlier.id})
    raise Refusal(
        f"**Another question is still open here:** {plan.question}\nA new one closes it for good, "
        f"before its results are shown. So far it has {counted(len(joined), 'participant')}.",
        Button(label="Close it and ask", line=line),
        Button(label="Go on with it", line="/live show", primary=True),
    )


def _planned(lesson: Lesson, options: AskOptions, channel: str) -> LiveQuestion:
    if options.question and options.answers and not options.step:
        return from_teacher(lesson, options.experiment or "", options.question, options.answers)
    menu, steps = _menu(lesson), lesson.script.steps
    if options.experiment or options.question or options.answers or not options.step:
        raise Refusal(f"Give either `step`, or a `question` and its `answers`.\n\n{menu.text}")
    if options.step > len(steps) or steps[options.step - 1].predict is None:
        raise Refusal(f"Step {options.step} has no question.\n\n{menu.text}", *menu.buttons)
    return from_step(lesson, options.step, channel)


def _menu(lesson: Lesson) -> Reply:
    steps = lesson.script.steps
    ready = {number: step.predict for number, step in enumerate(steps, 1) if step.predict}
    lines = [f"**Step {number}:** {shorten(each.text, 120)}" for number, each in ready.items()]
    heading = "**Pick one of the lesson's questions.**" if ready else "This lesson has none ready."
    example = "; ".join(steps[min(ready, default=1) - 1].do).replace('"', "")
    start = write_line("live ask", experiment=shorten(example, 600))
    own = Button.asking("Ask my own", start, "question", "answers", "experiment", "measure")
    return Reply(
        text="\n".join([heading, *lines, "", OWN.format(lines=shorten(example, 150))]),
        buttons=(
            *(Button(label=f"Ask step {n}", line=f"/live ask {n}") for n in list(ready)[:20]),
            own,
            Button.asking("Poll", "/live ask", "question", "answers"),
            Button(label="The open question", line="/live show"),
        ),
    )
