"""A learner's part in a live question: a private vote, and one tap to run the experiment."""

from typing import Annotated

from bot.classes.live.leading import controls, open_question
from bot.classes.live.posts import post_for
from bot.classes.live.question import LiveQuestion
from bot.service.channels import notice_for
from bot.service.context import Context, service_command
from bot.storage.database import Transaction
from bot.storage.live import Live, load_live_entries, save_live_entry
from bot.storage.records import load_ungraded
from lessons.kit.commands.declaration import Options, option
from lessons.kit.commands.values import Choice, Text
from lessons.kit.reply import Refusal, Reply
from lessons.kit.script.quiz import LETTERS, position_of
from lessons.kit.text import plain

ROUNDS = {"first-vote": "first_vote", "second-vote": "second_vote"}
NOT_COUNTED = "You are a teacher, so it isn't counted with the class's."


class QuestionOptions(Options):
    question: Annotated[str, Text(20)] = option("Which question")


class VoteOptions(QuestionOptions):
    letter: Annotated[str, Choice(*LETTERS.lower())] = option("The letter of your answer")


def _pressed(transaction: Transaction, context: Context, options: QuestionOptions) -> Live:
    live = open_question(transaction, context)
    if live.id != options.question:
        raise Refusal("The class has moved on from that question.")
    return live


def _count(transaction: Transaction, context: Context, live: Live, **values: int | str) -> bool:
    """Saves a vote or a run, unless it is a teacher's, and tells whether it did."""
    server, user = context.caller.learner
    if context.channel.is_teacher and user in load_ungraded(transaction, server, user):
        return False
    save_live_entry(transaction, live, user, **values)
    return True


@service_command("live-vote", "Vote on the live question", buttons_only=True, ordered=False)
async def vote(context: Context, options: VoteOptions) -> Reply:
    def cast(transaction: Transaction) -> tuple[str, bool]:
        live = _pressed(transaction, context, options)
        if live.phase not in ROUNDS:
            raise Refusal("That vote has closed.")
        answers = LiveQuestion.model_validate_json(live.plan).answers
        chosen = position_of(options.letter, answers)
        return answers[chosen], _count(transaction, context, live, **{ROUNDS[live.phase]: chosen})

    (answer, is_counted), letter = await context.save(cast), options.letter.upper()
    note = f"Until the vote closes, another tap changes it.\n\n{notice_for(context.caller)}"
    return Reply(
        text=f"**You voted {letter}:** {plain(answer)}\n{note if is_counted else NOT_COUNTED}",
        results={"vote": letter},
        separate=True,
    )


@service_command("live-try", "Run the live question's experiment", buttons_only=True)
async def try_it(context: Context, options: QuestionOptions) -> Reply:
    live = await context.read(lambda tx: _pressed(tx, context, options))
    if live.phase not in ("run", "results"):
        raise Refusal("Vote first. The experiment comes afterwards.")
    plan, user = LiveQuestion.model_validate_json(live.plan), context.caller.user
    job = plan.run_for(live.id, user)
    shown = await context.work(job)
    observed = plan.observe(shown.results).model_dump_json()
    is_counted = await context.save(
        lambda tx: _count(tx, context, _pressed(tx, context, options), run=observed)
    )
    note = "It goes into the class's chart, without your name." if is_counted else NOT_COUNTED
    return shown.changed(
        text=f"**Your run, on seed {job.seed}.** {note}\n\n{shown.text}",
        results=shown.results | {"seed": job.seed},
        separate=True,
    )


@service_command("live show", "See this channel's live question", open_to_watchers=True)
async def show(context: Context, options: Options) -> Reply:
    live = await context.read(lambda tx: open_question(tx, context))
    entries = await context.read(lambda tx: load_live_entries(tx, live))
    await context.defer()
    message = await post_for(context.resources, context.request.sender, live, entries)
    leading = controls(live).buttons if context.channel.is_teacher else ()
    return message.changed(
        results=message.results | {"phase": live.phase},
        buttons=(*leading, *message.buttons),
        private=True,
    )
