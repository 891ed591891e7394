"""/class remove: takes a teacher's own lesson away, or goes back to the built-in version."""

from typing import Annotated

from bot.classes.authoring.uploading import lesson_file
from bot.classes.homework.protection import changing_class, check_change
from bot.classes.setup.placing import fingerprint, teaching_instead, with_changes
from bot.classes.setup.welcome import update_welcome
from bot.classes.teaching import Teaching, teaching_here
from bot.classes.wording import some_of
from bot.service.channels import lesson_named_by
from bot.service.context import Context, teacher_command
from bot.service.guild import mention
from bot.storage.classes import Binding, OwnLesson, load_bindings, remove_own_lesson, save_binding
from bot.storage.database import Transaction
from lessons.kit.commands.declaration import Options, option
from lessons.kit.commands.values import Text
from lessons.kit.reply import Button, Refusal, Reply

LISTED = 20


class RemoveOptions(Options):
    lesson: Annotated[str | None, Text(40)] = option("Leave out to see your lessons", None)


class ConfirmOptions(Options):
    lesson: Annotated[str, Text(40)] = option("Which lesson")
    id: Annotated[str, Text(20)] = option("The version that I asked about")


async def _own_names(context: Context) -> list[str]:
    return list((await teaching_here(context)).own)


@teacher_command(
    "class remove",
    "Remove a lesson that you uploaded. It asks first",
    suggest={"lesson": _own_names},
)
async def remove(context: Context, options: RemoveOptions) -> Reply:
    teaching = await teaching_here(context)
    if options.lesson is None:
        return _menu(teaching)
    own = _own_lesson(teaching, teaching.lesson(options.lesson).name)
    _, bindings = await _without(context, teaching, own)
    lines = [f"**Remove your `{own.lesson}` lesson?** Save this file if you may want it again."]
    lines += _outcomes(teaching, own, bindings)
    lines.append("Homework scores stay. Upload it again, and learners find their work as it was.")
    line = f"/class-remove {own.lesson} {_version_id(teaching, own)}"
    return Reply(
        text="\n".join(lines),
        results={"lesson": own.lesson, "removed": False},
        files=(lesson_file(own.lesson, own.source),),
        buttons=(Button(label="Remove it", line=line),),
    )


@teacher_command("class-remove", "Remove the lesson", buttons_only=True, is_tweak=True)
async def confirm(context: Context, options: ConfirmOptions) -> Reply:
    server = context.caller.server
    async with changing_class(context) as teaching:
        own = _own_lesson(teaching, options.lesson)
        if options.id != _version_id(teaching, own):
            again = Button(label="Look again", line=f"/class remove {own.lesson}")
            raise Refusal("That lesson has changed since I asked, so I removed nothing.", again)
        after, bindings = await _without(context, teaching, own)

        def save(transaction: Transaction) -> None:
            remove_own_lesson(transaction, server, own.lesson)
            # Also in a channel that I can't see just now, or it would teach a later upload.
            for each in load_bindings(transaction, server).values():
                if each.lesson == own.lesson and own.lesson not in after.names:
                    save_binding(transaction, server, teaching_instead(each, None))
            for each in bindings:
                save_binding(transaction, server, each)

        await context.save(save)
    for each in bindings:
        await update_welcome(context, after.lesson(each.lesson) if each.lesson else None, each)
    heading = f"**Your `{own.lesson}` lesson is removed.** Here is its file, one last time."
    return Reply(
        text="\n".join([heading, *_outcomes(teaching, own, bindings)]),
        results={"lesson": own.lesson, "removed": True},
        files=(lesson_file(own.lesson, own.source),),
    )


def _own_lesson(teaching: Teaching, name: str) -> OwnLesson:
    if name not in teaching.own:
        raise Refusal(
            "You have no version of that lesson to remove.", Button.typing("/class remove")
        )
    own, built_in = teaching.own[name], teaching.catalog.lessons.get(name)
    if built_in and built_in.lab.name != own.lab:  # a later release has taken the name
        raise Refusal(
            f"The built-in `{name}` lesson has another lab, which couldn't read learners' saved "
            "experiments. To stop teaching yours, use `/class channel lesson:none`."
        )
    return own


def _version_id(teaching: Teaching, own: OwnLesson) -> str:
    return fingerprint(own, sorted(teaching.channels_of(own.lesson)))


async def _without(
    context: Context, teaching: Teaching, own: OwnLesson
) -> tuple[Teaching, list[Binding]]:
    """Returns the class without the lesson, and the new bindings. Open homework may refuse it."""
    rest = {name: each for name, each in teaching.own.items() if name != own.lesson}
    left, names = with_changes(teaching, [], rest), context.guild.channels()
    bindings = []
    for channel in teaching.channels_of(own.lesson):
        named = lesson_named_by(names.get(channel, ""), teaching.catalog.lessons)
        name = own.lesson if own.lesson in left.names else named
        lesson = left.lesson(name) if name else None
        bindings.append(teaching_instead(teaching.bindings[channel], lesson))
    after = with_changes(left, bindings)
    await check_change(context, teaching, after)
    return after, bindings


def _outcomes(teaching: Teaching, own: OwnLesson, bindings: list[Binding]) -> list[str]:
    lines = []
    for each in bindings[:LISTED]:
        channel = mention("channel", each.channel)
        if not each.lesson:
            lines.append(f"- {channel} is left without a lesson.")
        elif each.lesson == own.lesson:
            lines.append(f"- {channel} goes back to the built-in version.")
        else:
            lines.append(f"- {channel} goes back to `{each.lesson}`.")
    if own.lesson not in teaching.catalog.lessons:
        lines.append("- Its counts of steps and right answers leave the gradebook.")
    return lines


def _menu(teaching: Teaching) -> Reply:
    """Lists the teacher's own lessons. Those that no channel teaches come first."""
    names = sorted(teaching.own, key=lambda name: bool(teaching.channels_of(name)))[:LISTED]
    lines = ["**Your own lessons**" if names else "You haven't uploaded a lesson."]
    for name in names:
        where = some_of([mention("channel", each) for each in teaching.channels_of(name)], 2)
        lines.append(f"- `{name}`: {where or 'no channel teaches it'}")
    return Reply(
        text="\n".join(lines),
        results={"lessons": list(teaching.own)},
        buttons=tuple(Button(label=f"Remove {n}", line=f"/class remove {n}") for n in names),
    )
