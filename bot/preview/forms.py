"""Reads what the page sends. An error's text is shown to the visitor."""

import asyncio
from collections.abc import Mapping

from aiohttp import web

from bot.preview.exchange import incoming
from bot.preview.people import PEOPLE, Person
from bot.preview.room import Room
from bot.service.request import Caller, IncomingFile, RawOptions
from lessons.kit.commands.line import LINE_LIMIT
from lessons.kit.commands.values import Upload
from lessons.kit.text import one_line, shorten

Form = Mapping[str, object]
NAME_LIMIT = 255


async def read_form(request: web.Request) -> Form:
    try:
        return await request.post()
    except (ValueError, LookupError):
        raise web.HTTPBadRequest(text="That isn't a form.") from None


def text_in(form: Form, name: str) -> str:
    value = form.get(name)
    if not isinstance(value, str):
        raise web.HTTPBadRequest(text=f"The field {name} is missing.")
    value = value.replace("\r\n", "\n")  # a browser sends every line break in that way
    if len(value) > LINE_LIMIT:
        raise web.HTTPBadRequest(text=f"A command can have up to {LINE_LIMIT:,} characters.")
    return value


def person_in(form: Form) -> Person:
    if (person := PEOPLE.get(text_in(form, "person"))) is None:
        raise web.HTTPBadRequest(text="There is no such person.")
    return person


def caller_in(form: Form, room: Room) -> Caller:
    if (channel := text_in(form, "channel")) not in room.openings:
        raise web.HTTPBadRequest(text="There is no such channel.")
    return person_in(form).calling_from(channel)


async def filled_in(form: Form) -> RawOptions:
    """Reads a form's fields, sent as value:NAME. A file has its name there, beside file:NAME."""
    filled: dict[str, str | IncomingFile] = {}
    for key in form:
        if (name := key.removeprefix("value:")) != key:
            upload = await upload_in(form, f"file:{name}", key)
            filled[name] = incoming(upload) if upload else text_in(form, key)
    return filled


async def upload_in(form: Form, field: str = "file", named_in: str = "name") -> Upload | None:
    if not isinstance(file := form.get(field), web.FileField):
        return None
    # A browser escapes quotes in a part's own file name, so the page sends the name beside it.
    name = shorten(one_line(text_in(form, named_in)), NAME_LIMIT) or "file"
    return Upload(name=name, data=await asyncio.to_thread(file.file.read))
