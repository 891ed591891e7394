"""A certificate authority of a test's own, and a proxy on loopback. Without openssl it skips."""

import asyncio
import base64
import ssl
import subprocess
from contextlib import asynccontextmanager, closing, suppress

import pytest

from tests.support.servers import PASSWORD, program


class Certificate:
    """For 127.0.0.1 alone. `authority` is the file that vouches for it."""

    def __init__(self, folder):
        self.authority, self.file, self.key = (
            folder / f"{name}.pem" for name in ("authority", "certificate", "key")
        )
        signing_key = folder / "authority-key.pem"
        _make("Authority", self.authority, signing_key, "-addext", "keyUsage=keyCertSign")
        _make(
            "Server",
            self.file,
            self.key,
            *("-CA", self.authority, "-CAkey", signing_key),
            *("-addext", "subjectAltName=IP:127.0.0.1", "-addext", "basicConstraints=CA:false"),
        )

    def for_server(self):
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(self.file, self.key)
        return context


def _make(name, file, key, *options):
    command = [program("openssl"), "req", "-x509", "-subj", f"/CN={name}", "-days", "2", "-nodes"]
    command += ["-newkey", "rsa:2048", "-out", file, "-keyout", key, *options]
    if subprocess.run(command, capture_output=True).returncode:
        pytest.skip("needs OpenSSL 3")


class Proxy:
    """Asks for a password, and tunnels to 127.0.0.1 only. `ports` has each tunnel's port."""

    def __init__(self):
        self.url, self.ports = None, set()

    async def tunnel(self, reader, writer):
        with closing(writer), suppress(ConnectionError, asyncio.CancelledError):
            head = await reader.readuntil(b"\r\n\r\n")
            if base64.b64encode(f"host:{PASSWORD}".encode()) not in head.split():
                writer.write(b"HTTP/1.1 407 Proxy Authentication Required\r\n\r\n")
                return
            port = int(head.split()[1].rpartition(b":")[2])
            self.ports.add(port)
            far_reader, far_writer = await asyncio.open_connection("127.0.0.1", port)
            writer.write(b"HTTP/1.1 200 OK\r\n\r\n")
            await asyncio.gather(_relay(reader, far_writer), _relay(far_reader, writer))


async def _relay(reader, writer):
    with closing(writer):
        while data := await reader.read(2**16):
            writer.write(data)


@asynccontextmanager
async def loopback_proxy():
    proxy = Proxy()
    with closing(await asyncio.start_server(proxy.tunnel, "127.0.0.1", 0)) as server:
        proxy.url = f"http://host:{PASSWORD}@127.0.0.1:{server.sockets[0].getsockname()[1]}"
        yield proxy
