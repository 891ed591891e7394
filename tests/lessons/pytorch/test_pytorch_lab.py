"""What the lab says of a loop is borne out by its run, and its puzzle is fair."""

import os
from itertools import permutations

import numpy as np
import pytest

from engine.torch_loop import Loop
from lessons.kit.script.lesson import ScriptError
from lessons.mlp_lab.data import load_data
from lessons.pytorch.faults import faults_of
from lessons.pytorch.puzzle import curves_of
from lessons.pytorch.training import train, untrained
from tests.support.bench import Bench, write_flats
from tests.support.classroom import labels

SEEDS = int(os.environ.get("PUZZLE_SEEDS", "20"))
USUAL = ("zero_grad", "forward", "loss", "backward", "step")


@pytest.fixture
def bench():
    return Bench(lesson="pytorch")


def test_each_named_fault_is_what_the_run_does(bench):
    state = bench.state.changed(points=40)
    data = load_data(state, bench.arrays)
    first, (usual, _) = untrained(state, data).flat, train(state, data, Loop(USUAL), 3)
    for lines in (each for count in range(6) for each in permutations(USUAL, count)):
        run, network = train(state, data, Loop(lines), 3)
        if run.error:
            signs = {"'outputs'": "no-outputs", "'loss'": "no-loss", "inplace": "early-step"}
            fitting = [[name] for sign, name in signs.items() if sign in run.error]
        elif np.array_equal(network.flat, first):
            fitting = [["no-backward"], ["no-step"], ["wiped"]]
        else:
            fitting = [[] if run.train_loss == usual.train_loss else ["no-zero-grad"]]
        assert faults_of(Loop(lines), has_classes=True, drops=False) in fitting, lines


def by_eye(curve):
    """Reads a curve by the signs that the lesson gives."""
    if np.ptp(curve) < 0.01:
        return "no-step"
    if np.max(curve - np.minimum.accumulate(curve)) > 0.2:
        return "no-zero-grad"
    return "softmax-twice" if curve[-1] > 0.31 else "no-bug"


def test_the_puzzles_curves_show_their_bugs(bench):
    curves = [each for seed in range(SEEDS) for each in curves_of(seed, bench.arrays).items()]
    assert [(bug, by_eye(curve)) for bug, curve in curves if by_eye(curve) != bug] == []


def test_a_wrong_diagnosis_is_counted(bench):
    named = bench.do("/diagnose no-step no-bug no-zero-grad softmax-twice case:1")
    assert named.results["named_right"] == 2


async def test_a_loop_can_be_built_from_the_menus_alone(classroom):
    async def faults_after(*choices):
        await classroom.do(*(f"[{each}]" for each in choices))
        return (await classroom.do("/train 2")).results["faults"]

    add = "Add a line, or move it last: {}".format
    await classroom.do("#pytorch", "/loop")
    assert await faults_after(add("optimizer.step()"), add("loss.backward()")) == ["early-step"]
    assert await faults_after(add("optimizer.step()"), add("optimizer.zero_grad()")) == []
    softmax = "Use another version: outputs = model(x).softmax(1)"
    assert await faults_after(softmax) == ["softmax-twice"]
    assert await faults_after("Take a line out: outputs = model(x).softmax(1)") == ["no-outputs"]


async def test_the_steps_forms_are_lists_to_pick_from(classroom):
    form = (await classroom.do("#pytorch", "/start 5", "[Try my own]")).form
    assert len(form.fields) == 5 and all(field.choices for field in form.fields)
    assert not (await classroom.fill(third="forward")).ok
    await classroom.do("/start", "[Try my own]")
    built = await classroom.fill(third="backward", fourth="step", fifth="zero_grad")
    assert "Step 5 done" in built.text
    puzzle = await classroom.do("/start 7", "[>/diagnose]")
    assert puzzle.files and "named_right" not in puzzle.results
    form = (await classroom.do(f"[{labels(puzzle)[0]}]")).form
    assert len(form.fields) == 4 and all(each.choices for each in form.fields)


@pytest.mark.parametrize(("batch", "has_chart"), [(200, True), (5, False)])
def test_an_overflow_is_a_result_with_a_chart_of_any_epochs_before_it(bench, batch, has_chart):
    lines = "/dataset curve", "/optimizer sgd", "/lr 100", "/loop forward loss backward step"
    reply = bench.see(*lines, f"/tune batch:{batch}", "/train 30")
    assert reply.results["diverged"] and reply.results["val_loss"] is None
    assert bool(reply.files) == has_chart


def test_a_setting_that_training_would_ignore_is_rejected():
    with pytest.raises((ScriptError, ValueError), match="no setting l2"):
        Bench(lesson="pytorch", l2=0.1)


async def test_an_upload_offers_only_this_labs_commands(classroom, tmp_path):
    reply = await classroom.do("#pytorch", write_flats(tmp_path))
    assert "/baseline" not in reply.text + "".join(each.line for each in reply.buttons)
    assert (await classroom.do("/show")).results["outputs"] == 1


async def test_a_notebook_warns_of_an_overflow_and_needs_no_set_up(classroom):
    loop = "/loop zero_grad forward loss backward step"
    await classroom.do("#pytorch", "/dataset curve", "/optimizer sgd", "/lr 10", loop, "/train 30")
    assert "overflowed" in (await classroom.do("/export")).text
    card = await classroom.do("/start 7")
    assert "Set" not in card.buttons[0].label and "usually" not in card.text
