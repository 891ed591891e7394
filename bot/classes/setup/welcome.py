"""The message with a Start button at the top of a lesson's channel."""

from contextlib import suppress

from bot.service.context import Context
from bot.service.guild import Gone, NotDone, mention
from bot.storage.classes import Binding, note_welcome
from lessons.kit.reply import Button, Reply
from lessons.kit.script.lesson import Lesson


def welcome_message(lesson: Lesson | None, binding: Binding) -> Reply:
    if lesson is None:
        return Reply(text="This channel no longer has a lesson.", private=False)
    audience = "Only you see your replies."
    if binding.public:
        audience = "Everyone here sees the charts from commands that you type."
    text = (
        f"## {lesson.script.title}\n{lesson.script.summary.rstrip('.')}.\n\n"
        f"Tap **Start**, and I'll lead you through it step by step. {audience}"
    )
    if binding.role:
        text += f" Without the role {mention('role', binding.role)}, you watch a demonstration."
    begin = Button(label="Start", line="/start", primary=True)
    return Reply(text=text, buttons=(begin,), private=False)


async def provide_welcome(context: Context, lesson: Lesson, binding: Binding) -> None:
    """Updates the channel's welcome message, or posts it if it isn't there."""
    message, server = welcome_message(lesson, binding), context.caller.server
    if binding.welcome:
        with suppress(Gone):
            return await context.guild.edit(binding.channel, binding.welcome, message)
    post = await context.guild.post(binding.channel, message)
    return await context.write(lambda tx: note_welcome(tx, server, binding.channel, post))


async def update_welcome(context: Context, lesson: Lesson | None, binding: Binding) -> None:
    """Updates the welcome message, if any. The change is saved already, so failure is ignored."""
    if binding.welcome:
        with suppress(NotDone):
            message = welcome_message(lesson, binding)
            await context.guild.edit(binding.channel, binding.welcome, message)


async def take_down_welcome(context: Context, binding: Binding) -> bool:
    """Deletes the welcome message, and returns whether the channel is now without one."""
    try:
        if binding.welcome:
            await context.guild.delete(binding.channel, binding.welcome)
    except NotDone as error:
        return isinstance(error, Gone)
    return True
