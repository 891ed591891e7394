"""/homework assign and /homework withdraw."""

import asyncio
import re
from contextlib import suppress
from typing import Annotated, get_args
from zoneinfo import ZoneInfo

from bot.classes.homework.competition import ENTRIES_A_DAY, advice_on, draw_up
from bot.classes.homework.deadlines import read_deadline, refuse_stray_time
from bot.classes.homework.finding import BY_TITLE, WhichHomework, find_homework, heading
from bot.classes.homework.posts import announce, announcement, retry_time, task_of
from bot.classes.homework.protection import (
    changing_class,
    check_can_open,
    check_counted_once,
    items_of,
)
from bot.classes.homework.sections import are_rivals
from bot.classes.homework.zones import find_zone, zone_in, zone_name
from bot.classes.teaching import require_posting
from bot.classes.wording import Points, moment
from bot.service.channels import channel_link
from bot.service.context import Context, teacher_command
from bot.service.guild import Gone, NotDone, TryLater, mention
from bot.storage.classes import change_class, load_class
from bot.storage.coursework import Homework, Kind
from bot.storage.database import Transaction
from bot.storage.homework import add_homework, change_homework, load_homework, move_reminder
from lessons.kit.commands.answers import typed_answer
from lessons.kit.commands.declaration import Options, option
from lessons.kit.commands.line import write_line
from lessons.kit.commands.typed import tidy
from lessons.kit.commands.values import Choice, Rate, Text, Whole, YesNo
from lessons.kit.competition import METRICS, is_too_small, size_note
from lessons.kit.lab import Lab
from lessons.kit.reply import Refusal, Reply, Results
from lessons.kit.text import listed, one_line, shorten
from lessons.notebooks.topics import NOTEBOOKS

DUE = Text(60, ("tomorrow", "in 7 days", "friday 18:00", "sunday"))
MOST_HOMEWORK = 100


class AssignOptions(Options):
    kind: Annotated[Kind, Choice(*get_args(Kind))] = option(
        "This channel's steps, quiz, exercises or code, an overfitting challenge, or a competition",
        label="What to set",
    )
    due: Annotated[str, DUE] = option(
        "The deadline, such as friday 18:00 or 4 March", label="Deadline"
    )
    title: Annotated[str | None, Text(80)] = option("Its name in the gradebook", None)
    points: Annotated[float, Points(0.5, 1000)] = option("What it is worth. Usually 10", 10)
    late: Annotated[float, Rate(1)] = option(
        "The share that late work earns. Usually 50%", 0.5, label="Credit for late work"
    )
    attempts: Annotated[int, Whole(1, 10)] = option(
        f"For a challenge, usually 3. For a competition, entries a day: usually {ENTRIES_A_DAY}", 3
    )
    leaderboard: Annotated[bool, YesNo()] = option(
        "For a challenge: offer a leaderboard that learners may join", False
    )
    zone: Annotated[str | None, Text(60)] = option(
        "If the class has none yet: a large city that keeps your time", None, label="Time zone"
    )
    only: Annotated[str | None, Text(60)] = option(
        "Only these steps, questions, exercises or notebooks, such as 1-4 or 2, 5-7",
        None,
        label="Which ones",
    )
    metric: Annotated[str | None, Choice(*METRICS)] = option(
        "A competition's score. Usually accuracy for classes, and mae for amounts", None
    )


@teacher_command(
    "homework assign", "Set this channel's lesson, quiz, exercises, code, challenge or competition"
)
async def assign(context: Context, options: AssignOptions) -> Reply:
    lesson, caller, given = context.lesson, context.caller, options.given()
    _check_kind(context, options)
    refuse_stray_time("title", options.title)
    zone = await _zone(context, options.zone)
    due = read_deadline(
        options.due,
        zone,
        context.now,
        lambda meant: write_line("homework assign", **given | {"due": meant}),
    )
    require_posting(context)
    title, items = one_line(options.title or ""), items_of(lesson, options.kind)
    usual = f"{shorten(lesson.script.title, 45 if options.only else 60)} {options.kind}"
    if options.only:
        items = [items[number - 1] for number in _read_range(options.only, len(items))]
        which = listed(items) if options.kind == "code" else one_line(options.only)
        usual = shorten(f"{usual} {which}", 80)
    elif options.kind == "lesson":
        items = [step.id for step in lesson.script.main_path]
    draft = Homework(
        server=caller.server,
        kind=options.kind,
        title=title or usual,
        lesson=lesson.name,
        channel=caller.channel,
        items=" ".join(items),
        late_credit=options.late,
        due=due.timestamp(),
        remind_at=retry_time(context.now.timestamp(), due.timestamp()),
        **options.model_dump(include={"points", "attempts", "leaderboard"}),
    )

    if options.kind == "competition":
        contest = (await draw_up(context, options.metric)).model_dump_json()
        attempts = given.get("attempts", ENTRIES_A_DAY)
        draft = draft.model_copy(
            update={"contest": contest, "attempts": attempts, "leaderboard": True}
        )

    def add(transaction: Transaction) -> Homework:
        _check_room(transaction, draft)
        check_counted_once(transaction, context, draft)
        if options.zone:
            change_class(transaction, caller.server, zone=zone.key)
        return add_homework(transaction, draft)

    async with changing_class(context) as teaching:
        role = teaching.binding_of(caller.channel).role
        draft = draft.model_copy(update={"role": role, "set_at": context.now.timestamp()})
        await check_can_open(context, teaching, draft)
        homework = await context.save(add)
    posted = await _announce(context, homework)
    results: Results = {"homework": homework.number, "due": due.isoformat()}
    if rules := homework.rules:
        posted = f"{size_note(rules.held, rules.board_rows)}\n{advice_on(rules)}\n{posted}"
        results |= {"metric": rules.metric, "too_small": is_too_small(rules.held)}
    if role:
        posted += (
            f"\nIt is for members with {mention('role', role)}, and the others get no score. "
            "I see a member's roles once they open homework or save work."
        )
    for other in await context.read(lambda tx: load_homework(tx, caller.server)):
        if are_rivals(other, homework):
            posted += (
                f"\nHomework {other.number} counts some of the same work. For each member, that "
                "work counts once: where they have begun it already, or else in their role's."
            )
    return Reply(
        text=f"**{heading(homework)}** is due {due:%A %d %B at %H:%M} in "
        f"`{zone_name(zone.key)}`. For you "
        f"that is {moment(homework.due)}.\n{task_of(homework)}\n{posted}",
        results=results,
    )


async def _zone(context: Context, typed: str | None) -> ZoneInfo:
    if typed is None:
        return await context.read(
            lambda tx: zone_in(tx, context, typed_answer("Give the time zone", "zone"))
        )
    zone = await asyncio.to_thread(find_zone, typed)
    known = (await context.read(lambda tx: load_class(tx, context.caller.server))).zone
    if known not in (None, zone):
        raise Refusal(
            f"The class's time zone is `{zone_name(str(known))}` already. Leave `zone` out, or "
            "change it with `/class timezone`."
        )
    return ZoneInfo(zone)


def _check_kind(context: Context, options: AssignOptions) -> None:
    lesson = context.lesson
    if options.kind in ("quiz", "exercises") and not items_of(lesson, options.kind):
        raise Refusal(f"This lesson has no {options.kind}.")
    if options.kind == "code" and not items_of(lesson, "code"):
        labs = dict.fromkeys(each.lab for each in NOTEBOOKS.values())
        places = listed([channel_link(each) for each in labs], "or")
        raise Refusal(f"This lesson has no notebook. Set code in {places}.")
    if options.only and not items_of(lesson, options.kind):
        raise Refusal("`only` goes with a lesson, a quiz, exercises or code.")
    if options.metric and options.kind != "competition":
        raise Refusal("Only a competition has a `metric`.")
    if options.kind == "competition" and options.given().get("leaderboard") is False:
        raise Refusal("A competition always has a board. Only learners who join it are named.")

    def fits(lab: Lab) -> bool:
        return bool(lab.tables if options.kind == "competition" else lab.challenge)

    if options.kind not in ("challenge", "competition"):
        if options.leaderboard or "attempts" in options.given():
            raise Refusal("Only a challenge and a competition have `attempts` and a `leaderboard`.")
    elif not fits(lesson.lab):
        lessons = context.resources.catalog.lessons.values()
        fitting = listed([channel_link(each.name) for each in lessons if fits(each.lab)], "or")
        raise Refusal(f"The {options.kind} needs a network to train. Set it in {fitting}.")


def _read_range(typed: str, count: int) -> list[int]:
    text = re.sub(r"\s*([-–—]|to|\.\.)\s*", "-", tidy(typed)).replace("and", " ")
    chosen: set[int] = set()
    for part in re.findall(r"[^\s,;]+", text) or [""]:
        ends = re.fullmatch(r"([0-9]{1,3})(?:-([0-9]{1,3}))?", part)
        if not ends or not 1 <= int(ends[1]) <= int(ends[2] or ends[1]) <= count:
            raise Refusal(f"`only`: use numbers from 1 to {count}, as in `1-3` or `1, 3`.")
        chosen.update(range(int(ends[1]), int(ends[2] or ends[1]) + 1))
    return sorted(chosen)


def _check_room(transaction: Transaction, homework: Homework) -> None:
    """Refuses too much homework, or a repeated title, which would name two gradebook columns.

    That also makes a double tap count once.
    """
    others = load_homework(transaction, homework.server)
    if len(others) >= MOST_HOMEWORK:
        raise Refusal(f"A class can have {MOST_HOMEWORK} pieces of homework. Withdraw one first.")
    for other in others:
        if other.title.casefold() == homework.title.casefold() and other.number != homework.number:
            raise Refusal(f"There is **{heading(other)}** already. Each needs its own `title`.")


async def _announce(context: Context, homework: Homework) -> str:
    try:
        await announce(context.resources, context.guild, homework)
    except NotDone as error:
        if isinstance(error, TryLater):
            await context.write(lambda tx: move_reminder(tx, homework, context.now.timestamp()))
        again = "" if isinstance(error, Gone) else " I will try again."
        return f"⚠️ I couldn't post it. {error}{again} Learners find it under `/homework list`."
    return "I have posted it, and will remind the channel once."


async def update_announcement(context: Context, homework: Homework) -> None:
    if homework.post:
        await context.defer()
        with suppress(NotDone):
            await context.guild.edit(homework.channel, homework.post, announcement(homework))


class WithdrawOptions(WhichHomework):
    undo: Annotated[bool, YesNo()] = option("Bring it back, with its scores", False)


@teacher_command("homework withdraw", "Take homework out of the gradebook", suggest=BY_TITLE)
async def withdraw(context: Context, options: WithdrawOptions) -> Reply:
    def change(transaction: Transaction) -> Homework:
        homework = find_homework(transaction, context, options.number, even_withdrawn=options.undo)
        if options.undo:
            _check_room(transaction, homework)
            check_counted_once(transaction, context, homework)
        return change_homework(transaction, homework, withdrawn=not options.undo)

    async with changing_class(context) as teaching:
        if options.undo:
            found = await context.read(
                lambda tx: find_homework(tx, context, options.number, even_withdrawn=True)
            )
            await check_can_open(context, teaching, found)
        homework = await context.save(change)
    await update_announcement(context, homework)
    undo = f"withdrawn. `/homework withdraw {homework.number} undo:yes` brings it back"
    text = f"**{heading(homework)}** is {'back' if options.undo else undo}."
    if past_due := options.undo and homework.due <= context.now.timestamp():
        text += (
            "\n⚠️ Its deadline has passed, so what isn't done counts as missing. If learners had no "
            "time for it, give them some with `/homework extend`."
        )
    return Reply(text=text, results={"homework": homework.number, "past_due": past_due})
