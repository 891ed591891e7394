"""What works in the default install."""

import random
import sys

import numpy as np
import pytest

from lessons.catalog import built_in
from lessons.is_it_einstein import gallery
from lessons.is_it_einstein.finder import finder_in
from lessons.is_it_einstein.state import Portraits
from lessons.kit.commands.typed import BadValue
from lessons.kit.script.perform import render
from lessons.kit.script.walk import Walker, walk

LESSON = built_in().lessons["is-it-einstein"]


@pytest.fixture(autouse=True)
def without_dlib(monkeypatch):
    finder_in.cache_clear()
    monkeypatch.setitem(sys.modules, "dlib", None)


@pytest.mark.parametrize(
    ("name", "verdict", "distance"),
    [
        ("einstein", "yes", 0.28),
        ("einstein_speaking", "unsure", 0.42),
        ("curie", "no", 0.61),
        ("hopper", "no", 0.67),
        ("collins", "no", 0.82),
    ],
)
async def test_the_gallery(learner, name, verdict, distance):
    results = (await learner.do(f"/scan face:{name}")).results
    assert results["verdict"] == verdict
    assert results["distance"] == pytest.approx(distance, abs=0.01)
    assert results["threshold"] == pytest.approx(0.394, abs=0.001)


async def test_a_verdict_follows_the_numbers_and_not_the_name(learner, monkeypatch):
    archive = gallery._archive("gallery.npz")
    monkeypatch.setitem(archive, "einstein.descriptor", archive["curie.descriptor"])
    assert (await learner.do("/scan einstein")).results["verdict"] == "no"


def test_every_step_works(host):
    assert all(walk(LESSON, host, 1).values())


@pytest.mark.parametrize("extra", ["blur:3", "rotate:10", "cover:eyes", "map:yes"])
async def test_live_scans_say_what_the_host_must_install(learner, extra):
    text = (await learner.refused(f"/scan einstein {extra}", "finder._missing")).text
    assert "`faces` extra" in text and "`chalknet models`" in text


async def test_a_scan_needs_a_face_or_a_photo(learner):
    assert "`hopper`" in (await learner.refused("/scan", "value:together")).text
    await learner.refused(f'/scan curie photo:"{gallery.FOLDER / "curie.jpg"}"', "value:together")


async def test_the_threshold_trades_one_error_for_the_other(learner):
    errors = []
    for threshold in ("0", "auto", "0.43", "0,6", "1.5"):
        results = (await learner.do(f"/threshold {threshold}")).results
        errors.append((results["false_rejects"], results["false_accepts"]))
    assert errors == [(8, 0), (1, 0), (0, 0), (0, 5), (0, 14)]


async def test_the_head_learns_from_the_chosen_portraits_alone(learner):
    await learner.do("/train 20", "/threshold 1", "/tune portraits:2,5")
    results = (await learner.do("/scan curie")).results
    second, fifth = gallery.portraits().descriptors[[1, 4]]
    curie = gallery.face_of("curie").descriptor
    assert results["distance"] == pytest.approx(np.linalg.norm(curie - (second + fifth) / 2))
    assert results["threshold"] == pytest.approx(np.linalg.norm(second - fifth))


async def test_the_trained_autoencoder_is_the_one_that_scans(learner):
    plain = (await learner.do("/scan einstein")).results["distance"]
    trained = (await learner.do("/train 200")).results
    scanned = (await learner.do("/scan einstein")).results
    assert scanned["threshold"] == trained["threshold"]
    assert scanned["distance"] < plain
    assert trained["verdicts"] == dict(
        zip(gallery.GALLERY, ["yes", "unsure", "no", "no", "no"], strict=True)
    )


@pytest.mark.parametrize("typed", ["1,2,3", "3 2 1", "1-3", "1, 2 and 3", "1 – 2; 3,3"])
def test_ways_to_type_portraits(typed):
    assert Portraits().parse(typed) == (1, 2, 3)


@pytest.mark.parametrize("typed", ["1", "2,2", "0,1", "1,7", "1905", ","])
def test_portraits_that_cannot_be_used(typed):
    with pytest.raises(BadValue):
        Portraits().parse(typed)


def test_any_commands_give_a_sound_reply(host):
    walker, pick = Walker(LESSON, host), random.Random(0).choice
    changes = ["/tune portraits:3,6", "/tune scanner:pixels", "/tune copies_of:einstein_speaking"]
    changes += ["/tune portraits:all", "/train 1", "/train 40", "/threshold 0", "/threshold 1.5"]
    views = [f"/inspect {part}" for part in ("gallery", "portraits", "errors", "limits")]
    views += ["/seed 3", "/scan einstein_speaking"]
    for _ in range(25):
        for line in (pick(changes), pick(views)):
            assert render(LESSON, walker.run(line)).files
        assert LESSON.restore(walker.state.model_dump_json()) == walker.state
