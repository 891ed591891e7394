import hashlib
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.data.datasets import confusion_matrix, decode_classes, split_rows
from lessons.kit.array_store import ArrayStore
from lessons.kit.lab import Turn
from lessons.kit.reply import Refusal
from lessons.kit.script.perform import render
from lessons.mlp_lab.bundled import BUNDLED
from lessons.mlp_lab.data import load_data, size_of
from lessons.mlp_lab.model import Model
from lessons.mlp_lab.recipe import TOYS, Recipe
from tests.support.checks import refused_by
from tests.support.tables import Learner, flats


@pytest.mark.parametrize("name", [*TOYS, *BUNDLED])
def test_each_dataset_has_its_stated_size_and_draws(name):
    learner = Learner()
    lines = "/tune features:squares,product", f"/dataset {name}", "/train 2", "/baseline", "/test"
    for outcome in map(learner.run, lines):
        assert render(learner.lesson, outcome).files
    train, validation = learner.data.train, learner.data.validation
    sizes = len(train.x), len(validation.x), train.x.shape[1], train.y.shape[1]
    assert size_of(learner.state) == sizes
    assert len(learner.data.input_names) == train.x.shape[1]


@pytest.mark.parametrize(
    ("name", "accuracy"),
    [("penguins", 0.95), ("breast-cancer", 0.94), ("digits", 0.95), ("mnist", 0.92)],
)
def test_real_data_trains_well_from_a_toy_lessons_settings(name, accuracy):
    learner = Learner("dropout")
    assert "learning rate 0.03 → 0.002" in learner.do(f"/dataset {name}").text
    assert learner.do("/train 100").results["val_accuracy"] > accuracy
    assert learner.do("/dataset moons").state.recipe == learner.lesson.fresh.recipe


def test_the_draws_that_the_dropout_lesson_rests_on():
    splits = [load_data(Recipe(dataset=name), ArrayStore()) for name in ("moons", "circles", "xor")]
    points = np.concatenate([[*data.train.x, *data.validation.x] for data in splits])
    assert hashlib.sha256(points.round(6).tobytes()).hexdigest()[:12] == "d32b82de9bd4"


def test_a_split_uses_each_row_once_and_keeps_the_classes_shares():
    labels = np.repeat([0, 1, 2], [700, 200, 100])
    splits = split_rows(labels, np.random.default_rng(0))
    assert sorted(np.concatenate(splits)) == list(range(1000))
    counts = [np.bincount(labels[rows]).tolist() for rows in splits]
    assert counts == [[420, 120, 60], [140, 40, 20], [140, 40, 20]]


def test_fewer_rows_leave_the_validation_rows_alone():
    learner = Learner()
    learner.do("/dataset digits")
    everything = learner.data
    learner.do("/tune points:100")
    assert len(learner.data.train.x) == 100
    assert np.array_equal(learner.data.validation.x, everything.validation.x)
    with refused_by("recipe.for_dataset"):
        learner.do("/tune noise:0.2")


def test_baselines_and_test_scores_agree_with_scikit_learn():
    metrics, dummy = (pytest.importorskip(f"sklearn.{name}") for name in ("metrics", "dummy"))
    learner = Learner()
    learner.upload(flats(100))
    results, data = learner.do("/baseline").results, learner.data
    rents, unseen = (data.in_target_units(split.y) for split in (data.train, data.validation))
    assert set(rents.round(2).ravel()) <= set(flats(100)["rent"])
    for strategy, name in {"mean": "baseline_mae", "median": "median_mae"}.items():
        guesses = dummy.DummyRegressor(strategy=strategy).fit(rents, rents).predict(unseen)
        assert results[name] == pytest.approx(metrics.mean_absolute_error(unseen, guesses))

    results = learner.do("/dataset three-classes", "/train 2", "/test").results
    x, y = learner.data.test
    guesses = Model.saved(learner.state.last_run, learner.data, learner.arrays).predict(x)
    classes = decode_classes(y), decode_classes(guesses)
    assert results["test_loss"] == pytest.approx(metrics.log_loss(y, guesses))
    assert results["test_accuracy"] == pytest.approx(metrics.accuracy_score(*classes))
    assert np.array_equal(confusion_matrix(guesses, y), metrics.confusion_matrix(*classes))


async def test_looks_at_the_test_set_are_counted_through_a_reset(classroom):
    await classroom.do("#overfitting")
    await classroom.refused("/test", "runs.last_look")
    assert (await classroom.do("/train 2", "/test")).results["looks"] == 1
    assert (await classroom.do("/reset", "/train 2", "/test")).results["looks"] == 2


def test_training_reports_its_progress():
    learner, shares = Learner(), []
    turn = Turn(learner.state, learner.state, learner.arrays, learner.host, {})
    call = learner.lesson.read("/train 4")
    call.command.run(replace(turn, report=shares.append), call.options)
    assert shares == [0, 0.25, 0.5, 0.75, 1]


LINES = [
    *(f"/dataset {name}" for name in ("curve", "imbalanced", "penguins", "upload")),
    *("/dataset digits points:10", "/dataset imbalanced points:10 noise:0", "/layers none"),
    *("/layers 9 repeat:20", "/lr 100", "/optimizer sgd", "/dropout 0.95", "/activation linear"),
    *("/tune init:large", "/tune l1:10 l2:10 augment:1", "/tune batch_norm:on patience:1"),
    *("/tune features:product,sines", "/tune points:2000 batch:2000", "/train 2 resume:yes"),
    *("/train 3", "/train 3", "/compare", "/history"),
]


@settings(max_examples=15)
@given(st.lists(st.sampled_from(LINES), min_size=3, max_size=8))
def test_any_commands_give_a_reply_or_a_refusal(lines):
    learner = Learner()
    learner.upload(flats())
    for line in (*lines, "/train 2", "/baseline", "/test", "/export"):
        with suppress(Refusal):
            assert render(learner.lesson, learner.run(line)).text
    assert learner.lesson.restore(learner.state.model_dump_json()) == learner.state
