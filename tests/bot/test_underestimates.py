"""A job that proves larger than its estimate waits again, for the room that it needs."""

import io
import zipfile

import numpy as np
import openpyxl
import pillow_heif
import pytest
from PIL import Image

from bot.classes.homework import competition
from bot.play.board import SERVER
from bot.work.fairness import HEAVY_SECONDS, LARGE_MEGABYTES
from lessons.kit.commands.values import Upload
from lessons.kit.cost import MEGABYTE, Cost, Underestimated, allowing
from lessons.kit.images import read_image
from lessons.tables.files import read_grids
from tests.bot.classes.helpers import pupils_csv
from tests.support.classroom import Classroom, inline_service
from tests.support.processes import until
from tests.support.requests import HeldWorkers, Recorder, ask

SIZE = 4000, 3000
PIXELS = SIZE[0] * SIZE[1]


@pytest.fixture
def workers(host):
    workers = HeldWorkers(host, slots=2)
    workers.go.set()
    return workers


@pytest.fixture
async def room(database_place, host, workers):
    async with inline_service(database_place, host, workers=workers) as service:
        yield Classroom(service)


def needs_of(read):
    with allowing(Cost()), pytest.raises(Underestimated) as stopped:
        read()
    return stopped.value.cost


def picture(kind, mode="RGB", size=SIZE, **options):
    Image.new(mode, size, "red").save(file := io.BytesIO(), kind, **options)
    return Upload(name="picture", data=file.getvalue())


@pytest.mark.parametrize(
    ("kind", "mode", "options", "bytes_a_pixel"),
    [
        ("png", "RGB", {}, 4),
        ("png", "L", {}, 1),
        ("webp", "RGB", {"method": 0}, 16),
        ("jpeg", "RGB", {}, 4 / 64),
        ("jpeg", "RGB", {"progressive": True}, 3),
        ("jpeg", "RGB", {"progressive": True, "subsampling": 0}, 6),
        ("jpeg", "CMYK", {"progressive": True}, 8),
    ],
)
def test_a_picture_announces_what_its_decoder_holds(kind, mode, options, bytes_a_pixel):
    upload = picture(kind, mode, **options)
    needs = needs_of(lambda: read_image(upload, 100))
    assert needs.megabytes == pytest.approx(bytes_a_pixel * PIXELS / MEGABYTE, abs=1.5)


def test_so_does_a_heic_file():
    pillow_heif.from_pillow(Image.new("RGB", (512, 512))).save(file := io.BytesIO())
    needs = needs_of(lambda: read_image(Upload(name="photo.jpg", data=file.getvalue()), 100))
    assert needs.megabytes == pytest.approx(1.25)


def test_a_workbook_announces_its_unpacked_size_whatever_its_name():
    openpyxl.Workbook().save(file := io.BytesIO())
    with zipfile.ZipFile(file, "a", zipfile.ZIP_DEFLATED) as book:
        book.writestr("xl/notes.xml", b" " * 20 * MEGABYTE)
    needs = needs_of(lambda: read_grids(Upload(name="t.csv", data=file.getvalue())))
    assert needs.megabytes == pytest.approx(100, abs=1)


async def test_a_small_file_with_many_pixels_runs_again_as_a_large_job(room, workers, tmp_path):
    (path := tmp_path / "blank.png").write_bytes(picture("png").data)
    shown = await room.do("#cnn-filters", f"/picture file:{path}")
    first, second = (job.allowance.megabytes for job in workers.begun)
    assert first == LARGE_MEGABYTES < 4 * PIXELS / MEGABYTE < second
    assert shown.results["picture"] == "upload"
    await room.do("/undo")
    await room.refused("/undo", "lab_path._load")  # it was applied once


async def test_an_ordinary_photo_runs_once(room, workers, tmp_path):
    coarse = np.random.default_rng(0).integers(256, size=(600, 800, 3), dtype=np.uint8)
    Image.fromarray(coarse).resize(SIZE).save(path := tmp_path / "photo.jpg")
    await room.do("#cnn-filters", f"/picture file:{path}")
    assert len(workers.begun) == 1


async def test_room_is_made_only_for_a_job_that_nearly_fills_the_memory(room, tmp_path):
    made = []
    room.service.resources.queue.make_room = lambda: made.append(True)
    (path := tmp_path / "a.jpg").write_bytes(picture("jpeg", "CMYK", progressive=True).data)
    await room.do("#cnn-filters", f"/picture file:{path}")
    assert not made
    path.write_bytes(picture("jpeg", "CMYK", (6000, 4500), progressive=True).data)
    await room.do(f"/picture file:{path}")
    assert made == [True]


async def test_a_teachers_experiment_is_counted_by_the_network_that_it_builds(room, workers):
    own = 'question:"What then?" answers:"Up | Down"'
    await room.do("@teacher", f'/live ask experiment:"/layers 512 repeat:4; /train 20" {own}')
    first, *_, last = (job.allowance for job in workers.begun)
    assert first == Cost(HEAVY_SECONDS, LARGE_MEGABYTES)
    assert last.seconds > 2 * HEAVY_SECONDS and last.megabytes > 60


async def test_an_entry_is_loaded_in_its_turn_and_counted_by_its_network(
    room, workers, tmp_path, monkeypatch
):
    monkeypatch.setattr("bot.work.queue.STATUS_SECONDS", 0.01)
    (table := tmp_path / "pupils.csv").write_text(pupils_csv())
    await room.do("@teacher", "/class timezone UTC", f"/class dataset {table} passed hold_back:30%")
    await room.do('/homework assign competition "in 5 days"')
    await room.do("@ada", "/dataset class", "/layers 512 repeat:4", "/train 1")
    loads = []
    load_arrays = competition.load_arrays
    monkeypatch.setattr(competition, "load_arrays", lambda *of: loads.append(1) or load_arrays(*of))
    workers.slots, workers.begun, listener = 1, [], Recorder()
    workers.go.clear()
    first = ask(room.service, "/show", user="bo")
    await until(lambda: workers.begun)
    entry = ask(room.service, "/homework submit 1 explanation:Wide", listener, server=SERVER)
    await until(lambda: listener.statuses)
    assert not loads
    workers.go.set()
    assert (await first).ok and (await entry).results["entries_left"] == 4
    assert workers.begun[-1].allowance.megabytes > 60
