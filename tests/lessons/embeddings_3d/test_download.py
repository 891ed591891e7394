"""The real hub client against a hub on loopback, through the service."""

import hashlib
import threading
from functools import partial
from http.server import BaseHTTPRequestHandler, HTTPServer

import huggingface_hub
import numpy as np
import pytest
import safetensors.numpy

from bot.work import downloads
from lessons.embeddings_3d import download
from lessons.embeddings_3d.vocabulary import vocabulary_of
from lessons.kit.lab import DownloadFailed, Host
from tests.support.classroom import Classroom, inline_service

TOKENS = {"[PAD]": (1, 0), "cat": (1, 0), "##s": (1, 0), "dog": (4, 1), "van": (0, 1)}
FILES = {
    "vocab.txt": "\n".join(TOKENS).encode() + b"\n",
    "model.safetensors": safetensors.numpy.save({download.TABLE: np.float32([*TOKENS.values()])}),
}


class Hub(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.server.requests += 1
        body = self.server.files.get(self.path.rpartition("/")[2], b"")
        self.send_response(200 if body else 403)
        self.send_header("X-Repo-Commit", download.REVISION)
        self.send_header("ETag", hashlib.sha256(body).hexdigest())
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        return body

    def do_GET(self):
        self.wfile.write(self.do_HEAD())

    def log_message(self, *details):
        pass


@pytest.fixture
def server(monkeypatch):
    with HTTPServer(("127.0.0.1", 0), Hub) as server:
        server.files, server.requests = dict(FILES), 0
        address = f"http://127.0.0.1:{server.server_port}"
        local = partial(huggingface_hub.hf_hub_download, endpoint=address, token=False)
        monkeypatch.setattr(huggingface_hub, "hf_hub_download", local)
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


@pytest.mark.parametrize("weights", [b"", b"<html>Sign in to this network</html>"])
async def test_a_failure_stops_one_channel_until_a_retry_works(
    server, weights, tmp_path, monkeypatch, caplog, capsys
):
    server.files["model.safetensors"] = weights
    async with inline_service(tmp_path / "db", Host(tmp_path)) as service:
        room = Classroom(service)
        await room.do("#embeddings-3d")
        assert "try again" in (await room.refused("/near cat")).text
        assert "CHALKNET_WORD_VECTORS" in caplog.text
        assert (await room.do("#dropout", "/dropout 0.5", "#embeddings-3d")).files

        server.files, asked = FILES, server.requests
        await room.refused("/near cat")
        assert server.requests == asked

        monkeypatch.setattr(downloads, "RETRY_SECONDS", 0)
        assert (await room.do("/near cat")).results["words"] == ["dog", "van"]
    assert capsys.readouterr().out == ""


def test_it_is_fetched_once_and_only_the_mapped_copy_is_kept(server, tmp_path):
    host = Host(tmp_path)
    download.fetch(host)
    asked = server.requests
    download.fetch(host)
    assert server.requests == asked
    assert {path.name for path in tmp_path.glob("*/*")} - {"lock"} == {"all-MiniLM-L6-v2.npy"}
    assert not vocabulary_of(host).units.flags.writeable


def test_a_write_that_fails_halfway_leaves_no_copy(host_with, monkeypatch):
    def fill_the_disk(file, *details, **more):
        file.write(b"half")
        raise OSError("No space left on device")

    host = host_with(["cat", "dog", "van", "bus"])
    monkeypatch.setattr(np, "save", fill_the_disk)
    with pytest.raises(DownloadFailed, match="No space"):
        download.fetch(host)
    assert not download.is_ready(host)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(DownloadFailed, match=r"glove\.txt"):
        download.fetch(Host(tmp_path, {"word_vectors": tmp_path / "glove.txt"}))


async def test_a_changed_file_replaces_its_copy_and_saved_words_survive_it(host_with, tmp_path):
    host = host_with(["king", "man", "woman", "queen"])
    async with inline_service(tmp_path / "db", host) as service:
        room = Classroom(service)
        reply = await room.do("#embeddings-3d", "/start", "/analogy king-man+woman")
        assert reply.results["words"] == ["queen"]
        host_with(["Hund", "Katze", "Maus", "Igel", "Bär"])
        assert (await room.do("/show")).results["words"] == ["hund", "katze", "maus", "igel", "bär"]
        await room.refused("/inspect stereotypes")
    assert len(list(host.data_dir.glob("*/*.npy"))) == 1
