"""A small Discord on loopback, for `chalknet run` as a real process."""

import asyncio
import itertools
import json
import re
from contextlib import asynccontextmanager
from dataclasses import dataclass

from aiohttp import web

from tests.support.loopback import payloads, rules
from tests.support.loopback.conversation import Conversation, Message
from tests.support.loopback.forums import Forums
from tests.support.loopback.gateway import Gateway

MESSAGE, DEFERRED_MESSAGE, DEFERRED_UPDATE, UPDATE, CHOICES, MODAL = 4, 5, 6, 7, 8, 9
SUBMISSION = 5
CATEGORY = 4
DEADLINE_SECONDS = 3


def respond(body, status=200, **headers):
    """discord.py reads JSON only where the content type names no charset."""
    headers = {"Content-Type": "application/json", "Via": "loopback", **headers}
    return web.Response(body=json.dumps(body).encode(), status=status, headers=headers)


@dataclass
class Fault:
    request: str  # a pattern for "METHOD /path"
    status: int
    code: int = 0
    times: int = 1
    with_files: bool = False
    retry_after: float = 0.05
    done_anyway: bool = False  # only the answer is lost
    as_page: bool = False  # a network's filter answers


class LoopbackDiscord:
    def __init__(self, servers=1):
        self.servers = [payloads.server_id(number) for number in range(servers)]
        self.gateway, self.application = Gateway(self.servers), payloads.application()
        self.url, self.files_url, self.commands, self.syncs = None, None, [], 0
        self.conversations, self.messages, self.uploads = {}, {}, {}
        self.posts, self.faults = [], []
        self.forums = Forums(self.gateway)
        self.slow_uplink = False  # then a request with files takes longer than the deadline
        self.downloads_to_cut = 0
        self.direct = {}  # the messages sent to each user, whose id is also that of their channel
        self.requests, self._problems = [], []
        self._by_nonce = {}
        self._ids = itertools.count(10**18)

    def new_id(self):
        return str(next(self._ids))

    def problems(self):
        """The spec is applied afterwards, since that takes longer than the bot takes to reply."""
        requests = self.requests if rules.SPEC_FILE.exists() else []
        return self._problems + [each for sent in requests for each in rules.spec_problems(*sent)]

    async def interact(
        self, kind, data, *, user, server, channel, teacher=False, pressed=None, fields=None
    ):
        """`fields` replace the interaction's own, and None takes one out."""
        payload = payloads.interaction(self.new_id(), kind, data, server, channel, user, teacher)
        payload = {k: v for k, v in (payload | (fields or {})).items() if v is not None}
        if pressed:
            payload["message"] = pressed.payload
        conversation = self.conversations[payload["token"]] = Conversation(
            payload, channel, pressed
        )
        await self.gateway.dispatch(server, "INTERACTION_CREATE", payload)
        return conversation

    async def handle(self, request):
        method, path = request.method, "/" + request.match_info["path"]
        body, files = await _read(request)
        self.requests.append((method, path, body))
        if files and self.slow_uplink:
            await asyncio.sleep(DEADLINE_SECONDS)
            if path.startswith("/interactions/"):
                return respond({"code": 10062, "message": "Unknown interaction"}, 404)
        for fault in self.faults:
            if fault.times and re.search(fault.request, f"{method} {path}"):
                if fault.with_files and not files:
                    continue
                fault.times -= 1
                if fault.done_anyway:
                    self._answer(request, path, body, files)
                error = {
                    "code": fault.code,
                    "message": "injected",
                    "retry_after": fault.retry_after,
                }
                if fault.as_page:
                    return web.Response(text="<p>No", status=fault.status, content_type="text/html")
                return respond(error, fault.status)
        return self._answer(request, path, body, files)

    def _answer(self, request, path, body, files):
        method, parts = request.method, path.split("/")[1:]
        if parts[0] == "interactions":
            return self._callback(self.conversations[parts[2]], body, files)
        if parts[0] == "webhooks":
            return self._webhook(method, self.conversations[parts[2]], parts[4:], body, files)
        if request.headers.get("Authorization") != f"Bot {payloads.TOKEN}":
            return respond({"code": 0, "message": "401: Unauthorized"}, 401)
        if objection := self.forums.objection(method, parts, body):
            status, code = objection
            return respond({"code": code, "message": "Not in this forum"}, status)
        return self._rest(method, parts, body, files)

    def _rest(self, method, parts, body, files):
        match method, *parts:
            case "GET", "users", "@me":
                return respond(payloads.bot_user())
            case "GET", "oauth2", "applications", "@me":
                return respond(self.application)
            case "GET", "gateway", "bot":
                limit = {"total": 1000, "remaining": 1000, "reset_after": 0, "max_concurrency": 1}
                return respond({"url": self.gateway.url, "shards": 1, "session_start_limit": limit})
            case "GET", "users", "@me", "guilds":
                return respond([{"id": each, "name": "Study group"} for each in self.servers])
            case "GET", "guilds", server:
                return respond(payloads.guild(server, self.gateway.permissions) | {"channels": []})
            case "GET", "guilds", server, "channels":
                return respond(payloads.guild(server)["channels"])
            case "GET", "guilds", _, "members", user:
                return respond(payloads.member(payloads.user(user)))
            case "POST", "users", "@me", "channels":
                user = str(body["recipient_id"])
                self.direct.setdefault(user, [])
                return respond({"id": user, "type": 1, "recipients": [payloads.user(user)]})
            case "POST", "channels", _, "messages" if _nonce(body) in self._by_nonce:
                return respond(self._by_nonce[_nonce(body)].payload)
            case "POST", "channels", user, "messages" if user in self.direct:
                self.direct[user].append(Message(payloads.message(self.new_id(), user), None, None))
                return self._write(None, self.direct[user][-1], body, files)
            case "PUT", "applications", _, "commands" if self._drops_entry_point(body):
                return respond({"code": 50240, "message": "Keep the Entry Point command."}, 400)
            case "PUT", "applications", _, "commands":
                self._problems += rules.command_problems(body)
                self.commands, self.syncs = body, self.syncs + 1
                return self._registered()
            case "GET", "applications", _, "commands":
                return self._registered()
            case "POST", "guilds", _, "roles":
                return respond(body | {"id": self.new_id()})
            case "POST", "guilds", server, "channels" if body["type"] == CATEGORY:
                return respond(payloads.channel(server, "general") | body | {"id": self.new_id()})
            case "POST", "guilds", server, "channels":
                self.gateway.channels.append(body["name"])
                return respond(payloads.channel(server, body["name"]) | body)
            case "PATCH", "channels", channel_id:
                return respond(payloads.channel(*payloads.place_of(channel_id)) | body)
            case "POST", "channels", forum, "threads":
                return self._start_thread(forum, body, files)
            case "POST", "channels", channel_id, "messages":
                self.posts.append(self._new_message(*payloads.place_of(channel_id), body))
                return self._write(None, self.posts[-1], body, files)
            case _, "channels", _, "messages", message_id if self.messages[message_id].deleted:
                return respond({"code": 10008, "message": "Unknown Message"}, 404)
            case "PATCH", "channels", _, "messages", message_id:
                return self._write(None, self.messages[message_id], body, files)
            case "DELETE", "channels", _, "messages", message_id:
                self.messages[message_id].deleted = True
                return web.Response(status=204)
        self._problems.append(f"{method} /{'/'.join(parts)} was not expected")
        return respond({"code": 0, "message": "404: Not Found"}, 404)

    def _drops_entry_point(self, commands):
        def has_it(among):
            return any(each["type"] == payloads.ENTRY_POINT for each in among)

        return has_it(self.commands) and not has_it(commands)

    def _start_thread(self, forum, body, files):
        """A thread has the id of its first message."""
        self.posts.append(first := self._new_message(*payloads.place_of(forum), body["message"]))
        self._write(None, first, body["message"], files)
        thread = self.forums.start_thread(first.payload["id"], forum, body)
        return respond(thread | {"message": first.payload})

    def _registered(self):
        known = {"application_id": payloads.APPLICATION, "version": "1"}
        numbered = enumerate(map(payloads.as_registered, self.commands), 10**17)
        return respond([each | known | {"id": str(number)} for number, each in numbered])

    def _callback(self, conversation, body, files):
        if conversation.acknowledged_after is not None:
            return respond({"code": 40060, "message": "Already acknowledged."}, 400)
        conversation.acknowledge()
        kind, data = body["type"], body.get("data", {})
        if kind in (MESSAGE, DEFERRED_MESSAGE):
            conversation.original = self._reply_in(conversation, data)
        if kind in (MESSAGE, UPDATE):
            self._write(conversation, conversation.original, data, files)
        if kind in (DEFERRED_UPDATE, UPDATE) and conversation.original is None:
            self._problems.append("an update where no message was pressed")
        if kind == MODAL:
            self._problems += rules.modal_problems(data)
            if conversation.payload["type"] == SUBMISSION:
                self._problems.append("a form in answer to a form")
            conversation.form.set_result(data)
        if kind == CHOICES:
            conversation.choices = [choice["value"] for choice in data["choices"]]
        return respond({"interaction": {"id": conversation.payload["id"]}})

    def _webhook(self, method, conversation, target, body, files):
        if conversation.acknowledged_after is None:
            self._problems.append("a follow-up before any acknowledgement")
        if method == "POST":
            return self._write(conversation, self._reply_in(conversation, body), body, files)
        message = conversation.original if target == ["@original"] else self.messages[target[0]]
        if method == "DELETE":
            message.deleted = True
            return web.Response(status=204)
        return self._write(conversation, message, body, files)

    def _reply_in(self, conversation, body):
        server = conversation.payload.get("guild_id", self.servers[0])
        return self._new_message(server, conversation.channel, body)

    def _new_message(self, server, channel, body):
        payload = payloads.message(self.new_id(), payloads.channel(server, channel)["id"])
        message = Message(payload | {"flags": body.get("flags") or 0}, server, channel)
        return self.messages.setdefault(payload["id"], message)

    def _write(self, conversation, message, body, files):
        message.update(body, files)
        if nonce := _nonce(body):
            self._by_nonce[nonce] = message
        self._problems += rules.message_problems(body, message.payload, message.files)
        if conversation:
            conversation.saw(message)
        return respond(message.payload)

    async def download(self, request):
        data = self.uploads[request.match_info["id"]]
        if not self.downloads_to_cut:
            return web.Response(body=data)
        self.downloads_to_cut -= 1
        response = web.StreamResponse(headers={"Content-Length": str(len(data))})
        await response.prepare(request)
        await response.write(data[: len(data) // 2])
        request.transport.close()
        return response


def _nonce(body):
    return body.get("enforce_nonce") and body["nonce"]


async def _read(request):
    if not request.content_type.startswith("multipart/"):
        return (await request.json() if request.can_read_body else None), {}
    body, files = None, {}
    async for part in await request.multipart():
        if part.name == "payload_json":
            body = await part.json()
        else:
            files[part.filename] = bytes(await part.read())
    return body, files


@asynccontextmanager
async def loopback_discord(servers=1, tls=None):
    """The API, the gateway and the files each have a port, as each has a host on Discord."""
    discord = LoopbackDiscord(servers)
    app = web.Application(client_max_size=2**26)
    app.router.add_get("/", discord.gateway.connect)
    app.router.add_get("/uploads/{id}", discord.download)
    app.router.add_route("*", "/api/v10/{path:.*}", discord.handle)
    runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.1, handler_cancellation=True)
    await runner.setup()
    for _ in range(3):
        await web.TCPSite(runner, "127.0.0.1", 0, backlog=1024, ssl_context=tls).start()
    scheme = "https" if tls else "http"
    discord.url, discord.files_url, gateway = (
        f"{scheme}://127.0.0.1:{port}" for _, port in runner.addresses
    )
    discord.gateway.url = gateway.replace("http", "ws") + "/"
    try:
        yield discord
    finally:
        await runner.cleanup()
