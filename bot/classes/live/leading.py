"""The teacher moves a live question from phase to phase. Each phase has one post."""

from contextlib import suppress
from typing import Annotated

from bot.classes.live.posts import message_for, post_for
from bot.classes.live.question import LiveQuestion
from bot.classes.teaching import require_posting
from bot.service.context import Context, teacher_command
from bot.service.guild import NotDone
from bot.storage.database import Transaction
from bot.storage.live import Live, Phase, find_live, load_live_entries, move_live, note_live_post
from lessons.kit.commands.declaration import Options, option
from lessons.kit.commands.values import Choice, Text
from lessons.kit.reply import Button, Refusal, Reply

VOTING: list[Phase] = ["first-vote", "first-tally", "second-vote", "second-tally"]
# Where each of the teacher's moves leads, from each phase that allows it.
MOVES: dict[str, dict[Phase, Phase]] = {
    "tally": {"first-vote": "first-tally", "second-vote": "second-tally"},
    "revote": {"first-tally": "second-vote"},
    "run": dict.fromkeys(VOTING, "run"),
    "results": {"run": "results"},
}
LABELS = {
    "tally": "Show the tally",
    "revote": "Vote again",
    "run": "Let them run it",
    "results": "Show the results",
}
STATUS: dict[Phase, str] = {
    "first-vote": "**The vote is open.** Show the tally when most have voted.",
    "first-tally": "**The tally is up.** Let them argue for two minutes.",
    "second-vote": "**The second vote is open.**",
    "second-tally": "**Both tallies are up.**",
    "run": "**They can run it now.** Show the results when most have.",
    "results": "**The results are up.** Later runs are added to the chart.",
}
ANOTHER = Button(label="Another question", line="/live ask")


class MoveOptions(Options):
    move: Annotated[str, Choice(*MOVES)] = option("What to do")
    id: Annotated[str, Text(40)] = option("The question and the phase that it was offered in")


def _stage(live: Live) -> str:
    return f"{live.id}/{live.phase}"


def open_question(transaction: Transaction, context: Context) -> Live:
    live = find_live(transaction, context.caller.server, context.caller.channel)
    if live is None:
        begin = [Button.typing("/live ask")] if context.channel.is_teacher else []
        raise Refusal("No live question is open in this channel.", *begin)
    return live


def controls(live: Live) -> Reply:
    """Makes the teacher's buttons. Each names its phase, so an old one can't close a later vote."""
    is_poll = LiveQuestion.model_validate_json(live.plan).is_poll
    buttons = tuple(
        Button(label=LABELS[name], line=f"/live-move {name} {_stage(live)}", primary=name != "run")
        for name, moves in MOVES.items()
        if live.phase in moves and not (is_poll and name == "run")
    )
    return Reply(
        text=STATUS[live.phase], results={"phase": live.phase}, buttons=buttons or (ANOTHER,)
    )


async def publish(context: Context, live: Live) -> Reply:
    """Posts the phase. That is saved already, so a failure is a warning with a way to retry."""
    entries = await context.read(lambda tx: load_live_entries(tx, live))
    reply = controls(live)
    try:
        message = await post_for(context.resources, context.request.sender, live, entries)
        post = await context.guild.post(live.channel, message)
    except (NotDone, Refusal) as error:
        again = Button(label="Post it again", line="/live post", primary=True)
        return reply.changed(text=f"⚠️ I couldn't post it. {error}", buttons=(again,))
    await context.write(lambda tx: note_live_post(tx, live, post))
    return reply.changed(results=reply.results | message.results)


async def retire(context: Context, live: Live) -> None:
    """Leaves the phase's post with its final count and no buttons."""
    if live.post and live.phase in ("first-vote", "second-vote", "run"):
        message = message_for(live, await context.read(lambda tx: load_live_entries(tx, live)))
        closed = message.changed(text=message.text.removesuffix(" so far.") + ".", buttons=())
        with suppress(NotDone):
            await context.guild.edit(live.channel, live.post, closed)


async def _advance(context: Context, moves: dict[Phase, Phase], stage: str | None = None) -> Reply:
    require_posting(context)
    await context.defer()

    def move(transaction: Transaction) -> Live:
        live = open_question(transaction, context)
        now, to = controls(live), moves.get(live.phase)
        if stage not in (None, _stage(live)):
            raise Refusal(f"The class has moved on since that button. {now.text}", *now.buttons)
        if to == "run" and LiveQuestion.model_validate_json(live.plan).is_poll:
            raise Refusal("A poll has no experiment to run.", *now.buttons)
        if to == "results" and not any(each.run for each in load_live_entries(transaction, live)):
            raise Refusal("Nobody has run it yet.", *now.buttons)
        if to is None or not move_live(transaction, live, to):
            raise Refusal(f"That doesn't come next. {now.text}", *now.buttons)
        return live

    before = await context.save(move)
    reply = await publish(context, before.model_copy(update={"phase": moves[before.phase]}))
    await retire(context, before)
    return reply


@teacher_command("live tally", "Close the vote, and show the channel how it voted")
async def tally(context: Context, options: Options) -> Reply:
    return await _advance(context, MOVES["tally"])


@teacher_command("live revote", "After the discussion, let the class vote again")
async def revote(context: Context, options: Options) -> Reply:
    return await _advance(context, MOVES["revote"])


@teacher_command("live run", "Let each learner run the experiment on their own seed")
async def run(context: Context, options: Options) -> Reply:
    return await _advance(context, MOVES["run"])


@teacher_command("live results", "Post one chart of all the runs, beside what the class predicted")
async def results(context: Context, options: Options) -> Reply:
    return await _advance(context, MOVES["results"])


@teacher_command("live-move", "Move the live question on", buttons_only=True, is_tweak=True)
async def move_on(context: Context, options: MoveOptions) -> Reply:
    return await _advance(context, MOVES[options.move], options.id)


@teacher_command("live post", "Post the live question again, at the bottom of the channel")
async def post_again(context: Context, options: Options) -> Reply:
    require_posting(context)
    await context.defer()
    live = await context.save(lambda tx: open_question(tx, context))
    reply = await publish(context, live)
    await retire(context, live)
    return reply
