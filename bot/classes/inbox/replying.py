"""/class questions: teachers see the open questions, and reply to them or close them."""

from typing import Annotated

from bot.classes.inbox.passing import REPLY_LIMIT, with_reply
from bot.learning.ask.feature import QUESTION
from bot.service.context import Context, teacher_command
from bot.service.guild import NotDone, mention
from bot.storage.database import Transaction
from bot.storage.inbox import PassedQuestion, close_question, name_of_asker, open_questions
from lessons.kit.commands.declaration import Options, option
from lessons.kit.commands.values import Text, Whole
from lessons.kit.reply import Button, Menu, Refusal, Reply
from lessons.kit.text import counted, plain

PAGE = 4
OPEN_ONES = Button(label="Open questions", line="/class questions")


async def _open_ones(context: Context, page: int = 1, lead: str = "") -> Reply:
    def load(transaction: Transaction) -> tuple[int, int, list[tuple[PassedQuestion, str]]]:
        found = open_questions(transaction, context.caller.server)
        start = min(page - 1, max(len(found) - 1, 0) // PAGE) * PAGE
        shown = found[start : start + PAGE]
        return len(found), start, [(each, name_of_asker(transaction, each)) for each in shown]

    total, start, shown = await context.read(load)
    if not shown:
        text = f"{lead}No question is waiting. Learners can pass one on to you from `/ask`."
        return Reply(text=text, results={"open": 0, "questions": []})
    lines, buttons, closing = [f"{lead}**{counted(total, 'open question')}**"], [], []
    for number, (each, name) in enumerate(shown, start + 1):
        lines.append(
            f"**{number}.** {plain(name, 40)} in {mention('channel', each.channel)}, "
            f"<t:{int(each.asked_at)}:R>\n> {plain(each.question, QUESTION.limit)}"
        )
        buttons.append(Button.asking(f"Reply to {number}", f"/question-reply {each.id}", "reply"))
        closing.append(Button(label=f"Close {number}", line=f"/question-close {each.id}"))
    if start + PAGE < total:
        buttons.append(Button(label="More", line=f"/class questions page:{start // PAGE + 2}"))
    return Reply(
        text="\n".join(lines),
        results={"open": total, "questions": [each.question for each, _ in shown]},
        buttons=tuple(buttons),
        menus=(Menu(prompt="Close one without a reply", choices=tuple(closing)),),
    )


class ListOptions(Options):
    page: Annotated[int, Whole(1, 10_000)] = option("Which page, oldest first", 1)


@teacher_command("class questions", "See the questions that learners passed on, and reply")
async def questions(context: Context, options: ListOptions) -> Reply:
    return await _open_ones(context, options.page)


class CloseOptions(Options):
    question: Annotated[str, Text(20)] = option("Which question")


class ReplyOptions(CloseOptions):
    reply: Annotated[str, Text(REPLY_LIMIT)] = option("Only the learner who asked gets it")


async def _close(context: Context, which: str, reply: str) -> PassedQuestion:
    closed = await context.save(lambda tx: close_question(tx, context.caller.server, which, reply))
    if closed is None:
        raise Refusal(
            "That question is no longer open: a teacher has dealt with it, or its learner deleted "
            "their data. Nothing was sent.",
            OPEN_ONES,
        )
    return closed


@teacher_command("question-reply", "Reply to a learner's question", buttons_only=True)
async def reply(context: Context, options: ReplyOptions) -> Reply:
    guild = context.guild
    await context.defer()
    closed = await _close(context, options.question, options.reply)
    try:
        await guild.tell(closed.learner, closed.channel, Reply(text=with_reply(closed)))
        told, lead = True, "I sent your reply to them, and to nobody else."
    except NotDone as error:
        told, lead = False, f"⚠️ I couldn't send it. {error} They see it under `/questions`."
    rest = await _open_ones(context, lead=f"{lead}\n\n")
    return rest.changed(results=rest.results | {"told": told})


@teacher_command("question-close", "Close a question without a reply", buttons_only=True)
async def close(context: Context, options: CloseOptions) -> Reply:
    await _close(context, options.question, "")
    return await _open_ones(context, lead="Closed.\n\n")
