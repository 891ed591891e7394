"""Homework by its number, in the caller's server and no other."""

import re
from typing import Annotated, Any

from bot.classes.homework.grades import Grades, Work
from bot.service.context import Context
from bot.service.guild import mention
from bot.storage.classes import load_names
from bot.storage.coursework import Held, Homework, Kind, Records, Roles
from bot.storage.database import Transaction
from bot.storage.homework import homework_in, load_homework
from bot.storage.records import load_records
from lessons.kit.commands.declaration import Options, option
from lessons.kit.commands.typed import BadValue, tidy
from lessons.kit.commands.values import Value
from lessons.kit.reply import Button, Refusal
from lessons.kit.text import one_line, plain, quoted


class HomeworkNumber(Value):
    """A homework's number. Suggestions add the title after a colon, which is ignored."""

    def parse(self, raw: Any) -> int:
        if not (found := re.fullmatch(r"#?([1-9][0-9]{0,5})(:.*)?", tidy(raw), re.DOTALL)):
            raise BadValue(f"{quoted(raw)} isn't a homework's number. `/homework list` has them.")
        return int(found[1])


class WhichHomework(Options):
    number: Annotated[int, HomeworkNumber()] = option("Which homework")


async def _titles(context: Context) -> list[str]:
    found = await context.read(lambda tx: load_homework(tx, context.caller.server))
    return [f"{each.number}: {one_line(each.title)}" for each in reversed(found)]


BY_TITLE = {"number": _titles}


def find_homework(
    transaction: Transaction, context: Context, number: int, *, even_withdrawn: bool = False
) -> Homework:
    found = load_homework(transaction, context.caller.server, number)
    if not found or (found[0].withdrawn and not even_withdrawn):
        cause = "has been withdrawn" if found else "doesn't exist here"
        raise Refusal(f"Homework {number} {cause}.", Button.typing("/homework list"))
    return found[0]


def work_of(transaction: Transaction, context: Context, number: int, learner: str) -> Work:
    homework = find_homework(transaction, context, number)
    return grades_of(transaction, context, learner).work(learner, homework)


def grades_of(transaction: Transaction, context: Context, learner: str) -> Grades:
    """Gives one member's grades. The caller's roles are known even before anything is saved."""
    records, caller = load_records(transaction, context.caller.server, learner), context.caller
    if learner == caller.user and not context.channel.is_teacher:
        records.roles.setdefault(learner, Roles(held=dict.fromkeys(caller.roles, Held())))
    return Grades(records, context.now.timestamp())


def own_homework(transaction: Transaction, context: Context, kind: Kind) -> list[Homework]:
    """Lists the caller's homework of that kind in this lesson, with their items and deadline."""
    server, user, lesson = context.lesson_key
    if not (found := homework_in(transaction, server, lesson, kind)):
        return []
    grades = grades_of(transaction, context, user)
    return [
        work.homework.model_copy(update={"due": work.due})
        for work in (grades.work(user, each) for each in found)
        if not (work.not_theirs and work.roles_are_known)
    ]


def member_named(transaction: Transaction, context: Context, member: str) -> str:
    if name := load_names(transaction, context.caller.server).get(member):
        return f"**{plain(name, 60)}**"
    return f"{mention('member', member)} (who has saved no work yet)"


def heading(homework: Homework) -> str:
    return f"Homework {homework.number}: {plain(homework.title)}"


async def records_of(context: Context) -> Records:
    await context.defer()
    caller = context.caller
    return await context.read(lambda tx: load_records(tx, caller.server, teacher=caller.user))
