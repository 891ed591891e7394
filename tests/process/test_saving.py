"""A bot that can't save says so: to learners, in its log, at /health and in `doctor`."""

import shutil
import sqlite3
import sys
from contextlib import closing

import aiohttp
import psutil
import pytest

from tests.support.loopback.member import Member
from tests.support.processes import Bot, chalknet, small_disk
from tests.support.servers import free_port

linux = pytest.mark.skipif(sys.platform != "linux", reason="limits or removes an open file")


@pytest.fixture
async def bot(tmp_path, discord):
    with closing(Bot(tmp_path, discord, CHALKNET_METRICS_PORT=str(free_port()))) as bot:
        await bot.start()
        await Member(discord).type("/dropout 0.2")
        yield bot


async def health(bot):
    address = f"http://127.0.0.1:{bot.env['CHALKNET_METRICS_PORT']}/health"
    async with aiohttp.ClientSession() as session, session.get(address) as response:
        return response.status


async def verdict(folder):
    lines = (await chalknet(folder, "doctor")).stdout.split("\n")
    return next(line.split()[0] for line in lines if "Database:" in line)


@linux
@pytest.mark.parametrize("mishap", ["deleted", "moved over", "copied over", "log deleted"])
async def test_nothing_is_saved_into_a_file_that_is_gone(tmp_path, bot, learner, mishap):
    file, saved = tmp_path / "data" / "chalknet.db", tmp_path / "saved.db"
    await chalknet(tmp_path, "backup", saved)
    assert await health(bot) == 200
    {
        "deleted": lambda: shutil.rmtree(file.parent),
        "moved over": lambda: saved.replace(file),
        "copied over": lambda: shutil.copyfile(saved, file),
        "log deleted": file.with_name("chalknet.db-wal").unlink,
    }[mishap]()
    assert "nothing changed" in (await learner.type("/dropout 0.6")).text
    assert "was deleted or replaced while the bot ran" in bot.log
    assert await health(bot) == 503


@linux
async def test_a_folder_that_is_put_back_is_saved_into_again(tmp_path, bot, learner):
    (tmp_path / "data").rename(tmp_path / "away")
    assert "nothing changed" in (await learner.type("/dropout 0.6")).text
    (tmp_path / "away").rename(tmp_path / "data")
    assert "Dropout 0.7" in (await learner.type("/dropout 0.7")).text


async def test_a_locked_database_fails_both_checks(tmp_path, bot):
    with closing(sqlite3.connect(tmp_path / "data" / "chalknet.db")) as other:
        before = list(other.iterdump())
        assert (await health(bot), await verdict(tmp_path)) == (200, "ok")
        assert list(other.iterdump()) == before
        other.execute("BEGIN IMMEDIATE")
        assert (await health(bot), await verdict(tmp_path)) == (503, "FIX")
    assert await health(bot) == 200


@linux
async def test_a_full_disk_fails_both_checks(tmp_path, bot, monkeypatch):
    usual = bot.process.rlimit(psutil.RLIMIT_FSIZE)
    bot.process.rlimit(psutil.RLIMIT_FSIZE, (20_000, usual[1]))
    small_disk(monkeypatch, 40_000)
    assert (await health(bot), await verdict(tmp_path)) == (503, "FIX")
    bot.process.rlimit(psutil.RLIMIT_FSIZE, usual)
    assert await health(bot) == 200
