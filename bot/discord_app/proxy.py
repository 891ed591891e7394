"""Sends connections to Discord through the host's proxy. discord.py reads no HTTPS_PROXY."""

import ssl
import urllib.request
from functools import cache
from typing import Any

import aiohttp
from aiohttp.connector import Connection
from yarl import URL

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
