"""A learner's work is neither lost, nor shown to others, nor graded by the queue's length."""

import asyncio
from contextlib import chdir
from dataclasses import replace
from datetime import timedelta

import pytest
from PIL import Image

from bot.play.session import LocalFiles
from bot.service.request import DIRECT
from bot.service.service import Service
from tests.bot.classes.helpers import MONDAY, SMALL_LESSON, csv_rows, everything, file_named
from tests.support.bench import write_flats
from tests.support.checks import button_commands, reason_of
from tests.support.classroom import Classroom, inline_service, labels
from tests.support.requests import HeldWorkers, ask

FIRST_STEP = """[[steps]]
id = "first"
title = "First"
text = "Slow down."
do = ["/lr 0.01"]
hint = "Tap."
explain = "It is slower."
"""
SENTENCES = 'sentences:"My sister Zorp sings. We hear Zorp."'


@pytest.fixture
def photo(tmp_path):
    Image.effect_noise((40, 40), 60).save(tmp_path / "me.png")
    return f'/picture file:"{tmp_path / "me.png"}"'


@pytest.fixture
async def words(classroom, ready):
    ready(classroom.service.resources.catalog.lessons["embeddings-3d"])
    await classroom.do("#embeddings-3d")
    return classroom


async def test_reset_keeps_the_table_and_the_runs(classroom, tmp_path):
    await classroom.do(write_flats(tmp_path), "/train 2")
    assert (await classroom.do("/reset")).results["dataset"] == "moons"
    await classroom.do(*(f"/seed {number}" for number in range(11)))
    assert len((await classroom.do("/history")).results["runs"]) == 1
    assert (await classroom.do("/dataset upload", "/train 2")).results["run"] == 2


async def test_a_runs_number_never_comes_back(classroom, tmp_path):
    first, second = (write_flats(tmp_path, seed=seed) for seed in (0, 1))
    ways = [(), ("/undo",), ("/reset",), (first,), (second,)]
    assert [(await classroom.do(*way, "/train 1")).results["run"] for way in ways] == [
        1,
        2,
        3,
        4,
        5,
    ]


@pytest.mark.parametrize("away", ["/reset", "/picture horse"])
async def test_a_picture_can_be_brought_back(classroom, photo, away):
    await classroom.do("#cnn-filters")
    await classroom.refused("/picture upload", "pictures._picture_cost")
    own = await classroom.do(photo)
    assert (await classroom.do(away)).results["picture"] != "upload"
    assert (await classroom.do("/picture upload")).files == own.files


async def test_own_sentences_stay_until_they_are_taken_out(words):
    own = (await words.do(f"/train 5 {SENTENCES}")).results["sentences"]
    assert "zorp" in own
    assert (await words.do("/train 6", "/reset", "/train 7")).results["sentences"] == own
    assert (await words.do("/train 5 sentences:none")).results["sentences"] == ""


async def test_a_table_and_downloads_are_public_only_through_share(classroom, tmp_path):
    await classroom.do("@teacher", "/class channel replies:public", "@Ann")
    assert not (await classroom.do("/train 2")).private
    assert (await classroom.do("/export")).private
    for line in (write_flats(tmp_path), "/train 2", "/export", "/reset", "/history", "/undo"):
        assert (await classroom.do(line)).private, line
    assert not (await classroom.do("[>/share]")).private


async def test_a_photo_is_public_only_through_share(classroom, photo):
    await classroom.do("#cnn-filters", "@teacher", "/class channel replies:public", "@Ann")
    for line in (photo, "/filter edges", "/picture horse"):
        assert (await classroom.do(line)).private, line
    assert not (await classroom.do("/filter blur")).private
    for line in ("/picture upload", "/reset", "/undo"):
        assert "/share" in button_commands(await classroom.do(line)), line


async def test_sentences_are_public_only_through_share(words):
    await words.do("@teacher", "/class channel replies:public", "@Ann")
    for line in (f"/train 5 {SENTENCES}", "/words cat,dog,red", "/inspect text"):
        assert (await words.do(line)).private, line


@pytest.fixture
async def held(any_database, host):
    workers = HeldWorkers(host, slots=2)
    workers.go.set()
    async with inline_service(any_database, host, workers=workers) as service:
        service.resources.clock.set(MONDAY)
        yield service, workers


async def queued(service, workers, line, **who):
    """Starts a command whose job stands still until the returned function is awaited."""
    workers.go = gate = asyncio.Event()
    begun, waiting = len(workers.begun), ask(service, line, **who)
    while len(workers.begun) == begun:
        await asyncio.sleep(0.005)
    workers.go = asyncio.Event()
    workers.go.set()

    async def finish():
        gate.set()
        return await waiting

    return finish


async def test_work_is_timed_by_its_arrival(held):
    service, workers = held
    room = Classroom(service)
    await room.do("@teacher", "/class timezone UTC", '/homework assign lesson "in 1 hour" late:0')
    service.resources.clock.set(MONDAY + timedelta(hours=1, seconds=-8))
    finish = await queued(service, workers, "/dropout 0.5", server="play")
    service.resources.clock.set(MONDAY + timedelta(hours=2))
    await finish()
    assert (await room.do("@ada", "/homework open 1")).results["points"] > 0


@pytest.mark.parametrize("line", ["/train 2", "/start"])
async def test_a_command_in_the_queue_saves_nothing_after_the_class_is_erased(held, line):
    service, workers = held
    finish = await queued(service, workers, line, server="play")
    await Classroom(service).do("@teacher", "/class end", "[>/class-erase]")
    assert not (await finish()).ok
    assert not any(everything(service, "play").values())
    assert (await ask(service, line, server="play")).ok


async def test_a_deletion_in_a_direct_message_covers_a_first_command_in_a_server(held):
    service, workers = held
    finish = await queued(service, workers, "/train 2")
    asked = await ask(service, "/mydata delete", server=DIRECT)
    assert (await ask(service, asked.buttons[0].line, server=DIRECT)).ok
    assert not (await finish()).ok
    assert not any(everything(service, "1").values())


async def test_a_card_from_before_an_edit_is_asked_again(classroom, tmp_path):
    def upload(source):
        (tmp_path / "lesson.toml").write_text(source, encoding="utf-8")
        return ("@teacher", "#tiny", f'/class upload "{tmp_path / "lesson.toml"}"')

    def right_letter(card):
        return next(line[2] for line in card.text.split("\n") if line.endswith("  Outputs"))

    await classroom.do(*upload(SMALL_LESSON))
    cards = {name: await classroom.do(f"@{name}", "/quiz") for name in "ABCDEFGHIJKL"}
    another = '{ text = "Rows", why = "No." },\n    { text = "Weights"'
    await classroom.do(*upload(SMALL_LESSON.replace('{ text = "Weights"', another)))
    for place, (name, card) in enumerate(cards.items()):
        letter = right_letter(card)
        ways = [f"[{letter}]", f"/answer {letter}", f"/answer {letter} what"]
        again = await classroom.do(f"@{name}", ways[place % 3])
        assert labels(again) == ["A", "B", "C"]
        assert (await classroom.do(f"[{right_letter(again)}]")).results["right_first_time"] == 1


async def test_the_hosts_bound_takes_undo_steps_before_it_refuses(any_database, host):
    async with inline_service(any_database, host) as service:
        room = Classroom(
            Service(replace(service.resources, storage_bytes=2**20), rate_limited=False)
        )
        large = ("/layers 180,180", "/train 1")  # 270 KB of weights
        for name in "AB":
            await room.do(f"@{name}", *large, "/train 2")
        assert (await room.do("/undo")).results["run"] == 1
        assert (await room.do("@A", "/show")).results["run"] == 2
        await room.do("@C", "/layers 512,512")
        await room.refused("/train 1", "DiskFull")
        assert sum(row[4] for row in everything(service)["arrays"]) <= 2**20


async def test_the_final_export_has_work_done_while_it_waited(held):
    service, workers = held
    room = Classroom(service)
    erase = (await room.do("@teacher", "/class end")).buttons[0].line
    finish = await queued(service, workers, erase, server="play", manages_server=True)
    await room.do("@Ann", "/start", "/dropout 0.5")
    rows = csv_rows(file_named(await finish(), "gradebook.csv"))
    assert [(row["Name"], row["dropout: steps done"]) for row in rows] == [("Ann", "1")]
    assert not any(everything(service, "play").values())


@pytest.mark.parametrize(
    "line",
    [
        "/class lms canvas.csv",
        "/class roster roster.csv",
        "/class student Ann 7",
        "/homework score 1 Ann 3",
        "/homework extend 1 sunday Ann",
    ],
)
async def test_a_teachers_waiting_command_brings_no_deleted_learner_back(held, tmp_path, line):
    service, workers = held
    (tmp_path / "canvas.csv").write_text("Student,ID,SIS User ID\nPoints Possible,,\nA,11,7\n")
    (tmp_path / "roster.csv").write_text("Discord ID,Student ID\nAnn,7\n")
    room, teacher = Classroom(service), {"server": "play", "manages_server": True}
    await room.do("@teacher", "/class timezone UTC", "/homework assign lesson friday")
    await room.do("/class student Ann 7", "@Ann", "/dropout 0.5")
    with chdir(tmp_path):
        if line.endswith(".csv"):
            finish = await queued(service, workers, line, listener=LocalFiles(), **teacher)
            await room.do("/mydata delete", "[>/mydata-erase]")
            reply = await finish()
        else:
            finish = await queued(service, workers, "/show", user="teacher", **teacher)
            await (desk := Classroom(service)).do("@teacher")
            behind = asyncio.create_task(desk.enter(line))
            await room.do("/mydata delete", "[>/mydata-erase]")
            reply = await finish() and await behind
    assert not reply.ok
    assert reason_of(reply) == "context.once"
    assert not any("Ann" in row for rows in everything(service, "play").values() for row in rows)


async def test_a_long_button_isnt_kept_for_someone_who_was_erased_meanwhile(held):
    service, workers = held
    await ask(service, "/class timezone UTC", manages_server=True)
    finish = await queued(service, workers, "/show")
    ambiguous = ask(service, f"/homework assign quiz 3/4 {'T' * 70}", manages_server=True)
    asked = await ask(service, "/mydata delete", server=DIRECT)
    await ask(service, asked.buttons[0].line, server=DIRECT)
    await finish()
    assert not (await ambiguous).ok
    assert not everything(service, "1")["keepsakes"]


@pytest.mark.parametrize(
    ("before", "old", "new"),
    [
        ([], '[[steps]]\nid = "drop"', f'{FIRST_STEP}\n[[steps]]\nid = "drop"'),
        (["/resample"], 'id = "drop"', 'id = "renamed"'),
    ],
    ids=["inserted", "replaced"],
)
async def test_an_edit_gives_nobody_a_step_that_they_didnt_do(
    classroom, tmp_path, before, old, new
):
    async def upload(source):
        (tmp_path / "lesson.toml").write_text(source, encoding="utf-8")
        await classroom.do(
            "@teacher", "#tiny", f'/class upload "{tmp_path / "lesson.toml"}"', "@Ann"
        )

    await upload(SMALL_LESSON)
    await classroom.do("/dropout 0.5", *before)
    await upload(SMALL_LESSON.replace(old, new).replace('id = "again"', 'id = "anew"'))
    done = (await classroom.do("/progress")).results["steps_done"]
    assert (await classroom.do("/seed 3", "/progress")).results["steps_done"] == done


async def test_a_waiting_command_stores_nothing_on_one_who_deleted_in_a_direct_message(held):
    service, workers = held
    teacher, room = (
        {"user": "teacher", "server": "play", "manages_server": True},
        Classroom(service),
    )
    await room.do("@teacher", "/class timezone UTC", "/homework assign lesson friday")
    finish = await queued(service, workers, "/show", **teacher)
    behind = asyncio.create_task(room.enter("/homework score 1 Ann 5"))
    asked = await ask(service, "/mydata delete", user="Ann", server=DIRECT)
    await ask(service, asked.buttons[0].line, user="Ann", server=DIRECT)
    await finish()
    assert reason_of(await behind) == "context.once"


async def test_a_set_up_keeps_layers_whose_depth_and_size_fit_the_step(classroom):
    for layers, kept in (("5,3", [5, 3]), ("64,64,64", [16, 16])):
        await classroom.do(f"@{layers}", "#pytorch", f"/layers {layers}", "/dropout 0.2")
        await classroom.do("/start 6", "[A]")
        assert f"nn.Linear({kept[0]}, {kept[1]})" in (await classroom.do("/show")).text
