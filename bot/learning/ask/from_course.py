"""Shows the course's written answers, and leads to the step or the experiment behind each."""

from contextlib import suppress

from bot.service.channels import channel_link
from bot.service.context import Context
from lessons.kit.ask.entries import GENERAL, Course, Entry
from lessons.kit.commands.declaration import command_name
from lessons.kit.commands.line import write_line
from lessons.kit.reply import LABEL_LIMIT, Button, Menu, Refusal, Reply
from lessons.kit.text import listed, shorten

SHOW = "ask-show"


def course_of(context: Context) -> Course:
    return Course(tuple(context.resources.catalog.lessons.values()), context.channel.as_written)


def entry_button(entry: Entry) -> Button:
    title = f"What “{entry.title}” means" if entry.aliases else entry.title
    return Button(label=shorten(title, LABEL_LIMIT), line=write_line(SHOW, entry.key))


def menu_of(prompt: str, entries: list[Entry]) -> tuple[Menu, ...]:
    return (Menu(prompt=prompt, choices=tuple(map(entry_button, entries))),) if entries else ()


def entry_reply(context: Context, entry: Entry) -> Reply:
    """Shows an entry, with the ways to see it happen."""
    ways = [*_to_step(context, entry), *_to_experiment(context, entry)]
    title, here = f"**{entry.title}**", context.channel.lesson
    if others := entry.aliases[1:]:
        title += f" (also: {', '.join(others)})"
    if entry.lesson not in (GENERAL, here and here.name):
        title += f"\n-# This is from {channel_link(entry.lesson)}, and any example is from there."
    return Reply(
        text="\n".join([title, entry.answer, *(way for way in ways if isinstance(way, str))]),
        buttons=tuple(way for way in ways if isinstance(way, Button)),
        separate=True,
    )


def _to_step(context: Context, entry: Entry) -> list[Button | str]:
    here = context.channel.lesson
    is_here = here is not None and here.name == entry.lesson
    lesson = here if is_here else context.resources.catalog.lessons.get(entry.lesson)
    for number, step in enumerate(lesson.script.steps if lesson else (), 1):
        if step.id != entry.step:
            continue
        line, label = f"/see-step {step.id}", f"See it in step {number}"
        if is_here:
            return [Button(label=label, line=line, primary=True)]
        if context.caller.is_direct:
            return [Button(label=f"{label} of {entry.lesson}", line=f"#{entry.lesson} {line}")]
        return [
            f"-# To see it, go to {channel_link(entry.lesson)} and type `/start step:{number}`."
        ]
    return []


def _to_experiment(context: Context, entry: Entry) -> list[Button | str]:
    here, catalog = context.channel.lesson, context.resources.catalog
    if entry.line is None:
        return []
    if here is None or entry.lesson not in (here.name, GENERAL):
        places = [entry.lesson]
    else:
        with suppress(Refusal):
            command_name(entry.line, {**here.commands, **context.resources.commands})
            return [Button.typing(entry.line, primary=entry.step is None)]
        places = catalog.lessons_with(entry.line.split()[0].removeprefix("/"))
    links = listed([channel_link(name) for name in places if name != GENERAL], "or")
    return [f"-# Try `{entry.line}` in {links}."] if links else []
