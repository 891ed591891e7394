"""A teacher refuses a learner's explanation in a competition, or accepts it after all."""

from typing import Annotated

from bot.classes.homework.doing import standing
from bot.classes.homework.finding import WhichHomework, heading, member_named, work_of
from bot.classes.homework.grades import EXPLANATION_SHARE, Work
from bot.classes.homework.posts import tell_member
from bot.classes.wording import Member
from bot.service.context import Context, teacher_command
from bot.storage.database import Transaction
from bot.storage.homework import change_entry
from lessons.kit.commands.declaration import option
from lessons.kit.commands.line import write_line
from lessons.kit.commands.values import YesNo
from lessons.kit.reply import Button, Refusal, Reply
from lessons.kit.text import percent

REFUSED = (
    "A teacher has refused your explanation for **{homework}**, so it doesn't earn its {share}. "
    "Enter a run again with a fuller one, and ask them to read it. The same run costs no entry."
)
ACCEPTED = "A teacher has accepted your explanation for **{homework}**, so it earns its {share}."


class JudgeOptions(WhichHomework):
    member: Annotated[str, Member()] = option("Whose explanation")
    accept: Annotated[bool, YesNo()] = option("Whether it earns its share", False)


@teacher_command("homework-explanation", "Refuse or accept an explanation", buttons_only=True)
async def judge(context: Context, options: JudgeOptions) -> Reply:
    number, member, accept = options.number, options.member, options.accept

    def change(transaction: Transaction) -> tuple[Work, str, bool]:
        before = work_of(transaction, context, number, member)
        if not (before.homework.rules and before.submissions):
            raise Refusal("That member has no entry in that competition.")
        change_entry(transaction, before.homework, member, explanation_refused=not accept)
        is_news = bool(before.entry.explanation_refused) == accept
        name = member_named(transaction, context, member)
        return work_of(transaction, context, number, member), name, is_news

    work, name, is_news = await context.save(change, about=[member])
    homework, grade = work.homework, work.grade(context.now.timestamp())
    lines = [f"**{heading(homework)}**", f"{name}: {standing(homework, grade)}."]
    if is_news:
        told = ACCEPTED if accept else REFUSED
        text = told.format(homework=heading(homework), share=percent(EXPLANATION_SHARE))
        _, telling = await tell_member(context, homework, member, text)
        lines.append(telling)
    undo = write_line("homework-explanation", number, member, not accept)
    return Reply(
        text="\n".join(lines),
        results={"homework": number, "points": grade.points, "explanation_refused": not accept},
        buttons=(Button(label="Refuse it" if accept else "Accept it after all", line=undo),),
        separate=True,
    )
