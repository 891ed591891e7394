"""Backups, restoring and moving to PostgreSQL, through the real commands."""

import asyncio
import os
import re
import shutil
from contextlib import closing

import pytest
from sqlalchemy import select, text

from bot.hosting.backups import DeletionsUnknown, back_up, restore
from bot.storage.database import Database
from bot.storage.deletion_list import read_list
from bot.storage.engines import open_engine
from bot.storage.errors import Unavailable
from bot.storage.migrations import migrate
from bot.storage.transfer import TABLES
from tests.support.classroom import Classroom, inline_service
from tests.support.loopback.member import Member
from tests.support.processes import chalknet, small_disk, until
from tests.support.reference import ROOT


def contents(where):
    def rows(transaction):
        kept = [table for table in TABLES if table.name != "interactions"]
        return {table.name: set(transaction.execute(select(table))) for table in kept}

    with closing(Database(where)) as database:
        return database.transact(rows, writes=False)


def naming(where):
    return {"CHALKNET_DATABASE_URL": where if isinstance(where, str) else f"sqlite:///{where}"}


async def test_a_backup_taken_under_load_restores_whole(tmp_path, bot, discord):
    learners, told = [Member(discord, 100 + number) for number in range(4)], [0] * 4

    async def keep_training(number):
        while not backing_up or not backing_up.done():
            told[number] += "Run" in (await learners[number].type("/train 200")).text

    backing_up = None
    load = asyncio.gather(*map(keep_training, range(4)))
    await until(lambda: all(told))
    before = list(told)
    backing_up = asyncio.create_task(chalknet(tmp_path, "backup", "saved.db"))
    await load
    assert (await backing_up).returncode == 0
    assert sum(told) > sum(before)
    assert os.name == "nt" or (tmp_path / "saved.db").stat().st_mode & 0o077 == 0
    await learners[0].type("/dropout 0.6")

    assert "already running" in (await chalknet(tmp_path, "restore", "saved.db")).stderr
    bot.kill()
    assert (await chalknet(tmp_path, "restore", "saved.db")).returncode == 0
    assert contents(tmp_path / "data" / "chalknet.db") == contents(tmp_path / "saved.db")
    await bot.start()
    for number, learner in enumerate(learners):
        shown = await learner.type("/show")  # drawing it needs the run's arrays too
        assert before[number] <= int(re.search(r"Run (\d+)", shown.text)[1]) <= told[number]
        assert "0.6" not in shown.text.split("\n")[0]


async def test_restoring_does_not_bring_back_someone_deleted(tmp_path, any_database, host):
    async with inline_service(any_database, host) as service:
        room = Classroom(service)
        await room.do("@Stays", "/dropout 0.2", "@Leaves for good", "/dropout 0.3")
        assert (await chalknet(tmp_path, "backup", "b.db", **naming(any_database))).returncode == 0
        await room.do("/mydata delete", "[>/mydata-erase]", "@Stays", "/dropout 0.7")
    restored = await chalknet(tmp_path, "restore", "b.db", **naming(any_database))
    assert "stay so: 1." in restored.stdout, restored.stderr
    assert "Leaves" not in str(contents(any_database))
    assert not any(b"Leaves" in file.read_bytes() for file in tmp_path.glob("chalknet.db*"))
    async with inline_service(any_database, host) as service:
        assert (await Classroom(service).do("@Stays", "/show")).results["dropout"] == 0.2


@pytest.mark.parametrize("damage", ["empty", "text", "cut short"])
async def test_a_bad_backup_is_refused_and_loses_nothing(
    tmp_path, database_place, classroom, damage
):
    await classroom.do("/train 5")
    await chalknet(tmp_path, "backup", "b.db", **naming(database_place))
    whole, before = (tmp_path / "b.db").read_bytes(), contents(database_place)
    bad = {"empty": b"", "text": b"hello" * 500, "cut short": whole[: len(whole) // 2]}[damage]
    (tmp_path / "b.db").write_bytes(bad)
    refused = await chalknet(tmp_path, "restore", "b.db", **naming(database_place))
    assert "is damaged, or isn't Chalknet's" in refused.stderr
    assert contents(database_place) == before


async def test_a_backup_and_a_restore_say_what_it_holds(tmp_path, database_place, classroom):
    await classroom.do("@Ada", "/dropout 0.2", "@Bo", "/dropout 0.3", "#neuron", "/show")
    for command in ("backup", "restore"):
        ran = await chalknet(tmp_path, command, "控え.db", **naming(database_place))
        assert "Learners: 2. Servers: 1. Homework: 0." in ran.stdout, ran.stderr
        assert str(database_place) in ran.stdout


async def test_backup_and_doctor_leave_an_older_database_as_it_is(tmp_path, any_database):
    """The bot that is still running on it couldn't read a newer one."""
    engine = open_engine(any_database)
    with engine.begin() as connection:
        migrate(connection, "2")
        connection.execute(text("INSERT INTO learners VALUES ('1', '2', 'Ada', NULL, 1e9)"))
    for command in (["doctor"], ["backup", "b.db"]):
        ran = await chalknet(tmp_path, *command, **naming(any_database))
        assert "Learners: 1." in ran.stdout, ran.stderr
        with engine.connect() as connection:
            assert connection.scalar(text("SELECT version_num FROM alembic_version")) == "2"
    engine.dispose()
    assert [row.name for row in contents(tmp_path / "b.db")["learners"]] == ["Ada"]


async def test_there_is_no_backup_of_a_database_that_no_bot_has_used(tmp_path, any_database):
    ran = await chalknet(tmp_path, "backup", "b.db", **naming(any_database))
    assert ran.returncode == 1
    assert "there is none at" in ran.stderr
    assert not (tmp_path / "b.db").exists()


async def test_a_backup_never_overwrites_a_file(tmp_path, database_place, classroom):
    (tmp_path / "notes").write_text("mine")
    assert (await chalknet(tmp_path, "backup", "notes", **naming(database_place))).returncode == 1
    assert (tmp_path / "notes").read_text() == "mine"


async def test_sqlite_is_copied_into_an_empty_postgresql(
    tmp_path, database_place, classroom, postgres, host
):
    shown = await classroom.do("@teacher", "/class setup", "/start", "/train 5", "/show")
    target = postgres.new_database()
    copied = await chalknet(tmp_path, "copy-database", database_place, **naming(target))
    assert copied.returncode == 0, copied.stderr
    assert contents(target) == contents(database_place)
    async with inline_service(target, host) as service:
        assert (await Classroom(service).do("@teacher", "/show")).files == shown.files
    again = await chalknet(tmp_path, "copy-database", database_place, **naming(target))
    assert "has data already" in again.stderr


@pytest.mark.skipif(os.name == "nt", reason="limits the size of files")
async def test_a_backup_to_a_full_disk_names_that_disk(tmp_path, any_database, host, monkeypatch):
    (folder := tmp_path / "backups").mkdir()
    async with inline_service(any_database, host) as service:
        await Classroom(service).do("/train 5")
        small_disk(monkeypatch, 60_000)
        ran = await chalknet(tmp_path, "backup", folder / "b.db", **naming(any_database))
    assert f"Could not write a copy in {folder} " in ran.stderr
    assert "damaged" not in ran.stderr
    assert list(folder.iterdir()) == []


@pytest.fixture
async def machines(tmp_path):
    """On the old one, someone deleted their data after a backup, which the new one has."""
    old, new = tmp_path / "old", tmp_path / "new"
    for each in (old, new):
        each.mkdir()
    await chalknet(old, "play", typed="@Stays\n/start\n@Leaves\n/start\n")
    await chalknet(old, "backup", "b.db")
    await chalknet(old, "play", typed="@Leaves\n/mydata delete\n[Delete]\n")
    shutil.copy(old / "b.db", new)
    return old, new


def names_on(machine):
    return {row.name for row in contents(machine / "data" / "chalknet.db")["learners"]}


@pytest.mark.parametrize("kept_by", ["the bot", "a later backup"])
async def test_a_restore_on_a_new_machine_applies_the_list(machines, kept_by):
    old, new = machines
    if kept_by == "a later backup":
        await chalknet(old, "backup", "later.db")
    listed = (old / "data" if kept_by == "the bot" else old) / "chalknet-deletions.json"
    assert "Leaves" not in listed.read_text()
    shutil.copy(listed, new)
    assert "stay so: 1." in (await chalknet(new, "restore", "b.db")).stdout
    assert names_on(new) == {"Stays"}
    (new / listed.name).unlink()  # the restored database now knows
    assert "stay so: 1." in (await chalknet(new, "restore", "b.db")).stdout


async def test_without_the_list_a_restore_on_a_new_machine_is_refused(machines):
    _, new = machines
    await chalknet(new, "play", typed="@Newcomer\n/start\n")
    assert "chalknet-deletions.json" in (await chalknet(new, "restore", "b.db")).stderr
    assert names_on(new) == {"Newcomer"}
    await chalknet(new, "restore", "b.db", "--without-deletions")
    assert names_on(new) == {"Stays", "Leaves"}


async def test_doctor_tells_of_a_list_that_came_after_the_restore(machines):
    old, new = machines
    await chalknet(new, "restore", "b.db", "--without-deletions")
    shutil.copy(old / "data" / "chalknet-deletions.json", new / "data")
    assert "has 1 that this database hasn't seen" in (await chalknet(new, "doctor")).stdout
    await chalknet(new, "backup", "again.db")
    await chalknet(new, "restore", "again.db")
    assert names_on(new) == {"Stays"}
    assert "is up to date" in (await chalknet(new, "doctor")).stdout


async def test_deletions_outlive_a_lost_database_and_a_start_without_it(machines):
    old, _ = machines
    (old / "data" / "chalknet.db").unlink()
    await chalknet(old, "play", typed="@Newcomer\n/mydata delete\n[Delete]\n")
    await chalknet(old, "restore", "b.db")
    assert names_on(old) == {"Stays"}


async def test_an_older_releases_backup_needs_no_list_where_its_database_is(tmp_path):
    released = ROOT / "tests" / "releases" / "0.2.0.db"
    (tmp_path / "data").mkdir()
    for copy in ("b.db", "data/chalknet.db"):
        shutil.copy(released, tmp_path / copy)
    assert (await chalknet(tmp_path, "restore", "b.db")).returncode == 0


@pytest.mark.parametrize("upgraded", [False, True])
async def test_a_backup_from_before_the_upgrade_is_restored_elsewhere(tmp_path, upgraded):
    (old := tmp_path / "old" / "data").mkdir(parents=True)
    shutil.copy(ROOT / "tests" / "releases" / "0.2.0.db", old / "chalknet.db")
    await chalknet(old.parent, "backup", tmp_path / "b.db")
    if upgraded:
        await chalknet(old.parent, "play", typed="/mydata delete\n[Delete]\n")
        shutil.copy(old / "chalknet-deletions.json", tmp_path)
    assert (
        "That covers the deletions since this backup"
        in (await chalknet(tmp_path, "restore", "b.db")).stdout
    )


async def test_the_list_still_serves_an_older_backup_after_a_move(machines, tmp_path):
    old, new = machines
    shutil.copy(old / "data" / "chalknet-deletions.json", new)
    await chalknet(new, "restore", "b.db")
    await chalknet(new, "play", typed="@Stays\n/mydata delete\n[Delete]\n")
    await chalknet(new, "backup", tmp_path / "later.db")
    shutil.copy(old / "b.db", tmp_path)
    assert "stay so: 2." in (await chalknet(tmp_path, "restore", "b.db")).stdout


async def test_a_restore_that_happened_says_so_though_its_list_cannot_be_written(machines):
    old, _ = machines
    (old / "data" / "chalknet-deletions.json.partial").mkdir()
    ran = await chalknet(old, "restore", "b.db")
    assert ran.returncode == 0 and "Could not update the list" in ran.stderr


async def test_a_restore_never_closes_a_gap_in_what_is_known(machines):
    old, new = machines
    await chalknet(new, "restore", "b.db", "--without-deletions")
    assert (await chalknet(new, "restore", "b.db")).returncode == 1
    shutil.copy(old / "chalknet-deletions.json", new)
    (stale,) = read_list(new / "chalknet-deletions.json").known_until.values()
    for _ in range(2):
        assert (await restore(new / "b.db", new / "data" / "chalknet.db")).known_until == stale


async def test_another_upgraded_bots_list_does_not_vouch_for_a_backup(tmp_path):
    for name in ("ours", "theirs"):
        (tmp_path / name / "data").mkdir(parents=True)
        shutil.copy(ROOT / "tests/releases/0.2.0.db", tmp_path / name / "data/chalknet.db")
        await chalknet(tmp_path / name, "play", typed="/help\n")
        await chalknet(tmp_path / name, "backup", "b.db")
    shutil.copy(tmp_path / "ours/b.db", tmp_path)
    shutil.copy(tmp_path / "theirs/chalknet-deletions.json", tmp_path)
    assert "Nothing was restored" in (await chalknet(tmp_path, "restore", "b.db")).stderr


async def test_doctor_reports_a_damaged_list(machines):
    old, _ = machines
    assert "ok   List of deletions" in (await chalknet(old, "doctor")).stdout
    (old / "data" / "chalknet-deletions.json").write_text("junk")
    assert "FIX  List of deletions" in (await chalknet(old, "doctor")).stdout


@pytest.mark.parametrize("damage", ["a page", "the header", "cut short"])
async def test_a_damaged_database_is_named_with_the_way_out(tmp_path, damage):
    await chalknet(tmp_path, "play", typed="/train 5")
    await chalknet(tmp_path, "backup", "b.db")
    live = tmp_path / "data" / "chalknet.db"
    whole, at = live.read_bytes(), {"a page": 40960, "the header": 0}.get(damage)
    live.write_bytes(whole[:9000] if at is None else whole[:at] + bytes(4096) + whole[at + 4096 :])
    assert f"FIX  Database: {live} is damaged" in (await chalknet(tmp_path, "doctor")).stdout
    assert f"{live} is damaged" in (await chalknet(tmp_path, "restore", "b.db")).stderr
    live.rename(tmp_path / "broken")
    assert (await chalknet(tmp_path, "restore", "b.db")).returncode == 0
    assert contents(live) == contents(tmp_path / "b.db")


async def test_an_emptied_database_is_not_called_absent(tmp_path):
    (tmp_path / "data").mkdir()
    (tmp_path / "data" / "chalknet.db").touch()
    assert "holds none of Chalknet's data" in (await chalknet(tmp_path, "doctor")).stdout


@pytest.mark.parametrize("name", ["chalknet.db-wal", "chalknet-deletions.json"])
def test_a_backup_never_takes_a_name_that_is_kept_for_another_file(tmp_path, name):
    Database(tmp_path / "chalknet.db").close()
    with pytest.raises(FileExistsError, match="kept for another file"):
        back_up(tmp_path / "chalknet.db", tmp_path / name)


@pytest.mark.parametrize("length", [None, 9000])
async def test_a_refused_restore_leaves_no_database_behind(tmp_path, length):
    Database(tmp_path / "old.db").close()
    (file := tmp_path / "b.db").write_bytes((tmp_path / "old.db").read_bytes()[:length])
    with pytest.raises((DeletionsUnknown, Unavailable)):
        await restore(file, tmp_path / "new" / "chalknet.db")
    assert [each.name for each in (tmp_path / "new").iterdir()] == ["chalknet.db.lock"]
