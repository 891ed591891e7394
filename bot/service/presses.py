"""A button acts only for the person and the class that it was made for."""

from bot.service.context import Context
from bot.service.request import Caller
from bot.storage.erasure import erased_at
from lessons.kit.reply import TEXT_LIMIT, Button, Refusal, Reply
from lessons.kit.text import plain, shorten


def signed(reply: Reply, caller: Caller) -> Reply:
    """Discord doesn't say who pressed a button. A shared copy names its sharer already."""
    if reply.private or reply.separate:
        return reply
    text = f"-# The experiment of **{plain(caller.name)}**\n{reply.text}"
    return reply.changed(text=shorten(text, TEXT_LIMIT))


def not_yours(line: str) -> Refusal:
    return Refusal(
        "That button belongs to someone else's experiment, so nothing changed. "
        "The buttons below act on your own.",
        Button(label="Go to my step", line="/start", primary=True),
        Button.typing(line),
    )


async def check_same_class(context: Context) -> None:
    """Refuses a button from before `/class end`, whose numbers now mean the next class's work."""
    age, caller = context.request.button_age, context.caller
    if age is None or caller.is_direct or context.command == "start":
        return
    ended = await context.read(lambda tx: erased_at(tx, caller.server, None))
    if ended and (context.arrived - age).timestamp() < ended:
        raise Refusal(
            "That button is from a class that has ended, so it does nothing now.",
            Button(label="Start the lesson", line="/start", primary=True),
            Button(label="See my homework", line="/homework list"),
        )
