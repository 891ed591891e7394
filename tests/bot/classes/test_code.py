import io
import json
import zipfile
from datetime import timedelta

import pytest

from tests.bot.classes.helpers import MONDAY, everything, file_named, gradebook
from tests.support.learners_code import RIGHT, wrong_code
from tests.support.notebooks import filled, run

CODE, ONE_MASK = RIGHT["dropout"][0], wrong_code("dropout", "one-mask")
TWO_WRONG = ONE_MASK.replace("grad * mask", "grad")


@pytest.fixture
def hand_in(room, tmp_path):
    async def hand_in(who, code, name="dropout"):
        given = await room.do(f"@{who}", f"/code name:{name}")
        notebook = run(filled(file_named(given, f"{name}.ipynb"), code))
        notebook["metadata"]["colab"] = {"user": "a private name"}
        (path := tmp_path / f"{who}.ipynb").write_text(json.dumps(notebook))
        return await room.do(f"/code file:{path}")

    return hand_in


async def points(room, who):
    return (await room.do(f"@{who}", "/homework list")).results["homework"]["1"]


async def test_a_lessons_ending_offers_its_notebook(room):
    assert len((await room.do("@Ada", "/code")).results["notebooks"]) == 7
    given = await room.do("/start 6", "/next", "[>/code]")
    assert given.files[0].name == "dropout.ipynb"


async def test_the_best_in_time_counts_and_later_gains_earn_late_credit(room, hand_in, clock):
    await room.do("/homework assign kind:code due:tomorrow points:6")
    results = (await hand_in("Ada", TWO_WRONG)).results
    assert (results["passed"], results["total"]) == (4, 6)
    assert results["mistakes"] == ["one-mask", "no-mask-back"]
    await hand_in("Ada", "")
    assert await points(room, "Ada") == 4
    clock.set(MONDAY + timedelta(days=3))
    await hand_in("Ada", TWO_WRONG)
    await hand_in("Ada", CODE)
    assert await points(room, "Ada") == 5
    await room.do("@teacher", "/homework extend 1 due:friday")
    assert await points(room, "Ada") == 6


async def test_two_notebooks_are_half_each_and_earlier_work_counts(room, hand_in):
    await hand_in("Ada", RIGHT["adam"][0], "adam")
    await room.do("@teacher", "#gradient-descent", "/homework assign kind:code due:tomorrow")
    assert (await gradebook(room))["Ada"]["Homework total"] == "5.0"
    await room.do("#neuron")
    await room.refused("/homework assign kind:code due:tomorrow", "assigning._check_kind")


async def test_a_refused_file_changes_nothing(room, hand_in, service, tmp_path):
    await hand_in("Ada", CODE)
    before = everything(service)["hand_ins"]
    await room.do("@Bo")
    await room.refused(f"/code file:{tmp_path}/Ada.ipynb", "reading.read_work")
    assert everything(service)["hand_ins"] == before


async def test_a_teacher_sees_the_commonest_mistakes_and_reads_code_as_text(room, hand_in):
    await room.do("/homework assign kind:code due:tomorrow")
    await hand_in("Ada", ONE_MASK)
    await hand_in("Ada", CODE)
    await hand_in("Bo", TWO_WRONG.replace("    if not", "    # ``` @everyone\n    if not"))
    review = await room.do("@teacher", "/homework review 1")
    assert review.results["mistakes"] == {"dropout/one-mask": 2, "dropout/no-mask-back": 1}
    assert "made by 2, still there for 1" in review.text
    theirs = await room.do("[Bo]")
    assert "return grad / (1 - p)" in theirs.text and theirs.text.count("```") == 2
    assert b"# ``` @everyone" in file_named(theirs, "functions.txt")


async def test_exports_have_the_functions_and_deleting_takes_them(room, hand_in, service):
    await hand_in("Ada", CODE)
    assert "a private name" not in repr(everything(service))
    assert b"def dropout_backward" in (await room.do("/mydata export")).files[0].data
    archive = io.BytesIO(file_named(await room.do("@teacher", "/class end"), "code.zip"))
    assert CODE.strip() in zipfile.ZipFile(archive).read("functions.txt").decode()
    await room.do("@Ada", "/mydata delete", "[>/mydata-erase]")
    assert "def dropout" not in repr(everything(service))
