"""A table that a teacher gives a channel."""

import numpy as np
import pytest

from bot.storage import experiments
from tests.bot.classes.helpers import everything, pupils_csv

OWN_LESSON = """
name = "ours"
lab = "dropout"
title = "Ours"
summary = "On our table"
intro = "Hello."
outro = "Bye."
defaults = { dataset = "class", batch = 64 }
locked = ["dataset"]

[[steps]]
id = "blind"
title = "Blind"
text = "Guess."
do = ["/baseline"]
hint = "Tap."
explain = "That is the score to beat."
"""


def stored(service, name):
    return everything(service)[name]


@pytest.fixture
def give(saved):
    return lambda more="", **made: (
        f"/class dataset {saved(pupils_csv(**made), 'pupils.csv')} passed {more}"
    )


async def test_it_is_read_as_an_upload_is_and_stored_once(service, room, give, monkeypatch):
    await room.refused("/dataset class", "data._upload_of")
    given = await room.do(give())
    uploaded = await room.do(give().replace("/class dataset", "/upload"))
    assert {**uploaded.results, "held_back": 0}.items() >= given.results.items()
    monkeypatch.setattr(experiments, "QUOTA_BYTES", 0)
    for learner in ("ada", "bob"):
        loaded = await room.do(f"@{learner}", "/dataset class")
        assert loaded.results["table"][1] == given.results["rows"] == 300
    assert len(stored(service, "class_tables")) == 1
    assert {row[1] for row in stored(service, "arrays")} <= {"teacher"}
    await room.do("#overfitting")
    await room.refused("/dataset class", "data._upload_of")
    await room.do("#dropout", "@teacher", "/class end", "[>/class-erase]")
    assert stored(service, "class_tables") == []


async def test_the_hosts_bound_holds(service, room, give):
    object.__setattr__(service.resources, "storage_bytes", 1000)
    await room.refused(give(), "DiskFull")
    assert stored(service, "class_tables") == []


async def test_codes_live_questions_and_a_public_channel_use_it(room, give):
    await room.do(give(), "/class channel replies:public", "@ada", "/dataset class", "/layers 4")
    trained = await room.do("/train 9")
    assert not trained.private
    code = (await room.do("/history")).results["code"]
    assert (await room.do('/predict "hours=7 sleep=9"')).results["prediction"] == "yes"
    again = await room.do("@bob", f"/load {code}", "/train 9")
    assert again.results["val_loss"] == trained.results["val_loss"]
    ask = '/live ask experiment:"/dataset class; /train 2" question:Well? answers:"Yes | No"'
    await room.do("@teacher", ask, "/live run")
    assert (await room.do("@cy", "[>/live-try]")).results["dataset"] == "class"


async def test_a_teachers_lesson_may_begin_on_it(room, give, saved):
    upload = f"/class upload {saved(OWN_LESSON)}"
    await room.refused(upload, "jobs.refusal_for")
    await room.do(give(), upload, "@ada", "/start")
    assert (await room.do("/train 2")).results["dataset"] == "class"
    await room.do("@teacher", give(rows=200))
    assert (await room.do("@ada", "/dataset class")).results["table"][1] == 200


async def test_a_step_may_load_it(room, give, saved):
    lesson = OWN_LESSON.replace('dataset = "class", ', "").replace('locked = ["dataset"]', "")
    lesson = lesson.replace('["/baseline"]', '["/dataset class", "/baseline"]')
    await room.do(give(), f"/class upload {saved(lesson)}", "@ada", "/start", "/dataset class")
    assert "That is the score to beat." in (await room.do("/baseline")).text


async def test_replacing_it_keeps_runs_and_drops_what_nobody_uses(service, room, give):
    await room.do(give(), "@ada", "/dataset class", "/train 2")
    before = await room.do("/test")
    await room.do("@teacher", give(rows=100), give(rows=200), "@ada")
    assert (await room.do("/test")).results["test_loss"] == before.results["test_loss"]
    assert (await room.do("/dataset class")).results["table"][1] == 200
    assert len(stored(service, "class_tables")) == 2
    await room.do("@teacher", "[>/class-no-dataset]", "@bob")
    await room.refused("/dataset class", "data._upload_of")


async def test_rows_are_held_back_by_a_tap_until_a_learner_has_seen_them(room, give):
    await room.do(give(), "/dataset class", give(), "@ada", "/show", "@teacher")
    held = await room.do("[>/class dataset]")
    assert (held.results["rows"], held.results["held_back"]) == (210, 90)
    await room.do(give(), "@ada", "/dataset class", "@teacher")
    await room.refused("[>/class dataset]", "class_tables._rows_to_hold")
    await room.do("#overfitting")
    await room.refused(give("hold_back:30%"), "class_tables._rows_to_hold")
    longer = await room.do(give("hold_back:30%", rows=340))
    assert (longer.results["rows"], longer.results["held_back"]) == (300, 40)


async def test_a_live_question_shows_the_table_too(room, give):
    ask = '/live ask experiment:"/dataset class; /train 2" question:Well? answers:"Yes | No"'
    await room.do(give(), ask)
    await room.refused(give("hold_back:30%"), "class_tables._rows_to_hold")


async def test_a_series_loses_its_latest_rows(room, saved):
    rows = [f"{1800 + year},{year % 7},{year + year % 7}" for year in range(200)]
    file = saved("\n".join(["year,rain,yield", *rows]), "harvest.csv")
    held = await room.do(f"/class dataset {file} yield hold_back:25%")
    assert held.results["split"] == "latest" and held.results["held_back"] == 50
    assert f"from 0 to {max(year + year % 7 for year in range(150))}" in held.text


async def test_a_typo_in_a_hidden_target_is_told_to_the_teacher(room, saved):
    rows = [f"{place % 17},{place % 13},{place % 17 + place % 13 / 7:.2f}" for place in range(200)]
    hidden = int(np.random.default_rng(0).permutation(200)[0])
    rows[hidden] = "1,1,5000"
    file = saved("\n".join(["a,b,price", *rows]), "prices.csv")
    held = await room.do(f"/class dataset {file} price hold_back:25%")
    assert f"row {hidden + 2} has `5000`" in held.text and held.results["outliers"] == []
    mended = await room.do(f"/class dataset {file} price hold_back:25% skip_rows:{hidden + 2}")
    assert (mended.results["rows"], mended.results["held_back"]) == (150, 49)


async def test_a_table_that_is_taken_away_is_gone_for_those_who_opened_it(service, room, give):
    await room.do(give(), "@ada", "/dataset class", "/train 2", "/export")
    await room.do("@teacher", "[>/class-no-dataset]", "@ada")
    for line in ("/export", "/export run:1", "/train 2", "/show", "/test", "/start"):
        assert "taken away" in (await room.refused(line, "data.stored_table")).text
    assert "chess" not in repr(everything(service)["class_tables"])
    await room.do("[/reset]", "/start", "/train 2", "/history")
    assert "taken away" in (await room.refused("/export run:1", "data.stored_table")).text


async def test_it_stays_while_a_lesson_on_it_is_homework(room, give, saved):
    undo = (await room.do(give())).buttons[-1].line
    await room.do(f"/class upload {saved(OWN_LESSON)}", "/homework assign lesson friday")
    await room.refused(undo, "datasets._protect_lesson")
    await room.do("/homework withdraw 1", undo)
