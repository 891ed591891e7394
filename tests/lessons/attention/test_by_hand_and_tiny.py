import math

import numpy as np
import pytest

from lessons.attention import tiny
from lessons.attention.charts.hand import Column, entries
from lessons.kit.lab import Host
from lessons.kit.reply import Refusal
from tests.support.bench import Bench


@pytest.fixture
def learner(tmp_path):
    """Its host has no real model."""
    return Bench(Host(tmp_path), lesson="attention")


def test_the_weights_and_the_output_are_those_worked_by_hand(learner):
    results = learner.see("/mix query1:1 query2:-1", "/mix token:it key1:3 key2:1 value:7").results
    cat, milk, it = (math.exp(match / math.sqrt(2)) for match in (2, -2, 2))
    assert results["milk_weight"] == pytest.approx(milk / (cat + milk + it))
    assert results["output"] == pytest.approx((10 * cat + 50 * milk + 7 * it) / (cat + milk + it))


def test_only_the_mask_makes_the_order_matter(learner):
    masked = learner.see("/mix asker:cat query2:5").results
    assert (masked["milk_weight"], masked["output"]) == (0, 10)
    assert masked["output_in_other_order"] > 49
    unmasked = learner.see("/tune mask:no").results
    assert unmasked["milk_weight"] > 0.99
    assert unmasked["output"] == pytest.approx(unmasked["output_in_other_order"])


def test_the_largest_numbers_fit_the_chart(learner):
    line = "/mix query1:-19.99 query2:-19.99 token:milk key1:-19.99 key2:-19.99 value:-99.99"
    assert learner.see(line).results["output"] == pytest.approx(-99.99)


@pytest.mark.parametrize("line", ["/mix value:3 swap:no", "/mix token:cat query1:1"])
def test_an_unclear_owner_is_asked_for_with_buttons_that_work(learner, line):
    with pytest.raises(Refusal) as refused:
        learner.do(line)
    results = learner.do(refused.value.buttons[0].line).results
    assert results["cat_value"] == 3 or results["asker"] == "cat"


def test_no_held_out_row_is_trained_on_and_only_answers_are_scored():
    train, held_out = tiny.examples("reverse", np.random.default_rng(0))
    assert not {*map(tuple, train.tokens)} & {*map(tuple, held_out.tokens)}
    assert (train.targets[:, :5] == -1).all()
    assert (train.targets[:, 5:] == train.tokens[:, 4::-1]).all()


def test_a_run_keeps_its_own_settings_and_its_answer(learner):
    results = learner.see("/dataset reverse", "/train 10").results
    assert results["written"] == results["example"][::-1]
    learner.state = learner.state.changed(dataset="copy", positions=False)
    assert learner.do("/show").results["dataset"] == "reverse"


@pytest.mark.parametrize("view", ["head", "map", "damage"])
def test_show_works_without_the_real_model(learner, view):
    learner.state = learner.state.changed(view=view, prompt=(1, 2))
    assert learner.see("/show").results["output"] == pytest.approx(20)


def test_rounded_numbers_of_the_working_say_so(learner):
    milk = Column("milk", (0, 2), 0, 0, 0.16358, 50, is_hidden=False)
    assert entries((1, 0), milk) == ("0, 2", "0", "0", "1", "≈ 0.164", "50", "≈ 8.18")
    assert entries((1, 0), milk._replace(key=(19.99, 0), match=19.99))[:2] == ("20, 0", "≈ 19.99")
    assert "takes about 67%" in learner.do("/mix query1:1").text
    assert "takes 100%" in learner.do("/mix asker:cat").text


def test_a_run_without_positions_is_compared_with_the_same_training_with_them(learner):
    told = learner.do("/train 3").results["val_accuracy"]
    assert learner.do("/tune positions:no", "/train 3").results["accuracy_with_positions"] == told
