"""The experiments and #dropout's own commands, on each kind of data and on extreme settings."""

from contextlib import suppress

import pytest

from lessons.kit.reply import Refusal
from tests.support.bench import Bench, write_flats

LINES = (
    "/compare",
    "/compare seeds:2",
    "/sweep dropout 0,0.5 seeds:2",
    "/sweep points 10,12",
    "/history",
    "/animate",
    "/ensemble",
    "/inspect code",
    "/inspect scaling",
    "/inspect co-adaptation",
    "/inspect uncertainty",
)


@pytest.mark.parametrize("dataset", ["curve", "three-classes", "breast-cancer", "digits"])
def test_each_command_answers_with_a_picture(host, dataset):
    bench = Bench(host)
    bench.do(f"/dataset {dataset}", "/train 2", "/dropout 0.3", "/train 2")
    for line in LINES:
        assert bench.see(line).files[0].is_image
    friend = Bench(host)
    friend.see(f"/load {bench.do('/history').results['code']}")
    assert friend.state.recipe == bench.state.recipe


@pytest.mark.parametrize("target", ["rent", "district"])
async def test_each_command_works_on_an_uploaded_table(classroom, tmp_path, target):
    upload = write_flats(tmp_path, target)
    await classroom.do("#dropout", "/train 2", upload, "/train 2", "/dropout 0.3", "/train 2")
    for line in (*LINES, "/compare 1"):
        reply = await classroom.do(line)
        assert reply.files[0].is_image
    # The last reply compares a toy with the table, whose place in storage is no setting.
    assert set(reply.results["differences"]) == {"dataset", "layers", "learning rate", "dropout"}


@pytest.mark.parametrize(
    "settings",
    [
        {"layers": (1,), "dropout": 0.95, "input_dropout": 0.95, "points": 10},
        {"layers": (), "input_dropout": 0.5},
        {"layers": (16,) * 20, "init": "large", "activation": "linear", "dataset": "curve"},
        {"layers": (4,) * 20, "init": "small", "lr": 1e-6},
        {"lr": 100, "optimizer": "momentum", "batch_norm": True, "scaling": "classic"},
    ],
    ids=lambda settings: ",".join(settings),
)
def test_extreme_settings_give_real_numbers_or_a_refusal(host, settings):
    bench = Bench(host, **{"dropout": 0.5, **settings})
    bench.do("/train 1", "/train 2")
    for line in LINES:
        with suppress(Refusal):
            assert not {"nan", "inf"} & set(bench.see(line).text.replace("*", " ").split())
