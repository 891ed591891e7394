import asyncio
import os
import time
from pathlib import Path

import pebble.pool.process
import psutil
import pytest

from bot.work import workers as local
from bot.work.jobs import Job
from bot.work.queue import JobQueue, Sender
from bot.work.workers import CRASHED, TIMED_OUT, LocalWorkers
from lessons.kit.cost import Cost
from lessons.kit.reply import Refusal, Reply
from tests.support.processes import until


@pytest.fixture
async def workers(host):
    workers = LocalWorkers(host, 2)
    await workers.start()
    yield workers
    await workers.close()


async def test_a_crash_fails_one_job_and_no_other(workers):
    neighbour, crash = await asyncio.gather(
        workers.call(time.sleep, 0.5), workers.call(os._exit, 1), return_exceptions=True
    )
    assert (neighbour, crash.text) == (None, CRASHED)
    assert len(set(await asyncio.gather(workers.call(os.getpid), workers.call(os.getpid)))) == 2


def die(tally):
    with tally.open("a") as file:
        file.write("x")
    os._exit(1)


async def test_a_job_that_kills_its_worker_runs_only_twice(workers, tmp_path):
    with pytest.raises(Refusal, match=CRASHED):
        await workers.call(die, tmp_path / "tally")
    assert (tmp_path / "tally").read_text() == "xx"


async def test_a_job_past_its_time_limit_is_stopped(workers):
    workers.time_limit = 0.2
    with pytest.raises(Refusal, match=TIMED_OUT):
        await workers.call(time.sleep, 600)
    workers.time_limit = 60
    assert await workers.call(abs, -1) == 1


async def test_an_idle_worker_that_died_costs_no_command(workers):
    dead = await workers.call(os.getpid)
    psutil.Process(dead).kill()
    assert await workers.call(os.getpid) != dead


async def test_a_job_waits_out_a_moment_in_which_no_worker_can_start(workers, monkeypatch):
    launch, back_at = pebble.pool.process.launch_process, []

    def refusing_at_first(*arguments):
        back_at.append(time.monotonic() + 0.3)
        if time.monotonic() < back_at[0]:
            raise ConnectionRefusedError
        return launch(*arguments)

    monkeypatch.setattr(pebble.pool.process, "launch_process", refusing_at_first)
    workers.renew()
    assert await workers.call(abs, -1) == 1


class WaitsForFile(Job):
    folder: Path
    name: str

    def run(self, host, report):
        (self.folder / self.name).touch()
        while self.name != "light" and not (self.folder / "go").exists():
            time.sleep(0.02)
        return Reply(text=self.name)


async def test_heavy_jobs_use_every_core_while_a_spare_takes_light_ones(
    workers, tmp_path, monkeypatch
):
    monkeypatch.setattr(local, "SPARE_SECONDS", 0)
    queue, folder = JobQueue(workers, add_spare=workers.add_spare), tmp_path / "jobs"
    folder.mkdir()

    def send(name, seconds):
        job = WaitsForFile(folder=folder, name=name)
        return asyncio.create_task(
            queue.run(job, Sender("1", name, time.monotonic()), Cost(seconds))
        )

    heavy = [send(name, 5) for name in "abc"]
    await until(lambda: len(list(folder.iterdir())) == 2)
    await send("light", 0.1)
    assert {each.name for each in folder.iterdir()} == {"a", "b", "light"}
    (folder / "go").touch()
    await asyncio.gather(*heavy)
    await until(lambda: workers.slots == 2)
    assert await workers.call(abs, -1) == 1


async def test_renewing_replaces_an_idle_worker_at_once_and_a_busy_one_after_its_job(
    workers, tmp_path
):
    before = set(await asyncio.gather(workers.call(os.getpid), workers.call(os.getpid)))
    busy = asyncio.create_task(workers.run(WaitsForFile(folder=tmp_path, name="a"), print))
    await until((tmp_path / "a").exists)
    workers.renew()
    await until(lambda: sum(map(psutil.pid_exists, before)) == 1)
    assert await workers.call(os.getpid) not in before
    (tmp_path / "go").touch()
    assert (await busy).text == "a"
    await until(lambda: not any(map(psutil.pid_exists, before)))
    assert len(set(await asyncio.gather(workers.call(os.getpid), workers.call(os.getpid)))) == 2
