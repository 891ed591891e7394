import numpy as np
import pytest

from lessons.activation.measuring import WORKABLE
from lessons.mlp_lab.runs import Curves
from lessons.mlp_lab.symptoms import shape_of_curves
from lessons.mlp_lab.views.runs import gap_shrank_for_the_worse
from scripts import verdicts
from tests.support.bench import Bench
from tests.support.tables import Learner, flats

FALLING = np.geomspace(0.7, 0.1, 9)


@pytest.mark.parametrize(
    ("train", "val", "shape"),
    [
        (FALLING, [0.7, 0.3, 0.2, 0.21, 0.23, 0.25, 0.27, 0.28, 0.29], "parted"),
        (FALLING, [0.7, 0.3, 0.2, 0.2, 0.2, 0.2, 0.2, 0.2, 0.4], "rose"),
        (FALLING[::-1], FALLING[::-1], "rose"),
        (FALLING, FALLING, "falling"),
        (FALLING, [0.7, 0.5, 0.45, 0.44, 0.43, 0.43, 0.43, 0.43, 0.43], "level"),
        (FALLING, [0.7, 0.5, 0.45, 0.44, 0.43, 0.43, 0.43, 0.6, 0.44], "uneven"),
        ([0.7] * 9, [0.69] * 9, "flat"),
    ],
)
def test_the_shape_of_curves_drawn_by_hand(train, val, shape):
    assert shape_of_curves(Curves(np.array(train), np.array(val), np.array(train), 1, 8)) == shape


@pytest.mark.parametrize(
    ("before", "after", "val_loss", "said"),
    [
        (0.3, 0.01, 0.69, True),
        (0.3, -0.01, 0.69, True),
        (0.3, 0.01, 0.3, False),
        (0.014, -0.014, 0.69, False),
        (0.1, -0.2, 0.69, False),
    ],
)
def test_a_gap_that_only_changes_sign_has_not_shrunk(before, after, val_loss, said):
    old, new = {"gap": before, "val_loss": 0.4}, {"gap": after, "val_loss": val_loss}
    assert gap_shrank_for_the_worse(old, new) == said


@pytest.mark.parametrize(("audit", "states"), [("curves", 40), ("gradients", 12), ("dropout", 5)])
def test_verdicts_hold_on_random_states(audit, states):
    held = [held for _, held in verdicts.AUDITS[audit](3, states)]
    assert len(held) >= 5 and np.mean(held) >= 0.85


def test_gradients_vanish_only_clear_of_the_band():
    seen = set()
    for depth in range(3, 12):
        found = Bench(lesson="activation", activation="sigmoid", layers=[16] * depth).do(
            "/gradients"
        )
        verdict, smallest = found.results["verdict"], found.results["smallest_gradient"]
        assert (verdict == "vanishing") == (smallest < WORKABLE[0] / 3)
        assert (verdict == "healthy") == (smallest >= WORKABLE[0])
        seen.add(verdict)
    assert seen == {"healthy", "borderline", "vanishing"}


def test_batch_normalization_is_named_in_a_runs_title():
    outcome = Bench(lesson="activation").do("/tune batch_norm:on", "/train 1")
    assert outcome.text.startswith("**Run 1: 1 epoch, batch normalization.**")
    assert "batch normalization" in outcome.pictures[0].alt


def test_looks_at_the_test_examples_are_counted_for_each_dataset():
    learner = Learner()
    assert learner.do("/train 1", "/test", "/test").results["looks"] == 2
    learner.upload(flats(40))
    assert learner.do("/train 1", "/test").results["looks"] == 1
    learner.upload(flats(50))
    assert learner.do("/train 1", "/test").results["looks"] == 1
    assert learner.do("/reset", "/train 1", "/test").results["looks"] == 3
    learner.upload(flats(40))
    assert learner.do("/train 1", "/test").results["looks"] == 2


def test_a_dead_network_is_not_said_to_be_still_falling():
    found = Learner().do("/tune l2:1 init:large", "/lr 0.01", "/train 100")
    assert "learned next to nothing" in found.text and not found.results["learned"]
    assert Learner().do("/train 10").results["learned"]


def test_a_sweep_that_changes_nothing_has_no_winner():
    assert "No difference at all" in Learner().do('/sweep patience "50 60" epochs:3').text


def test_dropout_is_not_called_off_while_inputs_are_dropped():
    assert "inputs are still dropped" in Learner().do("/tune input_dropout:0.2", "/dropout 0").text
