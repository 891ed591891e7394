"""A Hugging Face hub on loopback, which can fail near the end of a model's weights."""

import hashlib
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from huggingface_hub import constants

WITHHELD_BYTES = 10


class Hub(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.server.requests += 1
        *_, revision, name = self.path.split("/")
        whole, start = self.server.files.get(name, b""), 0
        if self.server.takes_ranges and "Range" in self.headers:
            start = int(self.headers["Range"].removeprefix("bytes=").rstrip("-"))
        self.send_response(206 if start else 200 if whole else 403)
        self.send_header("X-Repo-Commit", revision)
        self.send_header("ETag", hashlib.sha256(whole).hexdigest())
        self.send_header("Content-Length", str(len(whole) - start))
        self.end_headers()
        return whole[start:]

    def do_GET(self):
        fault, body = self.path.endswith(".safetensors") and self.server.fault, self.do_HEAD()
        body = body[:-WITHHELD_BYTES] if fault else body
        body += b"\1" * WITHHELD_BYTES if fault == "garbles" else b""
        self.server.bytes_sent += len(body)
        self.wfile.write(body)
        if fault == "stalls":
            self.rfile.read()  # until the client gives up

    def log_message(self, *details):
        pass


@contextmanager
def loopback_hub(files, monkeypatch):
    """Points this process's client at it. Set its `fault` to "stalls", "hangs up" or "garbles"."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.files, server.fault, server.takes_ranges = dict(files), None, True
        server.requests = server.bytes_sent = 0
        server.address = f"http://127.0.0.1:{server.server_port}"
        template = server.address + "/{repo_id}/resolve/{revision}/{filename}"
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_IMPLICIT_TOKEN", True)
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            yield server
        finally:
            server.shutdown()
