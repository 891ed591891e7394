"""/class end."""

from typing import NamedTuple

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
from bot.storage.coursework import Records
from bot.storage.database import Transaction
from bot.storage.erasure import erase
from bot.storage.records import load_records
from lessons.kit.commands.declaration import Options
from lessons.kit.reply import Attachment, Refusal, Reply


class Remains(NamedTuple):
    """All that the final export is made from."""

    records: Records
    own: dict[str, OwnLesson]


def _remains(transaction: Transaction, context: Context) -> Remains:
    server, teacher = context.caller.learner
    records = load_records(transaction, server, teacher=teacher)
    return Remains(records, load_own_lessons(transaction, server))


async def _final_export(context: Context, remains: Remains) -> Reply:
    records, own = remains
    names = list(dict.fromkeys([*context.resources.catalog.lessons, *own]))
    gradebook = await gradebook_of(context, records, names, is_final=True)
    if not own:
        return gradebook
    data = zipped({f"{name}/lesson.toml": each.source.encode() for name, each in own.items()})
    lessons = Attachment(name="lessons.zip", data=data, alt="The lessons that you uploaded")
    return gradebook.changed(files=(*gradebook.files, lessons))


@teacher_command("class end", "Get a final export, then erase the class. It asks first")
async def end(context: Context, options: Options) -> Reply:
    await context.defer()
    remains = await context.read(lambda tx: _remains(tx, context))
    export = await _final_export(context, remains)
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
    await context.defer()
    # Nothing is erased until there is an export in hand.
    exported = await context.read(lambda tx: _remains(tx, context))
    export = await _final_export(context, exported)

    def work(transaction: Transaction) -> tuple[list[Binding], Remains]:
        check_confirmation(transaction, context, options, None)
        bindings = load_bindings(transaction, context.caller.server)
        remains = _remains(transaction, context)
        erase(transaction, context.caller.server, None, context.now)
        return list(bindings.values()), remains

    async with changing_class(context):  # so that no set-up is half way through
        bindings, remains = await context.save(work)
        # Their ids are forgotten now, so the next set-up could only post a second one.
        left = [each.channel for each in bindings if not await take_down_welcome(context, each)]
    later = await scrub_files(context.resources.database)
    if remains != exported:  # the class went on while that export waited in the queue
        try:
            export = await _final_export(context, remains)
        except Refusal:
            later += " ⚠️ The export lacks what was done after you pressed the button."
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


COMMANDS = (end, confirm)
