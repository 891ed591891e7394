"""The web application: the page, what it sends, and the socket that keeps it up to date."""

import asyncio
from collections.abc import Awaitable
from contextlib import suppress
from dataclasses import asdict
from importlib.resources import files

from aiohttp import web
from aiohttp.typedefs import Handler

from bot.preview.completion import complete
from bot.preview.desk import Busy, Desk
from bot.preview.exchange import Exchange
from bot.preview.forms import Form, caller_in, filled_in, person_in, read_form, text_in, upload_in
from bot.preview.guard import add_headers, own_page_only
from bot.preview.history import Message
from bot.preview.views import exchange_view, server_view
from lessons.kit.cost import MEGABYTE

DESK = web.AppKey("desk", Desk)
SOCKETS = web.AppKey("sockets", set[web.WebSocketResponse])
MOST_SOCKETS = 32
# Not from the mimetypes module, which on Windows may call a script plain text.
TYPES = {"html": "text/html", "css": "text/css", "js": "text/javascript", "svg": "image/svg+xml"}
BUSY = "Too many commands are waiting. Try again when some have finished."

routes = web.RouteTableDef()


def build_app(desk: Desk) -> web.Application:
    most_bytes = int((desk.most_megabytes + 1) * MEGABYTE)
    app = web.Application(middlewares=[own_page_only], client_max_size=most_bytes)
    app[DESK], app[SOCKETS] = desk, set()
    app.add_routes(routes)
    # Each file gets a route of its own, so no request names a path on the disk.
    for file in files("bot.preview").joinpath("static").iterdir():
        if kind := TYPES.get(file.name.rpartition(".")[2]):
            path = "/" if file.name == "index.html" else f"/static/{file.name}"
            app.router.add_get(path, _serving(file.read_bytes(), kind))
    app.on_response_prepare.append(add_headers)
    app.on_shutdown.append(_close_sockets)
    return app


def _serving(body: bytes, kind: str) -> Handler:
    async def serve(request: web.Request) -> web.Response:
        return web.Response(body=body, content_type=kind, charset="utf-8")

    return serve


@routes.post("/type")
async def type_line(request: web.Request) -> web.Response:
    desk, form = request.app[DESK], await read_form(request)
    caller, line = caller_in(form, desk.room), text_in(form, "line")
    return await _accepted(desk, desk.type(caller, line, await upload_in(form)))


@routes.post("/press")
async def press(request: web.Request) -> web.Response:
    desk, form = request.app[DESK], await read_form(request)
    person, line, message = person_in(form), text_in(form, "line"), _message_in(form, desk)
    if message is None or line not in (each.line for each in message.reply.controls):
        raise web.HTTPNotFound(text="That button is no longer there.")
    return await _accepted(desk, desk.press(person.calling_from(message.channel), line, message))


@routes.post("/fill")
async def fill(request: web.Request) -> web.Response:
    desk, form = request.app[DESK], await read_form(request)
    caller, line = caller_in(form, desk.room), text_in(form, "line")
    message = _message_in(form, desk) if "message" in form else None
    return await _accepted(desk, desk.press(caller, line, message, await filled_in(form)))


def _message_in(form: Form, desk: Desk) -> Message | None:
    message = desk.room.history.find(text_in(form, "message"))
    return message if message and message.is_seen_by(person_in(form).name) else None


async def _accepted(desk: Desk, taking: Awaitable[Exchange | None]) -> web.Response:
    try:
        exchange = await taking
    except Busy:
        raise web.HTTPTooManyRequests(text=BUSY) from None
    return web.json_response(exchange_view(desk, exchange) if exchange else {}, status=202)


@routes.post("/complete")
async def complete_line(request: web.Request) -> web.Response:
    desk, form = request.app[DESK], await read_form(request)
    caller, line = caller_in(form, desk.room), text_in(form, "line")
    return web.json_response(asdict(await complete(desk, caller, line, has_file="name" in form)))


@routes.get(r"/files/{message}/{position:\d}")
async def download(request: web.Request) -> web.Response:
    message = request.app[DESK].room.history.find(request.match_info["message"])
    person, position = person_in(request.query), int(request.match_info["position"])
    if not (message and message.is_seen_by(person.name) and position < len(message.reply.files)):
        raise web.HTTPNotFound(text="That file is no longer there.")
    file = message.reply.files[position]
    if file.is_image:
        return web.Response(body=file.data, content_type=f"image/{file.name.rpartition('.')[2]}")
    return web.Response(body=file.data, headers={"Content-Disposition": "attachment"})


@routes.get("/watch")
async def watch(request: web.Request) -> web.WebSocketResponse:
    person, sockets = person_in(request.query), request.app[SOCKETS]
    if len(sockets) >= MOST_SOCKETS:
        raise web.HTTPTooManyRequests(text="The preview is open in too many tabs.")
    socket = web.WebSocketResponse(compress=False, max_msg_size=1024, timeout=1)
    await socket.prepare(request)
    sockets.add(socket)
    telling = asyncio.create_task(_send_updates(socket, request.app[DESK], person.name))
    try:
        await socket.receive()  # the page says nothing here, until it leaves
    finally:
        telling.cancel()
        sockets.discard(socket)
    return socket


async def _send_updates(socket: web.WebSocketResponse, desk: Desk, person: str) -> None:
    with desk.room.history.watch() as changed, suppress(ConnectionError):
        while True:
            await socket.send_json(server_view(desk, person))
            await changed.wait()
            changed.clear()


async def _close_sockets(app: web.Application) -> None:
    await asyncio.gather(*(socket.close() for socket in app[SOCKETS]))
