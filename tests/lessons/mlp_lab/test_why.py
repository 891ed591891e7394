import re
from importlib import import_module

import numpy as np
import pytest

from lessons.catalog import built_in
from lessons.kit.lab import Turn
from lessons.kit.script.format import Script
from lessons.kit.script.lesson import Lesson
from lessons.kit.script.perform import BUDGET_SECONDS
from lessons.kit.script.walk import Walker
from lessons.mlp_lab import trials
from lessons.mlp_lab.cost import stacked_seconds, training_seconds
from lessons.mlp_lab.model import current_model
from lessons.mlp_lab.remedies import likely_remedies, plain_network
from lessons.mlp_lab.state import Stage
from lessons.mlp_lab.views.why import BETTER_CURE, LONGER_BAR
from scripts.why_advice import random_cases
from scripts.why_faults import FAULTS, plant
from tests.support.bench import Bench
from tests.support.checks import refused_by
from tests.support.tables import Learner, flats


@pytest.mark.parametrize(
    ("lines", "cause", "advice"),
    [
        (["/activation linear"], "activation", "/activation relu"),
        (["/layers 1"], "too-small", "/layers 32,32"),
        (["/lr 100"], "rate-too-high", "/lr 0.01"),
        (["/lr 0.00001"], "rate-too-low", "/lr 0.01"),
        (["/tune init:zero"], "zero-start", "/tune init:he"),
        (["/tune l2:1"], "held-back", "/tune l2:0"),
    ],
)
def test_it_finds_a_planted_fault_and_its_buttons_lead_to_a_better_run(lines, cause, advice):
    bench = Bench(dataset="circles", points=60, noise=0.1, batch=20, layers=[16, 16])
    before = bench.do(*lines, "/train 30").results["val_loss"]
    assert bench.outcome.try_next.line == "/why" or bench.outcome.results["diverged"]
    state, found = bench.state, bench.see("/why").results
    assert (found["cause"], found["advice"]) == (cause, [advice, "/train 30"])
    assert bench.state == state
    for line in found["advice"]:
        assert bench.outcome.try_next.line == line
        bench.do(line)
    after = bench.outcome.results["val_loss"]
    assert after < 0.8 * before
    tried = next(each for each in found["trials"] if each["lines"] == found["advice"])
    assert tried["val_losses"][0] == pytest.approx(after)


@pytest.mark.parametrize("fault", ["/lr 0.00001", "/layers 1", "/tune l2:1"])
async def test_after_shorter_trials_its_button_trains_as_they_did(fault, classroom, monkeypatch):
    lines = ["/dataset circles", "/tune noise:0.1", fault, "/train 30"]
    for module in (trials, import_module("lessons.mlp_lab.commands.experiments")):
        monkeypatch.setattr(
            module, "affordable_stage", lambda run: Stage(recipe=run.recipe, epochs=15)
        )
    why = Bench().do(*lines, "/why")
    tried = next(each for each in why.results["trials"] if each["lines"] == why.results["advice"])
    after = (await classroom.do(*lines, why.try_next.button.line)).results
    assert (after["epochs"], why.results["advice"][-1]) == (15, "/train 15")
    assert after["val_loss"] == pytest.approx(tried["val_losses"][0])


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        ("/dataset xor; /layers 1; /train 100", "too-small"),
        ("/dataset circles; /activation linear; /train 100", "activation"),
        ("/dataset circles; /tune l2:1; /train 100", "held-back"),
        ("/tune init:zero; /train 100", "zero-start"),
        ("/lr 1; /train 100", "rate-too-high"),
        ("/lr 0.5; /train 100", "rate-too-high"),
        ("/tune l1:0.5; /train 100", "held-back"),
        ("/lr 0.00001; /train 100", "rate-too-low"),
        ("/train 2", "too-short"),
        ("/tune init:zero l2:5; /activation linear; /train 50", "several"),
    ],
)
def test_it_names_a_fault_though_the_mended_network_overfits(lines, cause):
    bench = Bench(lesson="overfitting")
    before = bench.do(*lines.split("; ")).results["val_loss"]
    found = bench.do("/why").results
    assert found["cause"] == cause
    assert bench.do(*found["advice"]).results["val_loss"] < 0.95 * before


def test_planted_faults_are_named_and_mended():
    rng = np.random.default_rng(0)
    found = list(filter(None, (plant(rng) for _ in range(6))))
    assert found and all(e.cause in FAULTS[e.kind][1] and e.won_back > 0.5 for e in found)


def test_it_tries_taking_back_the_last_change():
    found = Bench().do("/train 40", "/optimizer sgd", "/train 10", "/why").results
    assert any("/optimizer adam" in each["lines"] for each in found["trials"])


def test_the_usual_settings_are_not_advised_where_they_are_set_already():
    rng, learner = np.random.default_rng(26), Learner("project")
    hours, sleep = rng.integers(0, 13, 40), rng.integers(4, 10, 40)
    passed = np.where(hours + rng.normal(0, 3, 40) > 6, "yes", "no")
    learner.upload({"hours": hours, "sleep": sleep, "passed": passed}, target="passed")
    why = learner.do("/train 30", "/why")
    assert why.results["cause"] == "several"
    assert why.results["advice"] == ["/tune patience:20", "/train 100"]
    assert "usual settings" not in why.text


def test_memorizing_is_called_overfitting():
    assert Bench().do("/train 60", "/why").results["cause"] == "overfitting"


def test_a_best_possible_fit_gets_no_advice_and_the_linear_model_is_near_its_best():
    sklearn = pytest.importorskip("sklearn.linear_model")
    learner = Learner()
    learner.do("/dataset blobs points:600 noise:1", "/layers 8", "/tune batch:100", "/train 30")
    found, data = learner.do("/why").results, learner.data
    assert (found["cause"], found["advice"]) == ("data-limit", [])
    fitted = sklearn.LogisticRegression().fit(data.train.x, data.train.y[:, 0])
    truth = data.validation.y[:, 0].astype(int)
    loss = -fitted.predict_log_proba(data.validation.x)[np.arange(len(truth)), truth].mean()
    assert found["linear_val_loss"] == pytest.approx(loss, rel=0.03)


def test_advice_helps_on_a_seed_that_it_did_not_try():
    cases, changes = random_cases(3, 10, points=(20,)), []
    for case in (each._replace(epochs=min(each.epochs, 30)) for each in cases):
        learner = case.learner()
        learner.run(f"/train {case.epochs}")
        if advice := learner.run("/why").results["advice"]:
            changes.append(case.change_by(advice))
    assert len(changes) > len(cases) / 2
    assert np.mean(np.array(changes) <= -0.02) >= 0.85


@pytest.mark.parametrize("row", range(5))
def test_one_wild_target_is_noticed_wherever_it_learns_or_is_scored(row):
    learner, table = Learner(), flats(60)
    table["rent"][row] = 90_000
    learner.upload(table)
    unseen = learner.data.in_target_units(learner.data.test.y).max() > 80_000
    run, why = learner.do("/train 10"), learner.do("/why")
    assert run.results["heavy_rows"] == why.results["heavy_rows"] == (0 if unseen else 1)
    assert unseen or (why.results["cause"] == "few-rows" and "90,000" in why.text)


@pytest.mark.parametrize(
    "rules",
    [{"locked": ["lr"]}, {"limits": {"lr": {"at_most": 0.00001}, "epochs": {"at_most": 20}}}],
)
def test_it_tries_only_what_the_lesson_allows(rules):
    bench = Bench(lr=0.00001)
    script = Script.model_validate(dict(bench.lesson.script) | rules)
    bench.lesson = Lesson(script, bench.lesson.lab)
    found, state = bench.do("/train 20", "/why").results, bench.state
    assert found["trials"] and found["cause"] != "data-limit"
    for trial in found["trials"]:
        bench.state = state
        bench.do(*trial["lines"])  # a refusal would fail the test


@pytest.mark.parametrize(
    "settings",
    [
        {"points": 2000, "batch": 1},
        {"dataset": "mnist", "layers": [512, 512], "batch": 64},
        {"dataset": "mnist", "layers": [512] * 4, "batch": 2},
        {"layers": [8] * 20, "batch_norm": True, "lr": 1e-5, "activation": "sigmoid"},
    ],
)
def test_the_longest_accepted_run_is_explained_within_the_budget(settings, monkeypatch):
    bench = Bench(lesson="overfitting", points=10)
    bench.do("/train 1")
    state, spent = bench.state.changed(**settings), []
    epochs = max(n for n in range(1, 2001) if training_seconds(state, n) <= BUDGET_SECONDS)
    run = state.last_run.model_copy(update={"stages": (Stage(recipe=state.recipe, epochs=epochs),)})

    def every_remedy_looks_good(tried, seeds, data):
        spent.append(trials._cost(tried, len(seeds)))
        for trial in tried:
            new = len(seeds) - trial.seeds
            trial.train_losses += [0.1] * new
            trial.val_losses += [run.scores["val_loss"] / (1 if trial.is_own else 2)] * new

    monkeypatch.setattr(trials, "_extend", every_remedy_looks_good)
    model = current_model(Turn(bench.state, bench.state, bench.arrays, bench.host, {}))
    trials.experiment(
        run, likely_remedies(run, None), plain_network(state), model, lambda share: None
    )
    assert sum(spent) + stacked_seconds([trials.linear_stage(state)]) < BUDGET_SECONDS


def test_it_needs_a_run_of_the_present_settings():
    for lines in ([], ["/train 1", "/lr 0.1"]):
        with refused_by("experiments.run_to_explain"):
            Bench().do(*lines, "/why")


@pytest.mark.parametrize(
    "lines",
    [
        ["/train 3", "/lr 0.1", "/train 2 resume:yes"],
        ["/optimizer sgd", "/lr 100", "/dataset curve", "/train 5"],
        ["/layers none", "/dataset penguins", "/train 1"],
        ["/tune layer_dropout:0.1,0.6 patience:1 scaling:none max_norm:1", "/train 9"],
    ],
)
def test_it_explains_odd_runs_in_every_lesson_that_takes_uploads(lines):
    for name, lesson in built_in().lessons.items():
        # #pytorch runs the learner's own loop, and its /train names that loop's faults.
        assert "upload" not in lesson.commands or {"why", "loop"} & {*lesson.commands}, name
    assert Bench().see(*lines, "/why").results["trials"]


def test_the_data_is_not_blamed_while_a_setting_is_far_from_usual(host):
    lesson = built_in().lessons["overfitting"]
    causes = set()
    for seed in range(3):
        learner = Walker(lesson.with_defaults(seed=seed), host)
        for line in ("/dataset spiral points:30 noise:0.05 sample:598", "/activation linear"):
            learner.run(line)
        learner.run("/train 100")
        causes.add(learner.run("/why").results["cause"])
    assert "unclear" in causes and "data-limit" not in causes


def test_going_back_to_fewer_layers_is_not_called_underfitting(host):
    learner = Walker(built_in().lessons["activation"], host)
    for line in ("/train 40", "/layers 8 repeat:10", "/tune init:small", "/train 40"):
        learner.run(line)
    assert learner.run("/why").results["cause"] in ("too-large", "signal")


def test_a_repair_wins_over_another_change_that_mends_the_run_as_well(host):
    learner = Walker(built_in().lessons["activation"], host)
    for line in ("/tune init:small", "/train 60"):
        learner.run(line)
    assert learner.run("/why").results["cause"] == "signal"


def test_a_resumed_run_is_judged_like_the_same_settings_in_one_go(host):
    found = []
    for lines in (["/train 30"], ["/train 20", "/train 10 resume:yes"]):
        learner = Walker(built_in().lessons["activation"], host)
        found.append([learner.run(line) for line in (*lines, "/why")][-1].results)
    assert found[1]["advice"] == found[0]["advice"]
    assert found[1]["val_losses"][:2] == pytest.approx(found[0]["val_losses"][:2])


@pytest.mark.parametrize(
    "lines",
    [
        ["/tune layer_dropout:0.9,0.9"],
        ["/dropout 0.2", "/tune layer_dropout:0.9,0.9"],
        ["/tune layer_dropout:0.9,0.9 init:zero l2:5"],
        ["/layers 4,4,4", "/tune layer_dropout:0.5,0.5,0.5 patience:1"],
    ],
)
async def test_its_button_makes_the_run_that_it_tried(lines, classroom):
    why = await classroom.do(*lines, "/train 40", "/why")
    tried = next(each for each in why.results["trials"] if each["lines"] == why.results["advice"])
    first = why.results["advice"][0]
    line = next(e.line for e in why.controls if e.line == first or e.line.startswith("/apply "))
    after = await classroom.do(line, *([] if "train" in line else ["/train 40"]))
    assert after.results["val_loss"] == pytest.approx(tried["val_losses"][0])


def test_it_says_why_just_where_its_choice_has_not_the_best_bar():
    seen = set()
    for seed in range(6):
        bench = Bench(lesson="overfitting", seed=seed)
        why = bench.do("/dataset curve", "/optimizer momentum", "/lr 0.1", "/train 60", "/why")
        if why.results["advice"]:
            bars = re.findall(r"([−+]\d+)%", why.pictures[0].alt)
            chosen, *others = (int(each.replace("−", "-")) for each in bars)
            if chosen not in others:
                seen.add(is_passed := min(others, default=0) < chosen)
                assert (LONGER_BAR in why.text) == is_passed
    assert seen == {True, False}


@pytest.mark.parametrize("optimizer", ["sgd", "adam"])
def test_beside_a_loss_that_blew_up_it_advises_what_beats_a_blind_guess(optimizer):
    bench = Bench(lesson="activation")
    broken = "/layers 32 repeat:12", "/tune init:large", f"/optimizer {optimizer}", "/train 30"
    after = bench.do(*bench.do(*broken, "/why").results["advice"]).results
    assert after["val_loss"] < 0.8 * after["blind_loss"]


def test_it_tries_a_larger_batch_for_batch_normalization():
    found = Bench().do("/tune batch:2 batch_norm:yes", "/train 15", "/why").results
    assert any("/tune batch:8" in each["lines"] for each in found["trials"])


@pytest.mark.parametrize(("cure", "helps"), [("/dropout 0.5", True), ("/tune l2:1", False)])
def test_a_cure_is_said_to_hold_a_run_back_only_if_the_run_is_better_without_it(cure, helps):
    bench = Bench(seed=4)
    without = bench.do("/train 60").results["val_loss"]
    with_it = bench.do(cure, "/train 60").results["val_loss"]
    why = bench.do("/why")
    assert why.results["cause"] == "held-back"
    assert (BETTER_CURE in why.text) == (with_it < without) == helps


def test_a_cure_that_stops_all_learning_is_not_called_second_best():
    why = Bench(seed=8).do("/dropout 0.92", "/train 80", "/why")
    assert why.results["cause"] == "held-back" and BETTER_CURE not in why.text
