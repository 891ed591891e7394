"""A teacher's view of the class: progress, the gradebook, the roster, and Canvas or Moodle."""

from collections import Counter
from collections.abc import Mapping
from typing import Annotated

from bot.classes.gradebook.export import GradebookJob
from bot.classes.gradebook.lms import LmsJob
from bot.classes.gradebook.progress import ProgressJob
from bot.classes.gradebook.roster import ID_LIMIT, RosterFormJob, RosterJob
from bot.classes.gradebook.sheets import id_key
from bot.classes.homework.finding import (
    BY_TITLE,
    HomeworkNumber,
    find_homework,
    member_named,
    records_of,
)
from bot.classes.teaching import lesson_names, teaching_here
from bot.classes.wording import Member, Points, some_of
from bot.service.context import Context, teacher_command
from bot.storage.classes import change_roster, load_names, load_roster
from bot.storage.coursework import Records
from bot.storage.database import Transaction
from bot.storage.records import load_lms_maxima, load_lms_scores, save_lms_maxima, save_lms_scores
from lessons.kit.commands.declaration import Options, option
from lessons.kit.commands.typed import tidy
from lessons.kit.commands.values import File, Text, Upload, Whole, YesNo
from lessons.kit.reply import Attachment, Button, Refusal, Reply
from lessons.kit.text import counted, one_line, quoted

TABLE = File(3)
MOST_MEMBERS = 5000
ROWS_NAMED = 15


class ProgressOptions(Options):
    lesson: Annotated[str | None, Text(40)] = option("Leave out for this channel's", None)
    step: Annotated[int | None, Whole(1, 25)] = option("List everyone who is at this step", None)


@teacher_command(
    "class progress",
    "See who is at which step, and which questions they miss",
    suggest={"lesson": lesson_names},
)
async def progress(context: Context, options: ProgressOptions) -> Reply:
    teaching, records = await teaching_here(context), await records_of(context)
    busiest = Counter(each.lesson for each in records.progress if each.lesson in teaching.names)
    used = [name for name, _ in busiest.most_common()]
    here = context.channel.lesson.name if context.channel.lesson else None
    lesson = teaching.lesson(options.lesson or here or (used or teaching.names)[0])
    job = ProgressJob(
        records=records, now=context.now.timestamp(), script=lesson.script_json, step=options.step
    )
    others = (name for name in used[:10] if name != lesson.name)
    return (await context.work(job)).changed(
        buttons=tuple(Button(label=name, line=f"/class progress {name}") for name in others)
    )


async def gradebook_of(
    context: Context, records: Records, names: list[str], *, is_final: bool = False
) -> Reply:
    now = context.now.timestamp()
    job = GradebookJob(records=records, now=now, lessons=names, is_final=is_final)
    return await context.work(job)


@teacher_command("class gradebook", "Download everyone's scores, as CSV and as a workbook")
async def gradebook(context: Context, options: Options) -> Reply:
    return await gradebook_of(context, await records_of(context), await lesson_names(context))


def _change(transaction: Transaction, context: Context, ids: Mapping[str, str | None]) -> int:
    """Returns the roster's size. No two members may share an id, or one would get both scores."""
    server = context.caller.server
    change_roster(transaction, server, ids)
    roster, owners = load_roster(transaction, server), dict[str, str]()
    for member, student in roster.items():
        if (other := owners.setdefault(id_key(student), member)) != member:
            both = " and ".join(
                member_named(transaction, context, each) for each in (other, member)
            )
            raise Refusal(f"{both} would both have the id {quoted(student)}. Nothing changed.")
    return len(roster)


class RosterOptions(Options):
    file: Annotated[Upload | None, TABLE] = option("Leave out to get one to fill in", None)


@teacher_command("class roster", "Get or send the table of members and their student ids")
async def roster(context: Context, options: RosterOptions) -> Reply:
    server = context.caller.server
    names, known = await context.read(lambda tx: (load_names(tx, server), load_roster(tx, server)))
    if options.file is None:
        return await context.work(RosterFormJob(names=names, roster=known))
    job = RosterJob(file=options.file, names=names, roster=known)
    read = await context.work(job)
    problems = "".join(f"\n- {each}" for each in read.left_out[:ROWS_NAMED])
    if not (read.ids or read.emptied):
        raise Refusal(f"No row has both a member and a student id, so nothing changed.{problems}")
    if len({*known, *read.ids}) - len(read.emptied) > MOST_MEMBERS:
        raise Refusal(f"A roster can have {MOST_MEMBERS:,} members.")
    changes = dict.fromkeys(read.emptied) | read.ids
    size = await context.save(lambda tx: _change(tx, context, changes), about=read.ids)
    text = f"**I read {counted(len(read.ids), 'student id')}.** The roster now has {size:,}."
    removed = [
        f"{quoted(names.get(each, each), 30)} had {quoted(known[each], ID_LIMIT)}"
        for each in read.emptied
    ]
    if removed:
        text += (
            f"\n⚠️ I took away {counted(len(removed), 'student id')} where the cell is empty: "
            f"{some_of(removed, ROWS_NAMED)}."
        )
    if problems:
        text += f"\n⚠️ I left out {counted(len(read.left_out), 'row')}:{problems}"
    files = [
        Attachment(name=name, data="\n".join(lines).encode(), alt=alt)
        for name, lines, alt in (
            ("taken-away.txt", removed, "Every id taken away"),
            ("left-out.txt", read.left_out, "Every row left out"),
        )
        if len(lines) > ROWS_NAMED
    ]
    counts = {"read": len(read.ids), "left_out": len(read.left_out), "removed": len(removed)}
    return Reply(text=text, results={**counts, "roster": size}, files=tuple(files))


class StudentOptions(Options):
    member: Annotated[str, Member()] = option("Who")
    id: Annotated[str, Text(ID_LIMIT)] = option("Their id or address in Canvas or Moodle, or none")


@teacher_command("class student", "Give one member a student id")
async def student(context: Context, options: StudentOptions) -> Reply:
    student_id = None if tidy(options.id) == "none" else one_line(options.id) or None

    def change(transaction: Transaction) -> Reply:
        size = _change(transaction, context, {options.member: student_id})
        has = f"has the student id {quoted(student_id)}" if student_id else "is off the roster"
        name = member_named(transaction, context, options.member)
        return Reply(text=f"{name} {has}.", results={"roster": size})

    return await context.save(change, about=[options.member])


class LmsOptions(Options):
    file: Annotated[Upload, TABLE] = option("The gradebook that you exported, as CSV, xlsx or ods")
    number: Annotated[int | None, HomeworkNumber()] = option("Fill in only this homework", None)
    column: Annotated[str | None, Text(200)] = option("That homework's column in the file", None)
    id_column: Annotated[str | None, Text(200)] = option("The column with the student ids", None)
    replace: Annotated[bool, YesNo()] = option("Also replace scores that I didn't write", False)
    maximum: Annotated[float | None, Points(0.01, 10_000)] = option(
        "What the column is out of, where the file doesn't say. I remember it", None
    )


@teacher_command("class lms", "Fill the scores into a Canvas or Moodle export", suggest=BY_TITLE)
async def lms(context: Context, options: LmsOptions) -> Reply:
    if options.column and options.number is None:
        raise Refusal("Say with `number` which homework goes in that column.")
    records = await records_of(context)
    server = context.caller.server
    written, maxima = await context.read(
        lambda tx: (load_lms_scores(tx, server), load_lms_maxima(tx, server))
    )
    # Withdrawn homework may be named, to take its scores back.
    if (number := options.number) is not None and all(e.homework != number for e in written):
        await context.read(lambda tx: find_homework(tx, context, number))
    if not (records.homework or written):
        raise Refusal("There is no homework yet, so there are no scores to fill in.")
    if not records.roster:
        raise Refusal("First I need the members' student ids.", Button.typing("/class roster"))
    now = context.now.timestamp()
    job = LmsJob(records=records, written=written, maxima=maxima, now=now, **dict(options))
    sent = await context.work(job)

    def remember(transaction: Transaction) -> None:
        save_lms_scores(transaction, server, sent.written, sent.gone)
        save_lms_maxima(transaction, server, dict(sent.maxima.items() - maxima.items()))

    await context.save(remember, about={each.learner for each in sent.written})
    return sent.reply


COMMANDS = (progress, gradebook, roster, student, lms)
