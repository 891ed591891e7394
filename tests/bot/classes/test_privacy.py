import io
import json
import random
import sqlite3
import zipfile
from contextlib import closing
from datetime import timedelta

import pytest
from sqlalchemy import Boolean, Double, Integer, LargeBinary, insert

from bot.classes.privacy import export
from bot.play.board import SERVER
from bot.service.request import DIRECT, Caller, Request
from bot.storage import erasure
from bot.storage.classes import change_roster
from bot.storage.database import Database
from bot.storage.learners import note_visit
from bot.storage.tables import Learner, metadata
from tests.bot.classes.helpers import MONDAY, everything, file_named

PERSONAL = {table.name for table in metadata.sorted_tables if "learner" in table.c}
BLOB = bytes(range(256)) * 4

# Only SQLite's files are ours to clear.
only_sqlite = pytest.mark.parametrize("any_database", ["sqlite"], indirect=True)


@pytest.fixture
def database_place(any_database):
    return any_database


def fill_every_table(service, server, learner):
    """A row in each, made from the schema, so that a new table is covered too."""
    samples = {Boolean: False, Double: 4e9, Integer: len(learner), LargeBinary: BLOB}

    def work(transaction):
        for table in metadata.sorted_tables:
            if "server" in table.c and ("learner" in table.c or learner == "Ann"):
                row = {c.name: samples.get(type(c.type), f"{server}-{learner}-x") for c in table.c}
                owner = {"server": server, "learner": learner}
                transaction.execute(
                    insert(table), row | {k: v for k, v in owner.items() if k in row}
                )

    service.resources.database.transact(work, writes=True)


@pytest.fixture
def filled(service, classroom, clock):
    for server in (SERVER, "other"):
        for learner in ("Ann", "Bo"):
            fill_every_table(service, server, learner)
    return classroom


def stored(place):
    return b"".join(each.read_bytes() for each in place.parent.glob(f"{place.name}*"))


def test_only_the_bots_own_records_belong_to_no_server():
    unowned = {table.name for table in metadata.sorted_tables if "server" not in table.c}
    assert unowned == {"interactions", "memos", "deletions"}


async def test_start_says_what_teachers_see(classroom):
    assert "Teachers here can see" in (await classroom.do("/start")).text.split("\n")[-1]


async def test_an_export_has_every_table_and_nobody_elses_rows(filled, monkeypatch):
    monkeypatch.setattr(export, "PART_BYTES", 700)
    reply = await filled.do("@Ann", "/mydata export")
    listing = json.loads(file_named(reply, "my-data.json"))
    assert {name for name, rows in listing.items() if len(rows) == 1} == PERSONAL
    assert "Bo" not in repr(listing) and "other-" not in repr(listing)
    pieces = {}
    while True:
        archive = zipfile.ZipFile(io.BytesIO(reply.files[-1].data))
        pieces |= {name: archive.read(name) for name in archive.namelist()}
        if not reply.buttons:
            break
        reply = await filled.do("[>/mydata export]")
    name = listing["arrays"][0]["data"]["file"]
    assert pieces[f"{name}.001"] + pieces[f"{name}.002"] == BLOB


async def test_deleting_asks_then_clears_every_table(filled, service):
    before = everything(service)
    await filled.do("@Ann", "/mydata delete")
    assert everything(service) == before
    await filled.do("[>/mydata-erase]")
    after = everything(service)
    for name in PERSONAL:
        assert after[name] == [row for row in before[name] if not {SERVER, "Ann"} <= set(row)]
        assert len(after[name]) == 3
    assert "Ann" not in repr(after["deletions"])


async def test_in_a_direct_message_it_covers_every_server(filled, service):
    ann = Caller(server=DIRECT, user="Ann", name="Ann", channel="dm", channel_name="")
    asked = await service.handle(Request(ann, "/mydata delete"))
    assert (await service.handle(Request(ann, asked.buttons[0].line))).ok
    rows = everything(service)
    assert all(len(rows[name]) == 2 and "Ann" not in repr(rows[name]) for name in PERSONAL)


async def test_a_delete_button_works_once_and_not_for_long(classroom, clock):
    line = (await classroom.do("/quiz", "/mydata delete")).buttons[0].line
    await classroom.do(line, "/quiz")
    assert "already" in (await classroom.refused(line, "erasing.check_confirmation")).text
    await classroom.do("/mydata delete")
    clock.set(MONDAY + timedelta(hours=1))
    assert (
        "too old"
        in (await classroom.refused("[>/mydata-erase]", "erasing.check_confirmation")).text
    )


def churn(service):
    """Rows that grow in any order make SQLite move them about, which leaves copies behind."""
    rng, names = random.Random(0), [f"person-{number:03}-" for number in range(300)]

    def work(transaction):
        for name in rng.choices(names, k=1500):
            note_visit(transaction, Learner(SERVER, name), name * rng.randint(1, 20), MONDAY)
        change_roster(transaction, SERVER, {name: f"id of {name}" for name in names})

    service.resources.database.transact(work, writes=True)
    return names


@only_sqlite
async def test_deleted_data_is_gone_from_the_files(classroom, service, database_place):
    *leavers, last = churn(service)[::2]
    assert all(name.encode() in stored(database_place) for name in (*leavers, last))
    await service.resources.database.write(
        lambda tx: [erasure.erase(tx, SERVER, name, MONDAY) for name in leavers]
    )
    await classroom.do(f"@{last}", "/mydata delete", "[>/mydata-erase]")
    after = stored(database_place)
    assert [name for name in (*leavers, last) if name.encode() in after] == []


@only_sqlite
async def test_a_large_file_is_rewritten_within_the_hour(room, clock, database_place, monkeypatch):
    monkeypatch.setattr(erasure, "REWRITTEN_AT_ONCE_BYTES", 0)
    assert (
        "about an hour"
        in (await room.do("@Ann", "/quiz", "/mydata delete", "[>/mydata-erase]")).text
    )
    assert everything(room.service)["deletions"][0][-1] is not None
    clock.set(MONDAY + timedelta(minutes=61))
    await room.do("/help")
    assert everything(room.service)["deletions"][0][-1] is None


async def test_erasing_a_server_clears_every_table_and_no_other_server(filled, service):
    other = everything(service, "other")
    assert all(other.values())
    service.resources.database.transact(
        lambda tx: erasure.erase(tx, SERVER, None, MONDAY), writes=True
    )
    assert not any(everything(service, SERVER).values())
    assert everything(service, "other") == other


@only_sqlite
async def test_a_backup_forgets_only_those_deleted_after_it(
    service, filled, database_place, tmp_path
):
    await filled.do("@Bo", "/mydata delete", "[>/mydata-erase]", "/quiz")
    with (
        closing(sqlite3.connect(database_place)) as live,
        closing(sqlite3.connect(tmp_path / "b")) as copy,
    ):
        live.backup(copy)
    await filled.do("@Ann", "/mydata delete", "[>/mydata-erase]")
    database = service.resources.database
    await database.write(lambda tx: erasure.erase(tx, "other", None, MONDAY))
    records = await database.read(erasure.load_deletions)
    with closing(Database(tmp_path / "b")) as backup:
        assert await backup.write(lambda tx: erasure.reapply_deletions(tx, records)) == 2
        assert await backup.write(lambda tx: erasure.scrub(tx, however_large=True))
        assert await backup.read(erasure.load_deletions) == records
        left = await backup.read(lambda tx: tx.execute(metadata.tables["learners"].select()).all())
    assert [row[:2] for row in left] == [(SERVER, "Bo")]
    assert b"other-" not in (tmp_path / "b").read_bytes()
