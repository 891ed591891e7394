import ast
import contextlib
import io
import os
import runpy
import subprocess
import sys
from unittest import mock

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.mlp.parameters import INITIAL_SPREADS
from engine.parts.activations import ACTIVATIONS
from engine.parts.optimizers import OPTIMIZERS
from lessons.kit.reply import Refusal
from lessons.mlp_lab.commands import runs
from lessons.mlp_lab.recipe import ABOUT, KINDS
from tests.support.tables import Learner, flats

EVERY_CURE = "/tune l1:0.0001 l2:0.001 max_norm:2 augment:0.05 patience:3 input_dropout:0.1"
EVERY_CURE += " class_weights:on"


def exported(learner, folder):
    outcome = learner.do("/export")
    for file in outcome.files:
        (folder / file.name).write_bytes(file.data)
    return outcome.results["val_loss"]


def last_word(script, *arguments):
    """Runs it in this process, so that PyTorch and Keras are imported only once."""
    with (
        pytest.MonkeyPatch.context() as patch,
        np.errstate(),
        mock.patch.dict(os.environ),
        contextlib.redirect_stdout(io.StringIO()) as printed,
    ):
        patch.setattr(sys, "argv", [script.name, *arguments])
        runpy.run_path(str(script), run_name="__main__")
    return float(printed.getvalue().split()[-1])


@pytest.mark.parametrize("dataset", ["moons", "mnist points:300"])
async def test_train_py_stands_alone_and_prints_the_bots_loss(classroom, tmp_path, dataset):
    trained = await classroom.do("#dropout", f"/dataset {dataset}", "/dropout 0.3", "/train 40")
    files = {file.name: file.data for file in (await classroom.do("/export")).files}
    for name in ("train.py", "data.npz"):
        (tmp_path / name).write_bytes(files[name])
    printed = subprocess.check_output(
        [sys.executable, "-I", tmp_path / "train.py"],
        text=True,
        env=os.environ | {"OPENBLAS_NUM_THREADS": "2"},
    )
    assert float(printed.split()[-1]) == pytest.approx(trained.results["val_loss"], rel=1e-6)
    nodes = list(ast.walk(ast.parse(files["train.py"])))
    modules = {node.names[0].name for node in nodes if isinstance(node, ast.Import)}
    modules |= {node.module for node in nodes if isinstance(node, ast.ImportFrom)}
    assert modules == {"math", "os", "pathlib", "numpy"}


def test_a_plain_run_gets_a_short_script():
    source = Learner().do("/train 5", "/export").files[0].data.decode()
    assert len(source.splitlines()) < 130
    assert source.count("\n\n\ndef ") == source.count("\ndef ")
    (train,) = [each for each in ast.parse(source).body if getattr(each, "name", "") == "train"]
    settings = {each.arg for each in train.args.args}
    assert settings == {"seed", "stage", "epochs", "batch_size", "optimizer", "rate"}


def other_value(name):
    """Gives a value of the setting that changes a run with dropout."""
    own = {"dataset": "circles", "noise": 0.1, "layer_dropout": "0.1,0.6", "class_weights": "yes"}
    values = [own[name]] if name in own else ABOUT[name].sweep.split()
    parsed = map(KINDS[name].parse, values)
    return next(each for each in parsed if each and each != getattr(Learner().state, name))


@pytest.mark.parametrize("name", ABOUT)
def test_every_setting_is_exported(tmp_path, name):
    losses = []
    for change in ({}, {name: other_value(name)}):
        (learner := Learner()).do("/dataset imbalanced points:40", "/dropout 0.3")
        learner.state = learner.state.changed(**change)
        learner.do("/train 40")
        losses.append(exported(learner, tmp_path))
    assert losses[1] != pytest.approx(losses[0], rel=1e-5)
    assert last_word(tmp_path / "train.py") == pytest.approx(losses[1], rel=1e-6)


def one_of(**choices):
    return st.fixed_dictionaries(
        {name: st.sampled_from(list(each)) for name, each in choices.items()}
    )


NETWORKS = one_of(
    layers=[(), (5,), (7, 3), (4, 4, 4)],
    activation=ACTIVATIONS,
    init=INITIAL_SPREADS,
    batch_norm=[False, True],
)
STAGES = one_of(
    seed=[0, 2**31 - 1],
    optimizer=OPTIMIZERS,
    lr=[0.003, 0.1, 0.5, 100],
    batch=[3, 13, 2000],
    dropout=[0, 0.3],
    input_dropout=[0, 0, 0.2],
    scaling=["inverted", "classic", "none"],
    mistake=["none", "none", "redrawn-mask", "drops-at-test"],
    l1=[0, 0.001],
    l2=[0, 0.01],
    max_norm=[0, 0.7],
    augment=[0, 0.1],
    patience=[0, 2],
    class_weights=[False, True],
    schedule=["constant", "cosine"],
)
DATASETS = st.sampled_from(["moons", "three-classes", "curve", "digits points:40"])


@settings(max_examples=30)
@given(DATASETS, NETWORKS, st.lists(STAGES, min_size=1, max_size=3))
def test_train_py_repeats_any_run(tmp_path, dataset, network, stages):
    learner = Learner()
    learner.do(f"/dataset {dataset}")
    for place, stage in enumerate(stages):
        learner.state = learner.state.changed(**network, **stage)
        learner.do(f"/train 8 resume:{place > 0}")
    expected = exported(learner, tmp_path)
    assert last_word(tmp_path / "train.py") == pytest.approx(expected, rel=1e-6)


def test_hostile_headers_stay_in_the_data_file(tmp_path):
    name = '"""); raise SystemExit("{{ 7*7 }} \\ 価格'
    learner = Learner()
    learner.upload(flats(**{"x" + name: ["a" + name, "b"], "y" + name: [1.5, 2.5, 4]}), "y" + name)
    learner.do("/train 5")
    expected = exported(learner, tmp_path)
    assert last_word(tmp_path / "train.py") == pytest.approx(expected)
    assert not [path for path in tmp_path.glob("*.py") if "SystemExit" in path.read_text()]
    assert np.load(tmp_path / "data.npz")["target_name"] == "y" + name


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
@pytest.mark.parametrize("library", ["pytorch", "keras"])
@pytest.mark.parametrize(
    "lines",
    [
        ["/dataset blobs", "/layers none", "/optimizer sgd", "/lr 0.5", "/tune init:small"],
        ["/dataset blobs", "/activation tanh", "/optimizer momentum", "/tune init:xavier"],
        ["/dataset imbalanced", "/tune class_weights:on"],
        ["/dataset blobs", "/activation sigmoid", "/optimizer adagrad", "/lr 0.1"],
        ["/dataset three-classes", "/activation gelu", "/tune batch_norm:on batch:13", EVERY_CURE],
        ["/dataset curve", "/activation leaky-relu", "/optimizer rmsprop", "/lr 0.003"],
        ["/dataset digits points:60", "/dropout 0.2", "/lr 0.02", "/tune scaling:classic batch:30"],
    ],
    ids=range(7),
)
def test_the_frameworks_have_the_same_model_and_can_train_it(tmp_path, monkeypatch, library, lines):
    pytest.importorskip("torch")
    if library == "keras":
        monkeypatch.setenv("KERAS_BACKEND", "torch")
        monkeypatch.setenv("KERAS_HOME", str(tmp_path))
        pytest.importorskip("keras")
    learner = Learner()
    run = learner.do("/layers 16,16", "/tune batch:20", *lines, "/train 8").state.last_run
    script, expected = tmp_path / f"model_{library}.py", exported(learner, tmp_path)
    assert last_word(script) == pytest.approx(expected, rel=1e-4)
    untrained = learner.arrays.get(run.curves)["val_loss"][0]
    assert last_word(script, "--train") < (untrained + expected) / 2


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
@pytest.mark.parametrize("library", ["pytorch", "keras"])
@pytest.mark.parametrize("patience", [0, 9])
def test_the_frameworks_follow_the_schedule(tmp_path, monkeypatch, library, patience):
    monkeypatch.setenv("KERAS_BACKEND", "torch")
    monkeypatch.setenv("KERAS_HOME", str(tmp_path))
    pytest.importorskip("torch")
    if library == "keras":
        pytest.importorskip("keras")
    # Zero weights and one batch leave nothing to chance, so the whole run must agree.
    learner = Learner()
    learner.do("/layers none", "/optimizer sgd", "/lr 0.5", "/tune init:zero batch:2000")
    learner.do(f"/tune schedule:cosine patience:{patience}", "/train 4")
    expected = exported(learner, tmp_path)
    assert last_word(tmp_path / f"model_{library}.py", "--train") == pytest.approx(expected, 1e-5)


def test_weights_too_large_to_send_are_written_by_train_py(tmp_path, monkeypatch):
    monkeypatch.setattr(runs, "MOST_FILE_BYTES", 20_000)
    learner = Learner()
    learner.do("/layers 64,64", "/dropout 0.2", "/tune scaling:classic batch_norm:on", "/train 3")
    expected = exported(learner, tmp_path)
    assert not (tmp_path / "weights.npz").exists()
    assert last_word(tmp_path / "train.py") == pytest.approx(expected)
    pytest.importorskip("torch")
    assert last_word(tmp_path / "model_pytorch.py") == pytest.approx(expected)


def test_there_must_be_a_run():
    with pytest.raises(Refusal, match="no run"):
        Learner().do("/export")
