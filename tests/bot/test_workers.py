import asyncio
import os
import time

import psutil
import pytest

from bot.work.workers import CRASHED, TIMED_OUT, LocalWorkers
from lessons.kit.reply import Refusal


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
