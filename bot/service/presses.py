"""In a public channel, a reply says whose it is, and its buttons act only for them."""

from bot.service.request import Caller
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
