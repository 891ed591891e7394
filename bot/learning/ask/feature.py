"""/ask: answers a question from the learner's screen or the course's text, if it is sure."""

import asyncio
import secrets
from contextlib import suppress
from itertools import dropwhile
from string import ascii_uppercase
from typing import Annotated

from bot.learning.ask.from_course import SHOW, course_of, entry_button, entry_reply
from bot.learning.ask.from_screen import screen_reply, title_of
from bot.learning.ask.job import AskJob
from bot.learning.explain.feature import ASK
from bot.service.context import Context, Feature, service_command
from bot.service.screens import latest_screens
from bot.storage.tables import Learner
from lessons.kit.ask import model
from lessons.kit.ask.english import ENGLISH
from lessons.kit.ask.entries import GENERAL
from lessons.kit.ask.seen import KINDS, Seen
from lessons.kit.commands.declaration import Options, option
from lessons.kit.commands.values import Choice, OwnProse, OwnText, Text, Whole
from lessons.kit.explained import Screen
from lessons.kit.reply import LABEL_LIMIT, Button, Menu, Refusal, Reply
from lessons.kit.text import plain, shorten

QUESTION = OwnText(300)
PASS_ON = "question-pass"  # a class feature's command
HELD_SECONDS = 900
IN_GENERAL = "-# This is a general answer. I haven't checked it against your own run."
MOST_ROWS = 48
FITS_A_PHONE = 34  # characters of a button's label

# A long line behind a button is stored, so a question waits here instead, in memory only.
held_questions: dict[tuple[Learner, str], str] = {}


class AskOptions(Options):
    question: Annotated[str, OwnProse(QUESTION.limit)] = option("Your question, in your own words")


@service_command("ask", "Ask a question in your own words", open_to_watchers=True)
async def ask(context: Context, options: AskOptions) -> Reply:
    course, downloads = course_of(context), context.resources.downloads
    await context.defer()
    if model.may_fetch_unasked(downloads.host):
        with suppress(Refusal):  # until it is here, words alone are compared
            await downloads.require([model.SENTENCE_MODEL])
    screens = await context.read(lambda transaction: latest_screens(transaction, context))
    job = AskJob(
        question=options.question,
        script=course.here.script_json if course.here else None,
        screens=list(screens.values()),
        has_model=model.is_ready(downloads.host),
    )
    matched = await context.work(job)
    best, entries = matched.best, {each.key: each for each in course.entries}
    choices = tuple(
        _screen_button(each, screens) if isinstance(each, Seen) else entry_button(entries[each])
        for each in matched.related
    )
    to_teachers = _offer_to_pass_on(context, options.question)
    if best is None:
        reply = _unsure(options.question, choices, may_pass_on=bool(to_teachers))
    elif isinstance(best, Seen):
        reply = await screen_reply(context, best, job.screens)
    else:
        reply = entry_reply(context, entries[best])
        is_taught = entries[best].lesson != GENERAL and not entries[best].aliases
        if screens and (is_taught or ENGLISH.screen.why.search(options.question.casefold())):
            reply = reply.changed(text=f"{reply.text}\n{IN_GENERAL}")
    entry, *related = (e.key if isinstance(e, Seen) else e for e in (best, *matched.related))
    return reply.changed(
        results={
            **reply.results,
            "answered": best is not None,
            "entry": entry,
            "related": related,
            "score": matched.score,
            "matched_by": "meaning" if job.has_model else "words",
        },
        buttons=(
            *reply.buttons,
            *_offer_to_diagnose(context, options.question, entry),
            *to_teachers,
        ),
        menus=(Menu(prompt="Related questions", choices=choices),) if best and choices else (),
    )


def _unsure(question: str, choices: tuple[Button, ...], *, may_pass_on: bool) -> Reply:
    lines = [f"> {plain(question, QUESTION.limit)}"]
    if choices:
        lines.append("I have no sure answer. If none of these fits, the course may not cover it.")
    else:
        lines.append("I found no answer. The course doesn't seem to cover that.")
    if any(len(each.label) > FITS_A_PHONE for each in choices):
        lettered = dict(zip(ascii_uppercase, choices, strict=False))
        lines += [f"**{letter}.** {plain(each.label)}" for letter, each in lettered.items()]
        choices = tuple(Button(label=letter, line=each.line) for letter, each in lettered.items())
    if may_pass_on:
        lines.append("I can pass it on to your teachers, with your name.")
    buttons = choices or (Button.typing("/glossary"),)
    return Reply(text="\n".join(lines), buttons=buttons, separate=True)


def _offer_to_diagnose(context: Context, question: str, entry: str | None) -> tuple[Button, ...]:
    """Offers /why for a question about the learner's own run, since it can test for a cause."""
    lesson = context.channel.lesson
    is_about_run = entry == Seen("change").key or ENGLISH.my_run.search(question.casefold())
    return (Button.typing("/why"),) if lesson and "why" in lesson.commands and is_about_run else ()


def _offer_to_pass_on(context: Context, question: str) -> tuple[Button, ...]:
    channel, caller = context.channel, context.caller
    if caller.is_direct or channel.is_teacher or channel.needs_role:
        return ()
    key = caller.learner, secrets.token_hex(6)
    held_questions[key] = question
    asyncio.get_running_loop().call_later(HELD_SECONDS, held_questions.pop, key, None)
    return (Button(label="Ask my teacher", line=f"/{PASS_ON} held:{key[1]}"),)


class ShowOptions(Options):
    entry: Annotated[str, Text(100)] = option("Which answer")


@service_command(SHOW, "Show an answer", buttons_only=True, ordered=False, open_to_watchers=True)
async def show(context: Context, options: ShowOptions) -> Reply:
    for entry in course_of(context).entries:
        if entry.key == options.entry and entry.answer:
            return entry_reply(context, entry).changed(results={"entry": entry.key})
    raise Refusal("That answer is no longer in the course.", ASK)


class SeenOptions(Options):
    kind: Annotated[str, Choice(*KINDS)] = option("What was asked about")
    screen: Annotated[str | None, Text(40)] = option("The newest reply at the time", None)
    rows: Annotated[int, Whole(0, 2**MOST_ROWS)] = option("Which marks or numbers, as bits", 0)
    more: Annotated[int, Whole(0, 1)] = option("1 adds the step's simpler words", 0)


def _screen_button(seen: Seen, screens: dict[str, Screen]) -> Button:
    rows = sum(1 << row for row in seen.rows if row < MOST_ROWS)
    newest = {"screen": next(iter(screens))} if screens else {}
    return Button(
        label=shorten(title_of(seen, list(screens.values())), LABEL_LIMIT),
        line=show_seen.write(
            {"kind": seen.kind, **newest, "rows": rows, "more": int(seen.says_more)}
        ),
    )


@service_command("ask-screen", "Answer from your screen", buttons_only=True, open_to_watchers=True)
async def show_seen(context: Context, options: SeenOptions) -> Reply:
    screens = await context.read(lambda transaction: latest_screens(transaction, context))
    if options.screen and options.screen not in screens:
        raise Refusal("That reply is too old to ask about.", ASK)
    then = [screens[key] for key in dropwhile(lambda key: key != options.screen, screens)]
    rows = tuple(row for row in range(MOST_ROWS) if options.rows >> row & 1)
    seen = Seen(options.kind, rows, says_more=bool(options.more))
    reply = await screen_reply(context, seen, then)
    return reply.changed(results={**reply.results, "entry": seen.key})


FEATURE = Feature((ask, show, show_seen))
