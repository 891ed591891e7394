"""Where Discord is, the proxy that leads there, and what to tell a host who can't get through."""

import asyncio
import logging
import ssl
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

import aiohttp
import discord
import yarl
from aiohttp.connector import Connection
from yarl import URL

from bot.settings import Settings

PORTAL = "https://discord.com/developers/applications"
BAD_TOKEN_CLOSE_CODE = 4004
BAD_TOKEN = (
    "Discord didn't accept the token. Get a new one with Reset Token, on your application's Bot "
    f"page at {PORTAL}, and give it to `chalknet init`."
)
PUBLIC_BOT = (
    "Public Bot is on, so anyone can add this bot to a server, and use your machine. To keep that "
    "to yourself, open {page}, set Install Link to None under Installation, and then switch off "
    "Public Bot under Bot."
)
NO_GATEWAY = (
    "Could not reach Discord's gateway at {address} ({cause}). Commands arrive there, so a "
    "firewall or proxy must allow WebSocket connections to it. If it does, Discord may be down."
)
NO_API = (
    "Could not reach Discord ({cause}). Check this machine's connection and firewall, and "
    "HTTPS_PROXY if it has or needs a proxy. If those are right, Discord may be down."
)
UNTRUSTED = (
    "This machine doesn't trust the certificate that it was shown for Discord ({cause}). Check its "
    "clock. If your network inspects TLS, add that network's authority to the system's "
    "certificates, or name its file in SSL_CERT_FILE."
)
FILTERED = (
    "Something else answered in Discord's place, such as a network's filter or its login page. "
    "Ask whoever runs the network to let this machine reach Discord."
)
BAD_PROXY = "HTTPS_PROXY must look like http://host:3128 or http://user:password@host:3128."
GREETING_SECONDS, LOGIN_SECONDS = 15, 40
HELLO = discord.gateway.DiscordWebSocket.HELLO
SCHEMES = ("http", "https")


class ProxyConnector(aiohttp.TCPConnector):
    """Uses the proxy host by host, since NO_PROXY may name any one of Discord's hosts."""

    def __init__(self) -> None:
        """Raises ValueError if the proxy's address is of no use."""
        self._proxy = _proxy()
        self._is_exempt = cache(urllib.request.proxy_bypass)  # it may ask the system's settings
        # aiohttp's own context may be older than trust_the_system().
        super().__init__(limit=0, ssl=ssl.create_default_context())

    async def connect(self, req: aiohttp.ClientRequest, *args: Any, **kwargs: Any) -> Connection:
        if self._proxy and req.is_ssl() and not self._is_exempt(f"{req.host}:{req.port}"):
            req.update_proxy(self._proxy, None, None)
        return await super().connect(req, *args, **kwargs)


def _proxy() -> URL | None:
    if not (address := urllib.request.getproxies().get("https")):
        return None
    proxy = URL(address if "://" in address else f"http://{address}")
    if proxy.scheme not in SCHEMES or not proxy.host:
        raise ValueError("not an HTTP proxy")
    return proxy


class CannotConnect(Exception):
    """The message tells the host what to mend."""


class BadToken(CannotConnect):
    """Discord refused the token. Only after this failure may another token help."""


def new_connector() -> ProxyConnector:
    """Makes a connector, of which each client needs its own. Raises CannotConnect."""
    try:
        return ProxyConnector()
    except ValueError:
        raise CannotConnect(BAD_PROXY) from None


def point_at(settings: Settings) -> None:
    """Sets Discord's addresses, which discord.py keeps on its classes."""
    discord.VoiceClient.warn_nacl = discord.VoiceClient.warn_dave = False
    if settings.discord_api_url:
        discord.http.Route.BASE = settings.discord_api_url.rstrip("/")
    if settings.discord_gateway_url:
        discord.gateway.DiscordWebSocket.DEFAULT_GATEWAY = yarl.URL(settings.discord_gateway_url)


@contextmanager
def explaining_failures() -> Iterator[None]:
    try:
        yield
    except discord.LoginFailure as error:
        raise (
            BadToken(BAD_TOKEN) if _is_discords(error.__cause__) else CannotConnect(FILTERED)
        ) from None
    except discord.ConnectionClosed as error:
        if error.code == BAD_TOKEN_CLOSE_CODE:
            raise BadToken(BAD_TOKEN) from None
        raise CannotConnect(f"Discord closed the connection with code {error.code}.") from None
    except aiohttp.ClientConnectorCertificateError as error:
        raise CannotConnect(UNTRUSTED.format(cause=error.certificate_error)) from None
    except (aiohttp.ClientError, discord.DiscordServerError, TimeoutError) as error:
        raise CannotConnect(NO_API.format(cause=_cause(error))) from None
    except discord.HTTPException as error:
        refused = f"Discord refused a request: {error}"
        raise CannotConnect(refused if _is_discords(error) else FILTERED) from None


def _is_discords(error: BaseException | None) -> bool:
    """Tells Discord's answer, which is JSON, from a web page in its place."""
    response = getattr(error, "response", None)
    return response is None or "json" in response.headers.get("Content-Type", "")


async def try_login(client: discord.Client, token: str) -> None:
    try:
        async with asyncio.timeout(LOGIN_SECONDS):
            await client.login(token)
    except TypeError:  # discord.py takes a web page for its JSON
        raise CannotConnect(FILTERED) from None


async def try_gateway(client: discord.Client) -> None:
    """Waits for the gateway's greeting, which comes before any login. Raises CannotConnect."""
    address = discord.gateway.DiscordWebSocket.DEFAULT_GATEWAY.with_query(v=10, encoding="json")
    try:
        async with (
            asyncio.timeout(GREETING_SECONDS),
            await client.http.ws_connect(str(address)) as socket,
        ):
            greeting = await socket.receive_json()
    except (aiohttp.ClientError, OSError, TypeError, ValueError) as error:
        raise CannotConnect(_no_gateway(error)) from None
    if greeting.get("op") != HELLO:
        raise CannotConnect(_no_gateway("something else answered"))


async def stay_connected(client: discord.Client) -> None:
    """Serves until the client is closed. Raises CannotConnect if the first connection fails."""
    logging.getLogger("discord.client").addFilter(_without_traceback)
    try:
        await client.connect()
    except AttributeError as error:
        # discord.py tries to resume even then, and trips over the connection that it never had.
        if client.ws is not None:
            raise
        raise CannotConnect(_no_gateway(error.__context__)) from None


def _without_traceback(record: logging.LogRecord) -> bool:
    """Logs an unreachable gateway as a warning. discord.py logs it as if it were a bug."""
    if record.exc_info and str(record.msg).startswith("Attempting a reconnect"):
        record.msg = "No connection to Discord's gateway: %s"
        record.args = (_cause(record.exc_info[1]),)
        record.exc_info, record.levelno, record.levelname = None, logging.WARNING, "WARNING"
    return True


def _no_gateway(error: object) -> str:
    address = discord.gateway.DiscordWebSocket.DEFAULT_GATEWAY.origin()
    return NO_GATEWAY.format(address=address, cause=_cause(error))


def _cause(error: object) -> str:
    if isinstance(error, aiohttp.ClientHttpProxyError):  # its own text has the proxy's password
        return f"the proxy answered {error.status} {error.message}"
    return str(error) or "no answer"
