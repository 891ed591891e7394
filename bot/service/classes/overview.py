"""/class progress and /class gradebook. Neither needs /class setup."""

from collections import Counter
from typing import Annotated

from bot.service.classes.jobs.gradebook import GradebookJob
from bot.service.classes.jobs.progress import ProgressJob
from bot.service.classes.teaching import lesson_names, teaching_here
from bot.service.context import Context, teacher_command
from bot.storage.coursework import Records
from bot.storage.records import load_records
from lessons.kit.declaration import Options, option
from lessons.kit.reply import Button, Reply
from lessons.kit.values import Text, Whole

SECONDS_A_ROW = 0.0003


async def records_of(context: Context) -> Records:
    await context.defer()
    caller = context.caller
    return await context.read(lambda tx: load_records(tx, caller.server, teacher=caller.user))


def seconds_for(records: Records) -> float:
    return 0.1 + SECONDS_A_ROW * len(records.progress)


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
    here = context.place.lesson.name if context.place.lesson else None
    lesson = teaching.lesson(options.lesson or here or (used or teaching.names)[0])
    job = ProgressJob(
        records=records, now=context.now.timestamp(), script=lesson.script_json, step=options.step
    )
    others = (name for name in used[:10] if name != lesson.name)
    return (await context.work(job, seconds_for(records))).changed(
        buttons=tuple(Button(label=name, line=f"/class progress {name}") for name in others)
    )


async def gradebook_of(context: Context) -> Reply:
    records, names = await records_of(context), await lesson_names(context)
    job = GradebookJob(records=records, now=context.now.timestamp(), lessons=names)
    return await context.work(job, 2 * seconds_for(records))


@teacher_command("class gradebook", "Download everyone's scores, as CSV and as a workbook")
async def gradebook(context: Context, options: Options) -> Reply:
    return await gradebook_of(context)


COMMANDS = (progress, gradebook)
