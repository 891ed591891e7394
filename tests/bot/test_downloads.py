"""A command's download, through the service. The model is a stand-in that the test controls."""

import asyncio
import threading

import pytest

from bot.work import downloads
from bot.work.downloads import Downloads
from bot.work.walks import DemoJob
from lessons.catalog import built_in
from lessons.kit import copies
from lessons.kit.copies import bytes_so_far, keep_file
from lessons.kit.lab import Download, DownloadFailed, Host
from lessons.kit.reply import Refusal
from tests.support.classroom import Classroom, inline_service


class Model:
    def __init__(self):
        self.tries, self.is_reachable, self.may_finish = 0, True, threading.Event()
        self.arrived = threading.Event()
        self.download = Download(
            "the model",
            "model",
            lambda _: self.arrived.is_set(),
            self.fetch,
            share_done=lambda _: 0.4,
        )

    def fetch(self, host):
        self.tries += 1
        if not self.is_reachable:
            raise DownloadFailed("No connection.")
        self.may_finish.wait(30)
        self.arrived.set()


@pytest.fixture
def model(monkeypatch):
    """In #neuron, /train needs it."""
    model, train = Model(), built_in().lessons["neuron"].commands["train"]
    monkeypatch.setitem(vars(train), "download", model.download)
    yield model
    model.may_finish.set()


async def test_only_the_command_that_needs_it_fetches_it_and_waits(model, tmp_path):
    async with inline_service(tmp_path / "db", Host(tmp_path)) as service:
        service.resources.downloads.patient = False
        room = Classroom(service)
        await room.do("#neuron", "/start", "/dataset and")
        assert model.tries == 0
        assert "40%" in (await room.refused("/train 1", "perform.still_fetching")).text
        await room.do("/set w1:2")
        await room.refused("/train 1", "perform.still_fetching")
        model.may_finish.set()
        await asyncio.to_thread(model.arrived.wait, 30)
        await room.do("/train 1")
        assert model.tries == 1


def test_a_demonstration_needs_it_from_the_first_step_that_does(model):
    lesson = built_in().lessons["neuron"]
    first = next(n for n, step in enumerate(lesson.script.steps, 1) if "/train" in str(step.do))
    jobs = [DemoJob(script=lesson.script_json, seed=0, steps=n) for n in (first - 1, first)]
    assert [job.downloads for job in jobs] == [[], [model.download]]
    assert lesson.downloads == [model.download]
    assert built_in().downloads[model.download] == "neuron"


async def test_a_failure_is_tried_again_unasked_when_the_reply_says(model, tmp_path, monkeypatch):
    model.is_reachable, fetcher = False, Downloads(Host(tmp_path), patient=True)
    trying = asyncio.create_task(fetcher.keep_trying(every=0))
    for _ in range(2):
        with pytest.raises(Refusal, match="within 2 minutes"):
            await fetcher.require([model.download])
    assert model.tries == 1
    model.is_reachable = True
    model.may_finish.set()
    monkeypatch.setattr(downloads, "RETRY_SECONDS", 0)
    assert await asyncio.to_thread(model.arrived.wait, 30)
    trying.cancel()


async def test_the_wait_doubles_with_each_failure_up_to_an_hour(model, tmp_path):
    model.is_reachable, fetcher = False, Downloads(Host(tmp_path), patient=True)
    for minutes in (2, 4, 8, 16, 32, 60, 60):
        with pytest.raises(Refusal, match=f"within {minutes} minutes"):
            await fetcher.require([model.download])
        fetcher._attempts[model.download].failed_at -= 60 * minutes + 1


@pytest.mark.parametrize(("spare", "is_kept"), [(0, True), (2**70, False)])
def test_a_failed_download_is_kept_unless_the_disk_is_full(tmp_path, monkeypatch, spare, is_kept):
    def write(file, scratch):
        (scratch / "download").write_bytes(b"12345")
        raise DownloadFailed

    monkeypatch.setattr(copies, "SPARE_BYTES", spare)
    with pytest.raises(DownloadFailed):
        keep_file(tmp_path / "weights", write, lambda: False)
    assert any(tmp_path.rglob("download")) == is_kept


def test_a_file_is_made_once_and_never_by_halves(tmp_path):
    path, seen = tmp_path / "weights", []

    def write(file, scratch):
        (scratch / "download").write_bytes(b"12345")
        seen.append((bytes_so_far(path), path.exists()))
        file.write(b"1")
        if len(seen) == 1:
            raise OSError("No space left on device")

    with pytest.raises(DownloadFailed, match="No space"):
        keep_file(path, write, path.exists)
    keep_file(path, write, path.exists)
    keep_file(path, write, path.exists)
    assert seen == [(5, False), (5, False)]
    assert {each.name for each in tmp_path.rglob("*")} - {"lock"} == {"weights", ".weights.crc"}
