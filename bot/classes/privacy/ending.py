"""/class end."""

import asyncio
from contextlib import suppress
from functools import partial
from typing import NamedTuple
from zipfile import ZIP_DEFLATED

from bot.classes.gradebook.commands import gradebook_of
from bot.classes.homework.finding import heading
from bot.classes.homework.protection import changing_class, open_homework
from bot.classes.privacy.erasing import Confirmation, check_confirmation, confirming, scrub_files
from bot.classes.privacy.export import zipped
from bot.classes.setup.welcome import take_down_welcome
from bot.classes.wording import some_of
from bot.service.context import Context, teacher_command
from bot.service.guild import mention
from bot.storage.classes import Binding, OwnLesson, load_bindings, load_own_lessons
from bot.storage.coursework import Records, Source
from bot.storage.database import Transaction
from bot.storage.erasure import erase
from bot.storage.errors import Conflict
from bot.storage.hand_ins import load_sources
from bot.storage.records import load_records
from lessons.kit.commands.declaration import Options
from lessons.kit.reply import Attachment, Refusal, Reply
from lessons.kit.text import one_line

EXPORTS_TRIED = 5


class ClassData(NamedTuple):
    """All that the final export is made from."""

    records: Records
    own: dict[str, OwnLesson]
    sources: list[Source]


def _load_class_data(transaction: Transaction, context: Context) -> ClassData:
    server, teacher = context.caller.learner
    records = load_records(transaction, server, teacher=teacher)
    return ClassData(
        records, load_own_lessons(transaction, server), load_sources(transaction, server)
    )


async def _final_export(context: Context, stored: ClassData) -> Reply:
    records, own, sources = stored
    names = list(dict.fromkeys([*context.resources.catalog.lessons, *own]))
    gradebook = await gradebook_of(context, records, names, is_final=True)
    files = list(gradebook.files)
    if own:
        data = zipped({f"{name}/lesson.toml": each.source.encode() for name, each in own.items()})
        files.append(Attachment(name="lessons.zip", data=data, alt="The lessons that you uploaded"))
    if best := {(each.learner, each.notebook): each for each in sources}:
        text = "\n\n\n".join(
            f"# {one_line(records.names.get(who, ''))} ({who}): {name}, checks passed: "
            f"{each.passed}\n\n{each.source}"
            for (who, name), each in best.items()
        )
        data = await asyncio.to_thread(zipped, {"functions.txt": text.encode()}, ZIP_DEFLATED)
        files.append(Attachment(name="code.zip", data=data, alt="Each learner's best functions"))
    return gradebook.changed(files=files)


@teacher_command("class end", "Get a final export, then erase the class. It asks first")
async def end(context: Context, options: Options) -> Reply:
    await context.defer()
    stored = await context.read(lambda tx: _load_class_data(tx, context))
    export = await _final_export(context, stored)
    lead = "**Save these files first.** They are the class's final export."
    if still_open := await context.read(lambda tx: open_homework(tx, context)):
        titles = some_of([f"**{heading(each)}**" for each in still_open], 10)
        lead += (
            f"\n\n⚠️ Learners still have time for {titles}. The export has those scores as they "
            "stand, and is empty for whoever hasn't begun."
        )
    return export.changed(
        text=f"{lead}\n\nThe button erases "
        "all that I keep for this server: everyone's experiments, progress and scores, the roster, "
        "your own lessons and each channel's settings. That can't be undone. The channels stay, "
        "and their lessons are then open to everyone. I take down my welcome messages, and "
        "`/class setup` posts new ones.",
        buttons=(confirming(context, "Erase the class", "class-erase"),),
    )


@teacher_command("class-erase", "Erase the class", buttons_only=True)
async def confirm(context: Context, options: Confirmation) -> Reply:
    await context.read(lambda tx: check_confirmation(tx, context, options, None))

    def erase_if_exported(transaction: Transaction, exported: ClassData) -> list[Binding]:
        check_confirmation(transaction, context, options, None)
        if _load_class_data(transaction, context) != exported:
            raise Conflict
        bindings = load_bindings(transaction, context.caller.server)
        erase(transaction, context.caller.server, None, context.now)
        return list(bindings.values())

    # Erasing notes the teacher's visit first, which mustn't look like new work.
    await context.write(context.note_visit)
    for _ in range(EXPORTS_TRIED):
        stored = await context.read(lambda tx: _load_class_data(tx, context))
        export = await _final_export(context, stored)
        with suppress(Conflict):  # the class went on while that export was made
            async with changing_class(context):  # so that no set-up is half way through
                bindings = await context.save(partial(erase_if_exported, exported=stored))
                # Their ids are forgotten now, so the next set-up could only post a second one.
                left = [e.channel for e in bindings if not await take_down_welcome(context, e)]
            break
    else:
        raise Refusal(
            "Learners are still working, so no export would be complete. Nothing was erased. "
            "Please try again when they have stopped."
        )
    later = await scrub_files(context.resources.database)
    if left:
        where = some_of([mention("channel", each) for each in left], 10)
        later += f" ⚠️ I couldn't take down my welcome message in {where}, so please delete it."
    return export.changed(
        text=f"**The class is erased.**{later} Here is its export, as it stood at the end. Save it "
        "now: this message vanishes when Discord reloads.",
        results=export.results | {"erased": True},
        buttons=(),
        separate=True,
    )
