"""The real hub client against a hub on loopback, through the service."""

import json
import os
from itertools import count

import huggingface_hub
import numpy as np
import pytest
import safetensors.numpy

from bot.work import downloads
from engine.embeddings.sentences import WORD_TABLE
from lessons.embeddings_3d import download
from lessons.embeddings_3d.vocabulary import vocabulary_of
from lessons.kit.ask import model
from lessons.kit.copies import keep_copy
from lessons.kit.lab import DownloadFailed, Host, fetch_missing
from tests.support.classroom import Classroom, inline_service
from tests.support.hub import loopback_hub
from tests.support.processes import chalknet

TOKENS = {"[PAD]": (1, 0), "cat": (1, 0), "##s": (1, 0), "dog": (4, 1), "van": (0, 1)}
FILES = {
    "tokenizer.json": json.dumps({"model": {"vocab": dict(zip(TOKENS, count()))}}).encode(),
    "model.safetensors": safetensors.numpy.save({WORD_TABLE: np.float32([*TOKENS.values()])}),
}


@pytest.fixture
def server(monkeypatch):
    with loopback_hub(FILES, monkeypatch) as server:
        yield server


@pytest.mark.parametrize("weights", [b"", b"<html>Sign in to this network</html>"])
async def test_a_failure_stops_one_channel_until_a_retry_works(
    server, weights, tmp_path, monkeypatch, caplog, capsys
):
    server.files["model.safetensors"] = weights
    async with inline_service(tmp_path / "db", Host(tmp_path)) as service:
        room = Classroom(service)
        await room.do("#embeddings-3d")
        await room.refused("/near cat", "downloads._wait_for")
        assert "CHALKNET_WORD_VECTORS" in caplog.text
        assert (await room.do("#dropout", "/dropout 0.5", "#embeddings-3d")).files

        server.files, asked = FILES, server.requests
        await room.refused("/near cat", "downloads._wait_for")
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
    kept = {path.name for path in tmp_path.glob("*/[!.]*")} - {"lock"}
    assert kept == {"all-MiniLM-L6-v2.npy", "tokenizer.json"}
    assert not vocabulary_of(host).units.flags.writeable


@pytest.mark.parametrize(
    "damaged", ["word-vectors/*.npy", "sentence-model/*.npy", "sentence-model/*.json"]
)
@pytest.mark.parametrize("kept", [0, -4])
def test_a_file_that_is_cut_short_is_fetched_again(server, tmp_path, damaged, kept):
    host, both = Host(tmp_path), [download.DOWNLOAD, model.SENTENCE_MODEL]
    fetch_missing(both, host)
    (file,) = tmp_path.glob(damaged)
    whole = file.read_bytes()
    file.write_bytes(whole[:kept])
    assert sum(each.is_ready(host) for each in both) == 1
    fetch_missing(both, host)
    assert file.read_bytes() == whole


def test_a_file_with_other_bytes_is_fetched_again(server, tmp_path):
    download.fetch(host := Host(tmp_path))
    whole = (file := download.copy_path(host)).read_bytes()
    file.write_bytes(whole[:-100] + bytes(100))
    fetch_missing([download.DOWNLOAD], host)
    assert file.read_bytes() == whole


async def test_doctor_and_a_command_notice_a_damaged_model(server, tmp_path):
    host = Host(tmp_path / "data")
    download.fetch(host)
    os.truncate(download.copy_path(host), 150)
    found = (await chalknet(tmp_path, "doctor")).stdout
    assert "FIX  Models: a file of the word vectors is damaged" in found
    async with inline_service(tmp_path / "db", host) as service:
        reply = await Classroom(service).do("#embeddings-3d", "/near cat")
    assert reply.results["words"] == ["dog", "van"]


@pytest.mark.parametrize("fault", ["stalls", "hangs up"])
def test_a_download_that_fails_near_its_end_resumes(server, tmp_path, monkeypatch, fault):
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_DOWNLOAD_TIMEOUT", 0.5)
    server.fault, host = fault, Host(tmp_path)
    with pytest.raises(DownloadFailed):
        model.fetch(host)
    server.fault = None
    model.fetch(host)
    assert model.is_ready(host)
    assert server.bytes_sent == sum(map(len, FILES.values()))


def test_a_hub_that_cannot_resume_sends_it_whole(server, tmp_path):
    server.fault, server.takes_ranges, host = "hangs up", False, Host(tmp_path)
    with pytest.raises(DownloadFailed):
        model.fetch(host)
    server.fault = None
    assert model.token_rows(host)["dog"].tolist() == [4, 1]


async def test_the_hubs_settings_are_read_from_the_env_file(server, tmp_path, monkeypatch):
    # The closed proxy keeps a process that ignores the file away from the real hub.
    only_loopback = {"https_proxy": "http://127.0.0.1:1", "no_proxy": "127.0.0.1"}
    monkeypatch.delenv("HF_ENDPOINT", raising=False)
    (tmp_path / ".env").write_text(f"HF_ENDPOINT={server.address}\n")
    typed = "#embeddings-3d\n/near cat\n"
    ran = await chalknet(
        tmp_path, "play", "--json", typed=typed, HF_HUB_OFFLINE="0", **only_loopback
    )
    assert json.loads(ran.stdout)["results"].get("words") == ["dog", "van"]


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
        await room.refused("/inspect stereotypes", "parts._stereotypes")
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


def test_a_download_that_arrives_damaged_is_not_kept(server, tmp_path):
    server.fault = "garbles"
    with pytest.raises(DownloadFailed, match="arrived damaged"):
        download.fetch(Host(tmp_path))
    server.fault = None
    download.fetch(Host(tmp_path))
    assert download.is_ready(Host(tmp_path))


def test_a_damaged_copy_with_a_version_in_its_name_is_made_again(tmp_path):
    (path := tmp_path / "lesson_1.npy").write_bytes(b"cut")
    keep_copy(path, lambda scratch: np.arange(3))
    assert np.load(path).tolist() == [0, 1, 2]
