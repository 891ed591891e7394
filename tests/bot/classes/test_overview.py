import io
import zipfile
from datetime import timedelta

import openpyxl
import pytest
from sqlalchemy import event

from bot.classes.gradebook.charts import row_labels
from bot.play.board import SERVER
from bot.storage.learners import changing_progress, note_visit
from bot.storage.tables import LessonKey
from lessons.catalog import built_in
from lessons.kit.script.progress import DoneStep
from tests.bot.classes.helpers import (
    MONDAY,
    SMALL_LESSON,
    answer_with,
    csv_rows,
    file_named,
    gradebook,
)

FORMULAS = ["=1+1", "+1", "-2", "@SUM(A1)", "x;=1+1", "＝1", '=HYPERLINK("http://x")\x07']


def enrol(service, numbers):
    """Learner n has done n % 5 steps."""
    steps = built_in().lessons["dropout"].script.steps

    def work(transaction):
        for number in numbers:
            seat = LessonKey(SERVER, str(10**18 + number), "dropout")
            note_visit(transaction, seat.owner, f"Learner with a long name {number}", MONDAY)
            with changing_progress(transaction, seat, MONDAY) as progress:
                progress.started = True
                progress.done = {each.id: DoneStep(at=MONDAY) for each in steps[: number % 5]}

    service.resources.database.transact(work, writes=True)


async def test_both_work_without_set_up_and_count_who_used_start(classroom):
    assert (await classroom.do("@teacher", "/class progress")).results["learners"] == 0
    await classroom.do("@Ann", "/start", "@Bo", "/start", "/start", "@Cy", "/lr 0.1", "@teacher")
    assert (await classroom.do("#general", "/class progress")).results["learners"] == 2
    book = await classroom.do("/class gradebook")
    assert book.results["learners"] == 2
    assert [row["Name"] for row in csv_rows(file_named(book, "gradebook.csv"))] == ["Ann", "Bo"]


async def test_progress_names_who_is_stuck_and_the_commonest_mistake(room, saved, clock):
    third = '{ text = "Weights", why = "No." },\n{ text = "Layers", why = "No." },'
    await room.do(f"/class upload {saved(SMALL_LESSON.replace(third.splitlines()[0], third))}")
    for name, answer in zip("ABCD", ["Weights", "Layers", "Layers", "Outputs"], strict=True):
        await room.do(f"@*{name}", "/start")
        await answer_with(room, answer)
    clock.set(MONDAY + timedelta(days=2, hours=1))
    reply = await room.do("/dropout 0.5", "@teacher", "/class progress")
    assert r"**Step 1, Drop** (3): \*A (2 days)" in reply.text
    assert "**Step 2, Again** (1): \\*D\n" in reply.text
    assert "missed by 3 of 4:** What is dropped? 2 chose “Layers”" in reply.text


async def test_300_learners_fit_and_take_no_more_queries_than_30(room, service):
    queries = []
    event.listen(
        service.resources.database.engine, "before_cursor_execute", lambda *_: queries.append(1)
    )
    counts = []
    for numbers in (range(30), range(30, 300)):
        enrol(service, numbers)
        queries.clear()
        reply = await room.do("/class progress")
        counts.append(len(queries))
    assert counts[0] == counts[1]
    assert reply.results["done_by_step"][:5] == [240, 180, 120, 60, 0]
    assert reply.results["at_step"][:6] == [60, 60, 60, 60, 60, 0]
    assert len(reply.text) < 1500 and reply.files[0].is_image
    assert (await room.do("/class progress step:2")).text.count("Learner with") == 60


@pytest.mark.parametrize("name", FORMULAS)
async def test_no_cell_holds_a_formula_and_ids_are_text(room, service, name):
    enrol(service, [1])
    text = '"' + name.replace('"', '""') + '"'
    await room.do(f"/homework assign quiz friday {text}", f"/class student {10**18 + 1} {text}")
    await room.do(f"@{name}", "/quiz", "[A]", "@teacher")
    reply = await room.do("/class gradebook")
    rows = csv_rows(file_named(reply, "gradebook.csv"))
    cells = [part for row in rows for cell in (*row, *row.values()) for part in cell.split(";")]
    assert len(rows) == 2 and not [each for each in cells if each.startswith(tuple("=+-@＝"))]
    workbook = io.BytesIO(file_named(reply, "gradebook.xlsx"))
    assert b"<f>" not in zipfile.ZipFile(workbook).read("xl/worksheets/sheet1.xml")
    sheet = openpyxl.load_workbook(workbook).active
    assert name.strip("\x07") in [cell.value for cell in sheet["A"]]
    assert (str(10**18 + 1), "s") in [(cell.value, cell.data_type) for cell in sheet["B"]]


async def test_namesakes_can_be_told_apart(room, service):
    enrol(service, [1, 2, 3])

    def rename(transaction):
        for number in (1, 2):
            owner = LessonKey(SERVER, str(10**18 + number), "dropout").owner
            note_visit(transaction, owner, "Sam", MONDAY + timedelta(days=1))

    service.resources.database.transact(rename, writes=True)
    await room.do("/homework assign lesson friday")
    for line in ("/homework review 1", "/class progress"):
        text = (await room.do(line)).text
        assert f"Sam <@{10**18 + 1}>" in text and f"Sam <@{10**18 + 2}>" in text
        assert text.count("<@") == 2


async def test_a_name_that_the_chart_cannot_draw_gets_a_number_and_a_key(room):
    names = ["Émile 🧠", "Ольга", "שרה", "\U0002a6d0", "🧠"]
    assert row_labels(names)[0] == ["Émile", "Ольга", "שרה", "(name 1)", "(name 2)"]
    for name in names:
        await room.do(f"@{name}", "/start")
    reply = await room.do("@teacher", "/class progress")
    assert "(name 1) 🧠, (name 2) \U0002a6d0" in reply.text


async def test_a_mistake_from_before_its_question_was_edited_is_still_shown(room, saved):
    varied = SMALL_LESSON.replace('"Weights"', '"{n} weights"') + "variants = [{ n = 3 }]"
    await room.do(f"/class upload {saved(varied)}", "@Ann")
    await answer_with(room, "3 weights")
    reply = await room.do("@teacher", f"/class upload {saved(SMALL_LESSON)}", "/class progress")
    assert "missed by 1 of 1" in reply.text


async def test_a_teacher_who_tries_the_lesson_is_no_learner(room, saved):
    await room.do(f"/class upload {saved(SMALL_LESSON)}", "/homework assign quiz friday", "/start")
    await answer_with(room, "Weights")
    await room.do("@Ann", "/start")
    await answer_with(room, "Weights")
    assert list(await gradebook(room)) == ["Ann"]
    progress = await room.do("/class progress")
    assert (progress.results["learners"], progress.results["in_lesson"]) == (1, 1)
    assert "missed by 1 of 1" in progress.text
    assert (await room.do("/homework review 1")).results["learners"] == 1


@pytest.mark.parametrize(
    "line", ["/class student Bo S-1", "/homework score 1 Bo 4", "/homework extend 1 sunday Bo"]
)
async def test_a_promoted_learner_loses_nothing_and_can_still_be_graded(room, saved, line):
    await room.do("/class setup", f"/class upload {saved(SMALL_LESSON)}")
    await room.do("/homework assign lesson friday", "@Bo", "/start", "/dropout 0.5")
    before = (await gradebook(room))["Bo"]
    book = await room.do("@Bo", "+@Chalknet Teacher", "/class gradebook")
    assert book.results["rows"] == 0 and "Bo" in book.text
    _, row = openpyxl.load_workbook(io.BytesIO(file_named(book, "gradebook.xlsx")))[
        "Teachers"
    ].values
    assert (row[0], row[3]) == ("Bo", 5)
    assert "**5**" in (await room.do("/start", "@teacher", "/homework review 1 Bo")).text
    await room.do(line)
    assert (await gradebook(room))["Bo"]["tiny: steps done"] == before["tiny: steps done"]


async def test_a_teacher_sees_who_started_again_after_deleting_their_data(room):
    await room.do("/homework assign quiz friday", "/homework score 1 Ann 0", "@Bo", "/start")
    for name in ("Cy", "Ann"):
        assert "started again" in (await room.do(f"@{name}", "/start", "/mydata delete")).text
        await room.do("[>/mydata-erase]")
    await room.do("/start", "@teacher", "/class student Cy S-3")
    noted = {name: row["Started again"] for name, row in (await gradebook(room)).items()}
    assert noted == {
        "(not seen yet)": "",
        "Ann": "deleted their data on 2030-03-04 (UTC)",
        "Bo": "",
    }
    review = (await room.do("/homework review 1")).text
    assert [line[:5] for line in review.split("\n") if "started again" in line] == ["- Ann"]

    await room.do("/class end", "[>/class-erase]", "@Ann", "/start")
    assert not (await gradebook(room))["Ann"].get("Started again")
