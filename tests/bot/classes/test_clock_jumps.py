"""Erasures keep their order while the host's clock jumps."""

import asyncio
import shutil
from datetime import timedelta
from pathlib import Path

import pytest
from sqlalchemy import insert, text

from bot.hosting.backups import back_up, restore
from bot.play.board import SERVER
from bot.service.request import Request
from bot.storage import erasure
from bot.storage.bookkeeping import forget_stale
from bot.storage.engines import open_engine
from bot.storage.tables import cache
from tests.bot.classes.helpers import MONDAY, csv_rows, everything, file_named
from tests.support.checks import reason_of
from tests.support.classroom import Classroom, inline_service
from tests.support.requests import HeldWorkers, ask, caller

YEAR = timedelta(days=365)
DELETE = ("/mydata delete", "[>/mydata-erase]")
END = ("@teacher", "/class end", "[>/class-erase]", "/class timezone UTC")
either_way = pytest.mark.parametrize("jump", [YEAR, -YEAR], ids=["forward", "back"])


@either_way
async def test_a_second_deletion_works_and_its_button_works_once(room, clock, service, jump):
    await room.do("@Ann", "/quiz", *DELETE)
    clock.set(MONDAY + jump)
    line = (await room.do("/quiz", "/mydata delete")).buttons[0].line
    clock.offset -= timedelta(minutes=5)
    await room.do(line)
    assert "Ann" not in repr(everything(service))
    await room.do("/quiz")
    assert "already" in (await room.refused(line, "erasing.check_confirmation")).text


@either_way
async def test_a_command_that_waited_through_an_erasure_saves_nothing(database_place, host, jump):
    workers = HeldWorkers(host)
    async with inline_service(database_place, host, workers=workers) as service:
        waiting = ask(service, "/dropout 0.3")
        while not workers.begun:
            await asyncio.sleep(0.01)
        service.resources.clock.offset = jump
        asked = await ask(service, "/mydata delete", server="direct")
        assert (await ask(service, asked.buttons[0].line, server="direct")).ok
        service.resources.clock.offset = timedelta()
        workers.go.set()
        assert reason_of(await waiting) == "Erased"
        assert not everything(service)["experiments"]


async def test_a_small_step_back_locks_nobody_out(room, clock):
    await room.do("@Ann", "/quiz", *DELETE)
    clock.offset -= timedelta(seconds=30)
    assert (await room.enter("/quiz")).ok


@either_way
async def test_only_an_ended_classs_buttons_are_refused(room, clock, jump):
    await room.do("/homework assign quiz friday")
    for name, before, after in (("@Ann", jump, -jump), ("@Bo", -jump, jump)):
        await room.do(name, "/homework list")
        clock.offset += before
        await room.do(*END)
        clock.offset += after
        await room.do("/homework assign quiz friday", name)
        await room.refused("[>/homework open 1]", "buttons.check_same_class")
        await room.do("[>/homework list]", "[>/homework open 1]", "[>/homework open]")
        assert (await room.do("/settings", "[>/apply train:60]")).form
        await room.do("@teacher")


@either_way
async def test_only_who_deleted_in_this_class_has_started_again(room, clock, jump):
    await room.do("@Ann", *DELETE)
    clock.offset += jump
    await room.do(*END)
    clock.offset += jump
    await room.do("@Bo", *DELETE, "/start", "@Ann", "/start", "@teacher")
    rows = csv_rows(file_named(await room.do("/class gradebook"), "gradebook.csv"))
    assert [row["Discord ID"] for row in rows if row["Started again"]] == ["Bo"]


@either_way
async def test_a_restore_repeats_a_second_deletion(database_place, host, tmp_path, jump):
    async with inline_service(database_place, host) as service:
        await Classroom(service).do("@Ann", *DELETE, "/quiz", "@Bo", *DELETE, "/quiz")
        back_up(database_place, tmp_path / "saved.db")
        now = service.resources.clock() + jump
        await service.resources.database.write(lambda tx: erasure.erase(tx, SERVER, "Ann", now))
    await restore(tmp_path / "saved.db", database_place)
    async with inline_service(database_place, host) as service:
        assert [row[1] for row in everything(service)["learners"]] == ["Bo"]


async def test_what_was_dated_ahead_is_still_cleared(room, clock, service, monkeypatch):
    monkeypatch.setattr(erasure, "REWRITTEN_AT_ONCE_BYTES", 0)
    clock.offset += YEAR
    await room.do("@Ann", "/quiz", *DELETE)
    file = {"server": SERVER, "learner": "Bo", "kind": "file", "key": "k", "data": b"x"}
    database, at = service.resources.database, clock().timestamp()
    await database.write(lambda tx: tx.execute(insert(cache), file | {"at": at}))
    clock.set(MONDAY)
    await room.do("/help")
    await database.write(lambda tx: forget_stale(tx, MONDAY))
    assert everything(service)["deletions"][0][-1] is None
    assert not everything(service)["keepsakes"]


async def test_buttons_of_the_last_release_behave_as_they_did(database_place, host):
    shutil.copy(Path(__file__).parents[2] / "releases/0.2.0.db", database_place)
    ended = {"digest": erasure._digest("1", None), "at": (MONDAY - YEAR).timestamp()}
    engine = open_engine(database_place)
    with engine.begin() as connection:
        connection.execute(text("INSERT INTO deletions (digest, at) VALUES (:digest, :at)"), ended)
    engine.dispose()
    async with inline_service(database_place, host) as service:
        service.resources.clock.set(MONDAY)

        async def works(line, age=timedelta()):
            who = caller(manages_server=True)
            return (await service.handle(Request(who, line, button_age=age))).ok

        assert await works("/quiz", YEAR / 2)
        assert not await works("/quiz", YEAR * 2)
        asked = int(service.resources.clock().timestamp() * 1000)
        assert await works(f"/mydata-erase {asked} 0")
        assert not await works(f"/mydata-erase {asked} 0")
        assert await works(f"/class-erase {asked} 0")
        assert not await works("/quiz", YEAR / 2)
