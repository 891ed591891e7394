"""Completes the controls that answer a command's question, and keeps its file for them.

In their lines, a kept file is `kept-KEY-NAME`. Only its owner can use it, and only for an hour.
"""

import re
from contextlib import suppress
from functools import partial

from bot.service.attachments import read_in_time
from bot.service.context import Context
from bot.service.request import IncomingFile, RawOptions
from bot.storage.cache import file_size, find_file, keep
from bot.storage.database import Transaction
from bot.storage.errors import Unavailable
from bot.storage.learners import choose_code_page, code_page
from bot.storage.room import make_room
from bot.storage.tables import LessonKey
from lessons.kit.commands.answers import AGAIN
from lessons.kit.commands.declaration import Declaration
from lessons.kit.commands.line import bind_words, split_words
from lessons.kit.commands.values import File
from lessons.kit.reply import Button, Refusal, Reply
from lessons.tables.files.delimited import code_pages_for

ENCODING = "encoding"
KEPT_FILE = re.compile(r"kept-([0-9a-f]{20})-(.*)", re.DOTALL)
ANSWER = re.compile(rf"(\?[\w,]* )?/{AGAIN}( .*)?", re.DOTALL)


async def with_files(context: Context, command: Declaration, raw: RawOptions) -> RawOptions:
    """Replaces files' names with the files. Each is fetched once, however often it is read."""
    found = dict(raw)
    for name, value in raw.items():
        if name not in command.options or not isinstance(command.options[name].value, File):
            continue
        if isinstance(value, str) and (kept := KEPT_FILE.fullmatch(value)):
            value = await _kept_file(context, command, name, *kept.groups())
        elif isinstance(value, str):
            value = context.request.listener.attachment(value) or value
        if not isinstance(value, str):
            value = _read_once(value)._replace(code_pages=await _code_pages(context, command))
        found[name] = value
    return found


async def _code_pages(context: Context, command: Declaration) -> tuple[str, ...]:
    """Guesses a file's encodings: their last choice if they can choose, or else by language."""
    owner = context.caller.learner
    if ENCODING in command.options and (
        last := await context.read(lambda tx: code_page(tx, owner))
    ):
        return (last,)
    return code_pages_for(context.caller.language)


async def remember_code_page(context: Context, command: Declaration, raw: RawOptions) -> None:
    """Saves the encoding that a successful command was given."""
    if ENCODING in raw:
        owner, chosen = context.caller.learner, command.options[ENCODING].value.parse(raw[ENCODING])
        with suppress(Unavailable):  # the command itself is saved
            await context.write(lambda tx: choose_code_page(tx, owner, chosen))


def _read_once(file: IncomingFile) -> IncomingFile:
    fetched: list[bytes] = []

    async def read() -> bytes:
        if not fetched:
            fetched.append(await file.read())
        return fetched[0]

    return file._replace(read=read)


async def _kept_file(
    context: Context, command: Declaration, option: str, key: str, name: str
) -> IncomingFile:
    owner = context.caller.learner
    gone = Refusal(
        "I keep only your latest file, and only for an hour, so I no longer have that one.",
        Button.asking("Send it again", f"/{command.name}", option, primary=True),
    )

    async def read() -> bytes:
        if (
            data := await context.read(lambda tx: find_file(tx, owner, key, context.arrived))
        ) is None:
            raise gone
        return data

    if not (size := await context.read(lambda tx: file_size(tx, owner, key, context.now))):
        raise gone
    return IncomingFile(name, size, read)


async def with_answers(
    context: Context, command: Declaration, raw: RawOptions, reply: Reply
) -> Reply:
    """Gives each answer the command's whole line, or drops them if its file can't be kept."""
    if not any(ANSWER.fullmatch(each.line) for each in reply.controls):
        return reply
    if (typed := await _typed(context, command, raw)) is None:
        return reply.changed(
            buttons=[each for each in reply.buttons if not ANSWER.fullmatch(each.line)],
            menus=[each for each in reply.menus if not ANSWER.fullmatch(each.choices[0].line)],
        )

    def completed(line: str) -> str:
        if not (found := ANSWER.fullmatch(line)):
            return line
        changes = bind_words(command.name, list(command.options), split_words(found[2] or ""))
        return (found[1] or "") + command.write(typed | changes)

    return reply.with_lines(completed(each.line) for each in reply.controls)


async def _typed(context: Context, command: Declaration, raw: RawOptions) -> dict[str, str] | None:
    typed = {}
    for name, value in raw.items():
        if isinstance(value, str):
            typed[name] = value
            continue
        kind = command.options[name].value if name in command.options else None
        if not (isinstance(kind, File) and kind.may_be_kept and kind.holds(value.size)):
            return None
        await context.defer()
        queue, sender = context.resources.queue, context.request.sender
        async with queue.fetching(sender, value.size, partial(read_in_time, value)) as data:
            key = await keep_file(context, data)
        if key is None:
            return None
        typed[name] = f"kept-{key}-{value.name}"
    return typed


async def keep_file(context: Context, data: bytes) -> str | None:
    """Keeps a file for an hour. Returns its key, or None where the host's storage is full."""
    owner, lesson = context.caller.learner, context.channel.lesson

    def save(transaction: Transaction) -> str | None:
        key = keep(transaction, owner, "file", data, context.now)
        saving = LessonKey(*owner, lesson.name if lesson else "")
        make_room(transaction, context.resources.storage_bytes, saving)
        return key if file_size(transaction, owner, key, context.now) else None

    return await context.write(save)
