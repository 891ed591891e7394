"""A learner's part in a live question: a private vote, and one tap to run the experiment."""

from typing import Annotated

from bot.classes.live.leading import controls, open_question
from bot.classes.live.posts import post_for
from bot.classes.live.question import LiveQuestion
from bot.service.channels import notice_for
from bot.service.context import Context, service_command
from bot.storage.database import Transaction
from bot.storage.live import Live, load_live_entries, save_live_entry
from lessons.kit.commands.declaration import Options, option
from lessons.kit.commands.values import Choice, Text
from lessons.kit.reply import Refusal, Reply
from lessons.kit.script.quiz import LETTERS, position_of
from lessons.kit.text import plain

ROUNDS = {"first-vote": "first_vote", "second-vote": "second_vote"}


class QuestionOptions(Options):
    question: Annotated[str, Text(20)] = option("Which question")


class VoteOptions(QuestionOptions):
    letter: Annotated[str, Choice(*LETTERS.lower())] = option("The letter of your answer")


def _pressed(transaction: Transaction, context: Context, options: QuestionOptions) -> Live:
    live = open_question(transaction, context)
    if live.id != options.question:
        raise Refusal("The class has moved on from that question.")
    return live


@service_command("live-vote", "Vote on the live question", buttons_only=True, ordered=False)
async def vote(context: Context, options: VoteOptions) -> Reply:
    def cast(transaction: Transaction) -> str:
        live = _pressed(transaction, context, options)
        if live.phase not in ROUNDS:
            raise Refusal("That vote has closed.")
        answers = LiveQuestion.model_validate_json(live.plan).answers
        chosen = position_of(options.letter, answers)
        save_live_entry(transaction, live, context.caller.user, **{ROUNDS[live.phase]: chosen})
        return answers[chosen]

    answer, letter = await context.save(cast), options.letter.upper()
    return Reply(
        text=f"**You voted {letter}:** {plain(answer)}\nUntil the vote closes, another tap changes "
        f"it.\n\n{notice_for(context.caller)}",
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
    shown = await context.work(job, plan.seconds)
    observed = plan.observe(shown.results).model_dump_json()
    await context.save(
        lambda tx: save_live_entry(tx, _pressed(tx, context, options), user, run=observed)
    )
    return shown.changed(
        text=f"**Your run, on seed {job.seed}.** It goes into the class's chart, without your "
        f"name.\n\n{shown.text}",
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


COMMANDS = (vote, try_it, show)
