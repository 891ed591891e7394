from math import comb

import numpy as np
import pytest

from lessons.kit.reply import Refusal
from lessons.mlp_lab.commands.experiments import USUAL_VALUES, read_values
from lessons.mlp_lab.repeats import Repeats, best_of
from lessons.mlp_lab.views.repeats import judge_sweep
from tests.support.bench import Bench, write_flats


@pytest.mark.parametrize("setting", USUAL_VALUES)
def test_the_best_value_trains_to_the_loss_that_was_shown(host, setting):
    bench = Bench(host, layer_dropout=(0.1, 0.2))
    assert bench.see(f"/sweep {setting} epochs:2").files
    outcome = bench.do(f"/sweep {setting} epochs:2 seeds:2")
    best = outcome.results["repeats"][outcome.results["values"].index(outcome.results["best"])]
    trained = bench.do(outcome.try_next.line, "/train 2")
    assert trained.results["val_loss"] == pytest.approx(best["val_losses"][0])


def test_ties_are_those_of_scipys_test_with_bonferronis_correction(host):
    stats = pytest.importorskip("scipy.stats")
    reply = Bench(host).see("/sweep dropout seeds:20")
    results = reply.results
    losses = dict(
        zip(results["values"], (r["val_losses"] for r in results["repeats"]), strict=True)
    )
    best = losses.pop(results["best"])
    limit = 0.05 / comb(len(results["values"]), 2)
    tied = [rate for rate, each in losses.items() if stats.ttest_rel(each, best).pvalue >= limit]
    assert results["tied"] == tied
    assert 0 < len(tied) < len(losses)
    assert "within the spread" in reply.text


async def test_a_tables_losses_share_one_unit_however_many_rows_train(classroom, tmp_path):
    await classroom.do("#dropout", write_flats(tmp_path))
    swept = (await classroom.do("/sweep points 10,20,900 epochs:1")).results
    assert swept["values"] == [10, 20, 48]
    table = await classroom.do("/train 1", "/tune points:10", "/train 1", "/compare")
    assert "different validation examples or scales" in table.text
    everything, few = table.results["first_val_loss"], table.results["second_val_loss"]
    assert swept["val_losses"][2] == pytest.approx(everything)
    assert swept["val_losses"][0] != pytest.approx(few, rel=0.01)


def test_a_value_cannot_win_on_its_surviving_seeds():
    def repeats(label, losses):
        return Repeats(label, *[np.array(losses)] * 3, "accuracy", 0.5)

    swept = [repeats("steady", [0.4, 0.5, 0.4]), repeats("wild", [0.1, np.nan, np.nan])]
    assert best_of(swept).label == "steady"
    assert "diverged less often than wild" in judge_sweep("rate", swept)


@pytest.mark.parametrize("typed", ["0 0.2 0.5", "0,0.2,0.5", "0, 0,2, 0,5", "50%;0;20%"])
def test_values_are_read_as_people_type_them(typed):
    assert read_values("dropout", typed) == [0, 0.2, 0.5]


@pytest.mark.parametrize(
    ("setting", "typed"),
    [("dropout", "0.3"), ("l2", "0,1,0,2"), ("lr", "nan 1"), ("layers", "4,8"), ("batch", ";")],
)
def test_unclear_values_are_refused(setting, typed):
    with pytest.raises(Refusal, match="with spaces between them"):
        read_values(setting, typed)


def test_too_many_seeds_are_refused_with_a_number_that_fits(host):
    with pytest.raises(Refusal, match=r"Try `seeds:\d+`"):
        Bench(host, layers=(128, 128)).do("/sweep dropout seeds:20 epochs:200")


async def test_a_locked_setting_is_not_swept_or_raced(classroom):
    await classroom.do("@teacher", "/class channel lock:lr", "#gradient-descent")
    await classroom.do("/class channel lock:lr", "@ada", "/race 5")
    assert "`lr`" in (await classroom.refused("/race 5 tuned:yes", "shared.check_unlocked")).text
    await classroom.do("#dropout", "/sweep l2 epochs:1")
    assert "`lr`" in (await classroom.refused("/sweep lr epochs:1", "shared.check_unlocked")).text


async def test_a_lock_on_dropout_holds_each_layers_rate_too(classroom):
    await classroom.do("@ada", "/tune layer_dropout:0.5,0.5", "@teacher")
    await classroom.do("/class channel lock:dropout", "@ada")
    assert not (await classroom.do("/show")).results["layer_dropout"]
    await classroom.refused("/tune layer_dropout:0.5,0.5", "lesson.check_change")
