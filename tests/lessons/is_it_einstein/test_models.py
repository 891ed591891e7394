"""The downloader, against a server on loopback."""

import bz2
import hashlib
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from bot.settings import Settings
from bot.startup import open_service
from lessons.is_it_einstein import finder
from lessons.kit.lab import DownloadFailed, Host
from tests.support.processes import until

FILES = {finder.LANDMARKS: b"landmarks" * 99, finder.DESCRIPTORS: b"weights" * 99}


@pytest.fixture
def served(tmp_path):
    (folder := tmp_path / "served").mkdir()
    for name, content in FILES.items():
        (folder / f"{name}.bz2").write_bytes(bz2.compress(content))
    return folder


@pytest.fixture
def address(served, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    sums = {name: hashlib.sha256(content).hexdigest() for name, content in FILES.items()}
    monkeypatch.setattr(finder, "SUMS", sums)
    with HTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=served)
    ) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_the_files_are_unpacked_into_the_data_folder(tmp_path, address):
    folder = finder.download_models(Host(tmp_path / "new"), address)
    assert folder == tmp_path / "new" / "face-models"
    assert contents(folder) == FILES
    assert finder.are_sound(folder)


def test_only_a_damaged_file_is_fetched_again(tmp_path, address, served):
    host = Host(tmp_path, {"face_models": tmp_path / "named"})
    folder = finder.download_models(host, address)
    (folder / finder.DESCRIPTORS).write_bytes(b"damaged")
    (served / f"{finder.LANDMARKS}.bz2").unlink()
    assert not finder.are_sound(folder)
    finder.download_models(host, address)
    assert contents(tmp_path / "named") == FILES


async def test_a_running_bot_fetches_a_damaged_file_again(tmp_path, address, monkeypatch):
    monkeypatch.setattr(finder.download_models, "__defaults__", (address,))
    monkeypatch.setenv("CHALKNET_WORD_VECTORS", str(tmp_path / "none.txt"))  # so it needs no hub
    monkeypatch.delenv("CHALKNET_FACE_MODELS", raising=False)
    monkeypatch.chdir(tmp_path)
    settings = Settings(data_dir=tmp_path / "data", workers=1, database_url=None, broker_url=None)
    folder = finder.download_models(Host(settings.data_dir))
    async with open_service(settings):
        (folder / finder.DESCRIPTORS).write_bytes(b"weig")
        await until(lambda: finder.are_sound(folder), 20)


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (None, "404"),
        (bz2.compress(b"another model"), "SHA256"),
        (bz2.compress(FILES[finder.LANDMARKS])[:30], "ended before"),
        (b"<html>Sign in to the Wi-Fi</html>", "Invalid data"),
    ],
)
def test_a_bad_download_leaves_no_file(tmp_path, address, served, answer, cause):
    packed = served / f"{finder.LANDMARKS}.bz2"
    packed.write_bytes(answer) if answer else packed.unlink()
    with pytest.raises(DownloadFailed, match=cause):
        finder.download_models(Host(tmp_path), address)
    assert contents(tmp_path / "face-models") == {}
