"""/class dataset: gives a channel a table, and holds rows back from it for a competition."""

from typing import Annotated, Any

from bot.classes.homework.finding import heading
from bot.classes.homework.protection import changing_class, open_homework
from bot.service.attachments import reading_cost
from bot.service.channels import channel_link
from bot.service.context import Context, Feature, HomeSection, teacher_command
from bot.service.guild import mention
from bot.storage.class_tables import (
    channels_with,
    earlier_tables,
    give_table,
    known_marks,
    load_earlier,
    shows_held_rows,
    table_of,
    take_table_away,
)
from bot.storage.database import Transaction
from bot.storage.errors import DiskFull
from bot.storage.room import make_room
from bot.work.jobs import Job, Report
from lessons.catalog import built_in
from lessons.kit.class_table import ClassTables, Earlier, GivenTable
from lessons.kit.commands.answers import answer
from lessons.kit.commands.declaration import Options, option
from lessons.kit.commands.values import Rate, Text, Upload
from lessons.kit.competition import size_note
from lessons.kit.cost import Cost
from lessons.kit.lab import Host
from lessons.kit.reply import Button, Message, Refusal, Reply
from lessons.kit.text import abridged, listed

USUAL_SHARE = "30%"
REPORT_LIMIT = 2900
SET_COMPETITION = Button.asking(
    "Set the competition", "/homework assign kind:competition", "due", "metric", "title", "points"
)

# Discord is told one list of options for all channels, so the labs must agree on it.
(_READING,) = {lab.tables.options for lab in built_in().labs.values() if lab.tables}


class DatasetOptions(_READING):  # type: ignore[valid-type,misc]
    hold_back: Annotated[float, Rate(0.5)] = option(
        f"The share of rows to hide for a competition, such as {USUAL_SHARE}", 0
    )


class TableRead(Message):
    table: GivenTable
    reply: Reply


class TableJob(Job[TableRead]):
    """Reads a teacher's table. To hold rows back, it reads the file twice more."""

    lab: str
    options: dict[str, str | bool | Upload]
    share: float
    known: set[int]
    earlier: list[Earlier] = []

    @property
    def cost(self) -> Cost:
        return Cost.usual(0.3 + (2 * reading_cost(self).seconds if self.share else 0))

    def run(self, host: Host, report: Report) -> TableRead:
        tables = built_in().labs[self.lab].tables
        assert tables
        options = tables.options.model_validate(self.options)
        new, reply = tables.read(options, self.share, self.known, self.earlier)
        return TableRead(table=new, reply=reply)


def tables_here(context: Context) -> ClassTables[Any]:
    if tables := context.lesson.lab.tables:
        return tables
    lessons = context.resources.catalog.lessons.values()
    fitting = listed([channel_link(each.name) for each in lessons if each.lab.tables], "or")
    raise Refusal(f"This lesson doesn't learn from tables. Do that in {fitting}.")


@teacher_command("class dataset", "Give this channel a table to learn from")
async def give(context: Context, options: DatasetOptions) -> Reply:
    tables, server, channel = tables_here(context), context.caller.server, context.caller.channel
    reading = {name: value for name, value in options.given().items() if name != "hold_back"}
    await context.read(lambda tx: _protect_competitions(tx, context, None))
    known, before = await context.read(
        lambda tx: (known_marks(tx, server, channel), earlier_tables(tx, server, channel))
    )
    job = TableJob(
        lab=context.lesson.lab.name, options=reading, share=options.hold_back, known=known
    )
    read = await context.work(job, lambda tx: {"earlier": load_earlier(tx, server, before)})
    new, told = read.table, read.reply

    def save(transaction: Transaction) -> tuple[bool, int]:
        _protect_competitions(transaction, context, new)
        now = earlier_tables(transaction, server, channel)
        if now.keys() != before.keys() or (new.held_rows and now != before):
            raise Refusal(
                "While I read that, a learner opened a table of the class's, or a teacher changed "
                "one. Nothing changed, so please send it again."
            )
        replaces = table_of(transaction, server, channel) is not None
        give_table(transaction, server, channel, new)
        if not make_room(transaction, context.resources.storage_bytes, context.lesson_key):
            raise DiskFull
        given = table_of(transaction, server, channel)
        assert given
        return replaces, given.number

    async with changing_class(context) as teaching:
        teaching.binding_of(channel)
        replaces, number = await context.save(save)
    lines = [
        abridged(told.text, REPORT_LIMIT),
        f"\n**This channel has the table.** Learners get it with `{tables.line}`. **They can "
        "download it,** so it must hold nothing private.",
    ]
    if replaces:
        lines.append(
            "It replaces the earlier table. Runs and grades already made stay as they are."
        )
    if exposed := await context.read(lambda tx: channels_with(tx, server, new.exposes)):
        places = listed([mention("channel", each) for each in exposed])
        lines.append(
            f"⚠️ **It has rows that are held back in {places}.** No competition can be set on those "
            "while it is here, nor ever once a learner has opened it."
        )
    locked = context.lesson.script.locked
    if locks := [f"`{name}`" for name in tables.locks_in_the_way(context.lesson.fresh, locked)]:
        lines.append(f"⚠️ They can't switch to it until you unlock {listed(locks)}.")
    if new.held_rows:
        lines.append(
            f"**Another {new.held_rows:,} rows are held back** for a competition, and played no "
            f"part in the reading above. {size_note(new.held_rows, new.board_rows)}"
        )
        onward = SET_COMPETITION
    else:
        lines.append("For a competition, hold rows back **now, before any learner opens it.**")
        onward = answer("Hold rows back for a competition", hold_back=USUAL_SHARE)
    undo = Button(label="Take it away", line=f"/class-no-dataset {number}")
    return Reply(
        text="\n".join(lines),
        results=told.results | {"held_back": new.held_rows},
        buttons=(onward, *told.buttons, undo),
        menus=told.menus,
    )


def _protect_competitions(
    transaction: Transaction, context: Context, new: GivenTable | None
) -> None:
    """Refuses to take an open competition's table away, or to give out its held-back rows."""
    server = context.caller.server
    old = table_of(transaction, server, context.caller.channel)
    for homework in open_homework(transaction, context):
        if (rules := homework.rules) is None:
            continue
        if old and old.label == rules.label and homework.channel == context.caller.channel:
            cause = "**{homework}** is still open, and needs this channel's table."
        elif new and (
            rules.table in new.exposes
            or shows_held_rows(transaction, server, rules.table, {*new.shown_marks})
        ):
            cause = "That file has rows, or their inputs, that are held back for **{homework}**."
        else:
            continue
        raise Refusal(
            f"{cause.format(homework=heading(homework))} Wait for its deadline, or withdraw it. "
            "Nothing changed."
        )


def _protect_lesson(transaction: Transaction, context: Context, label: str) -> None:
    """Refuses to take away a table that this channel's lesson is on, while it is homework."""
    lesson, tables = context.lesson, tables_here(context)
    lines = (line for step in lesson.script.steps for line in step.do)
    if lesson.fresh.data_key != tables.data_key(label) and tables.line not in lines:
        return
    for homework in open_homework(transaction, context):
        if homework.channel == context.caller.channel:
            raise Refusal(
                f"**{heading(homework)}** is still open, and its lesson needs this table. Wait for "
                "its deadline, or withdraw it. Nothing changed."
            )


class WhichTable(Options):
    id: Annotated[str, Text(20)] = option("The table that I told you of")


@teacher_command("class-no-dataset", "Take this channel's table away", buttons_only=True)
async def take_back(context: Context, options: WhichTable) -> Reply:
    server, channel = context.caller.server, context.caller.channel

    def remove(transaction: Transaction) -> bool:
        table = table_of(transaction, server, channel)
        if table is None or str(table.number) != options.id:
            raise Refusal("This channel no longer has that table.")
        _protect_competitions(transaction, context, None)
        _protect_lesson(transaction, context, table.label)
        return take_table_away(transaction, server, table)

    async with changing_class(context):
        is_elsewhere = await context.save(remove)
    if is_elsewhere:
        rest = "Another channel has the same table, so learners can still get it."
    else:
        rest = "Nobody can open, train on or export it. What they have downloaded stays theirs."
    return Reply(text=f"**This channel has no table now.** {rest}")


async def table_section(context: Context) -> HomeSection | None:
    channel = context.channel
    if not (channel.lesson and (tables := channel.lesson.lab.tables)):
        return None
    buttons = [Button(label="The class's table", line=tables.line)] if channel.table else []
    if channel.is_teacher:
        buttons.append(
            Button.asking("Give the class a table", "/class dataset", "file", "hold_back")
        )
    return HomeSection("", buttons) if buttons else None


FEATURE = Feature((give, take_back), home=[table_section])
