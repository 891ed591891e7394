import os
import sqlite3
from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import select

from bot.storage import experiments, tables
from bot.storage.database import Database
from bot.storage.errors import Conflict, OverQuota, Unavailable
from bot.storage.experiments import Experiment, load_arrays, load_experiment, save_experiment
from bot.storage.tables import LessonKey

SEAT = LessonKey("1", "ada", "dropout")
A, B, C = (f"arrays:{letter * 32}" for letter in "abc")


@pytest.fixture
def database(any_database):
    with closing(Database(any_database)) as database:
        yield database


async def save(database, revision, states, blobs, seat=SEAT):
    await database.write(lambda tx: save_experiment(tx, seat, Experiment(revision, states), blobs))


async def stored_arrays(database):
    return await database.read(lambda tx: set(tx.scalars(select(tables.arrays.c.reference))))


async def test_the_migrations_build_the_declared_schema(database):
    def differences(transaction):
        return compare_metadata(MigrationContext.configure(transaction), tables.metadata)

    assert await database.read(differences) == []


@pytest.mark.parametrize("stale", [0, 1])
async def test_a_stale_revision_saves_nothing(database, stale):
    await save(database, 0, ["first"], {})
    await save(database, 1, ["first", "second"], {})
    with pytest.raises(Conflict):
        await save(database, stale, [A], {A: b"1"})
    assert await database.read(lambda tx: load_experiment(tx, SEAT)) == (2, ["first", "second"])
    assert await stored_arrays(database) == set()


async def test_arrays_last_as_long_as_a_state_names_them(database):
    await save(database, 0, [A, B], {A: b"1", B: b"\0\xff"})
    assert await stored_arrays(database) == {A, B}
    await save(database, 1, [A, B, *["later"] * experiments.UNDO_STEPS], {})
    assert await stored_arrays(database) == {B}
    assert await database.read(lambda tx: load_arrays(tx, SEAT, B)) == {B: b"\0\xff"}
    assert await database.read(lambda tx: load_arrays(tx, SEAT._replace(learner="bo"), B)) == {}


async def test_over_the_quota_old_undo_steps_go_first_in_every_lesson(database, monkeypatch):
    monkeypatch.setattr(experiments, "QUOTA_BYTES", 10)
    other = SEAT._replace(lesson="overfitting")
    await save(database, 0, [A], {A: bytes(4)})
    await save(database, 1, [A, "small", B], {B: bytes(4)})
    await save(database, 0, [C], {C: bytes(6)}, other)
    assert await stored_arrays(database) == {B, C}
    assert (await database.read(lambda tx: load_experiment(tx, SEAT))).states == ["small", B]
    with pytest.raises(OverQuota):
        await save(database, 1, [C, A], {A: bytes(7)}, other)
    assert await stored_arrays(database) == {B, C}


async def test_the_last_change_can_be_undone_even_at_the_quota(database, monkeypatch):
    monkeypatch.setattr(experiments, "QUOTA_BYTES", 10)
    await save(database, 0, [A], {A: bytes(9)})
    await save(database, 1, [A, B], {B: bytes(9)})
    await save(database, 2, [A, B, C], {C: bytes(9)})
    assert await stored_arrays(database) == {B, C}


@pytest.mark.skipif(os.name == "nt", reason="Windows has no permission bits")
def test_data_files_are_private_to_their_owner(tmp_path):
    with closing(Database(tmp_path / "data" / "chalknet.db")):
        paths = [tmp_path / "data", *(tmp_path / "data").iterdir()]
        assert {path.stat().st_mode & 0o077 for path in paths} == {0}


def test_a_database_from_a_newer_release_is_refused(tmp_path):
    Database(tmp_path / "chalknet.db").close()
    with closing(sqlite3.connect(tmp_path / "chalknet.db")) as connection, connection:
        connection.execute("UPDATE alembic_version SET version_num = '999'")
    with pytest.raises(Unavailable, match="newer Chalknet"):
        Database(tmp_path / "chalknet.db")
