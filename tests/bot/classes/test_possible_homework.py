"""No change leaves homework that can't be done, and nobody gets a 0 for what they couldn't do."""

import shutil
import sqlite3
from contextlib import closing
from datetime import timedelta
from pathlib import Path

import pytest

from bot.storage.homework import load_homework
from tests.bot.classes.helpers import MONDAY, SMALL_LESSON, everything, gradebook
from tests.support.classroom import inline_service

ASSIGN = "/homework assign lesson friday"
LOCK, ROLE = "/class channel lock:dropout", "/class channel role:premium"
LATER = MONDAY + timedelta(days=7)


@pytest.fixture
async def tiny(room, saved):
    """#dropout teaches a version with two steps, of which the first sets the dropout."""
    await room.do(f"/class upload {saved(SMALL_LESSON.replace('tiny', 'dropout'))}")
    return room


async def changes_nothing(room, line):
    before = everything(room.service)
    reply = await room.refused(line, "protection.check_can_open", "protection.check_change")
    assert everything(room.service) == before
    return reply


async def test_a_lock_that_blocks_a_step_stops_the_lesson_but_not_the_quiz(tiny):
    await tiny.do(LOCK)
    assert "step 1" in (await changes_nothing(tiny, ASSIGN)).text
    await tiny.do("/homework assign quiz friday", "/class channel lock:lr unlock:dropout", ASSIGN)


@pytest.mark.parametrize("change", [LOCK, ROLE, "/class channel lesson:neuron"])
async def test_a_change_waits_until_homework_is_closed_and_then_keeps_it_closed(
    tiny, clock, change
):
    await tiny.do(ASSIGN)
    await changes_nothing(tiny, change)
    await tiny.do("/homework withdraw 1", change)
    await changes_nothing(tiny, "/homework withdraw 1 undo:yes")
    await tiny.do("/class channel lesson:dropout lock:none open:yes")
    await tiny.do("/homework withdraw 1 undo:yes")
    clock.set(LATER)
    await tiny.do(change)
    await changes_nothing(tiny, "/homework extend 1 friday")
    await changes_nothing(tiny, "/homework extend 1 friday Ann")


async def test_an_upload_is_walked_under_the_locks_of_the_homeworks_channel(tiny, saved):
    await tiny.do("/class channel lock:lr", ASSIGN, "#extra", "/class channel lesson:dropout")
    source = SMALL_LESSON.replace("tiny", "dropout").replace('"/resample"', '"/lr 0.2"')
    assert "step 2" in (await changes_nothing(tiny, f"/class upload {saved(source)}")).text


async def test_a_step_with_another_way_is_not_blocked(room, saved):
    ways = '["/lr 0.2", "/dropout 0.3"]\nor_do = [["/dropout 0.3"]]\ndone_when = { dropout = 0.3 }'
    source = SMALL_LESSON.replace('["/resample"]', ways)
    await room.do("#extra", f"/class upload {saved(source)}", "/class channel lock:lr", ASSIGN)
    assert (await room.do("@Ann", "/start", "/dropout 0.5", "/next", "/dropout 0.3")).ok
    assert (await room.do("/homework open 1")).results["points"] == 10


async def test_homework_moves_only_to_a_channel_where_it_can_be_done(tiny):
    await tiny.do(ASSIGN, "#extra", "/class channel lesson:dropout lock:dropout", "#dropout")
    await changes_nothing(tiny, "/class channel lesson:none")
    await tiny.do("#extra", "/class channel lock:none", "#dropout", "/class channel lesson:none")


async def test_a_version_whose_steps_homework_counts_cant_be_removed(tiny):
    remove = (await tiny.do("/class remove dropout")).buttons[0].line
    await tiny.do(ASSIGN)
    await changes_nothing(tiny, remove)
    await changes_nothing(tiny, "/class remove dropout")


async def test_members_without_the_role_get_no_score(tiny, clock):
    await tiny.do("@Ann", "/start", "@Bo", "/start", "/dropout 0.5", "@teacher", ROLE, ASSIGN)
    await tiny.do("@Cy", "+@premium", "/start", "/dropout 0.5")
    clock.set(LATER)
    await tiny.do("@teacher", "/class channel open:yes")
    rows = await gradebook(tiny)
    column = "Homework 1: Tiny lesson (of 10)"
    assert [rows[name][column] for name in ("Ann", "Bo", "Cy")] == ["", "", "5.0"]


async def test_homework_that_comes_back_past_its_deadline_warns_of_zeros(tiny, clock):
    await tiny.do(ASSIGN, "/homework withdraw 1")
    clock.set(LATER)
    assert (await tiny.do("/homework withdraw 1 undo:yes")).results["past_due"]


async def test_homework_from_0_1_0_takes_its_channels_role(database_place, host):
    shutil.copy(Path(__file__).parents[2] / "releases" / "0.1.0.db", database_place)
    with closing(sqlite3.connect(database_place)) as old, old:
        old.execute("UPDATE channels SET role = 'premium' WHERE channel = 'dropout'")
    async with inline_service(database_place, host) as service:
        (homework,) = await service.resources.database.read(lambda tx: load_homework(tx, "play"))
    assert homework.role == "premium"
