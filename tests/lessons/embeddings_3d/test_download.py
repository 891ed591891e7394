"""The real hub client against a hub on loopback, through the service."""

import hashlib
import json
import threading
from functools import partial
from http.server import BaseHTTPRequestHandler, HTTPServer
from itertools import count

import huggingface_hub
import numpy as np
import pytest
import safetensors.numpy

from bot.work import downloads
from engine.embeddings.sentences import WORD_TABLE
from lessons.embeddings_3d import download
from lessons.embeddings_3d.vocabulary import vocabulary_of
from lessons.kit.lab import DownloadFailed, Host
from lessons.kit.questions import model
from tests.support.classroom import Classroom, inline_service

TOKENS = {"[PAD]": (1, 0), "cat": (1, 0), "##s": (1, 0), "dog": (4, 1), "van": (0, 1)}
FILES = {
    "tokenizer.json": json.dumps({"model": {"vocab": dict(zip(TOKENS, count()))}}).encode(),
    "model.safetensors": safetensors.numpy.save({WORD_TABLE: np.float32([*TOKENS.values()])}),
}


class Hub(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.server.requests += 1
        body = self.server.files.get(self.path.rpartition("/")[2], b"")
        self.send_response(200 if body else 403)
        self.send_header("X-Repo-Commit", model.REVISION)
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
    model.fetch(host)
    assert server.requests == asked
    kept = {path.name for path in tmp_path.glob("*/*")} - {"lock"}
    assert kept == {"all-MiniLM-L6-v2.npy", "tokenizer.json"}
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


async def test_a_host_with_their_own_vectors_downloads_nothing(server, host_with, tmp_path):
    async with inline_service(tmp_path / "db", host_with(["cat", "dog", "van", "bus"])) as service:
        reply = await Classroom(service).do("#embeddings-3d", "/near cat", "/ask what is dropout")
    assert (reply.results["matched_by"], server.requests) == ("words", 0)


async def test_a_question_is_answered_while_the_model_cannot_be_had(server, tmp_path):
    server.files = {}
    async with inline_service(tmp_path / "db", Host(tmp_path)) as service:
        reply = await Classroom(service).do("/ask what does dropout do")
    assert server.requests
    assert (reply.results["entry"], reply.results["matched_by"]) == ("dropout/what", "words")


def test_a_folder_with_the_model_stands_in_for_the_hub(server, tmp_path):
    for name, data in FILES.items():
        (tmp_path / name).write_bytes(data)
    host = Host(tmp_path / "data", {"sentence_model": tmp_path})
    download.fetch(host)
    assert (vocabulary_of(host).words, server.requests) == (["cat", "dog", "van"], 0)
