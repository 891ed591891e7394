import itertools
from pathlib import Path

import numpy as np
import pytest

import engine.parts.dropout
from engine.mlp.network import raw_outputs
from engine.parts.losses import LOSSES
from lessons.dropout.probes import disagreement, removal_costs, thinned_predictions
from lessons.kit.reply import Refusal
from lessons.mlp_lab.data import load_data
from lessons.mlp_lab.model import Model
from tests.support.bench import Bench


def trained(host, **settings):
    bench = Bench(host, **{"dropout": 0.3, **settings})
    bench.do("/train 20")
    data = load_data(bench.state, bench.arrays)
    return bench, Model.saved(bench.state.current_run, data, bench.arrays)


def test_every_line_of_code_shown_is_in_the_engines_file(host):
    shown = Bench(host).see("/inspect code").text.split("```")[1].splitlines()[1:]
    source = Path(engine.parts.dropout.__file__).read_text(encoding="utf-8").splitlines()
    assert set(shown) <= set(source)
    assert {"    return values * gate", "    return gradient * gate"} <= set(shown)


def test_the_worked_example_is_what_pytorch_computes(host):
    torch = pytest.importorskip("torch")
    results = Bench(host, dropout=0.2).see("/inspect code").results
    torch.manual_seed(0)
    values = torch.tensor([results["values"]] * 2000, requires_grad=True)
    outputs = torch.nn.functional.dropout(values, 0.2)
    outputs.backward(torch.tensor([results["gradients_in"]] * 2000))
    row = (outputs != 0).tolist().index(results["mask"])
    assert outputs[row].tolist() == pytest.approx(results["outputs"])
    assert values.grad[row].tolist() == pytest.approx(results["gradients_out"])


@pytest.mark.parametrize("rate", [0.2, 0.7])
def test_only_no_scaling_changes_the_mean_and_by_one_over_the_keep_rate(host, rate):
    results = Bench(host, dropout=rate).see("/inspect scaling").results
    for name, ratio in (("inverted", 1), ("classic", 1), ("none", 1 / (1 - rate))):
        measured = results[f"{name}_testing"] / results[f"{name}_training"]
        assert measured == pytest.approx(ratio, rel=0.07)


@pytest.mark.parametrize("scaling", ["inverted", "classic"])
def test_removing_a_neuron_equals_cutting_its_outgoing_weights(host, scaling):
    _, model = trained(host, layers=(3, 4), scaling=scaling)
    (x, y), gates = model.data.train, model.gates.for_testing()

    def loss(network):
        return LOSSES["two-class"].value(raw_outputs(network, x, gates), y)[0]

    expected = []
    for depth, width in enumerate((3, 4), 1):
        for neuron in range(width):
            cut = model.network.select([0])
            cut.layers[depth].weights[0, neuron] = 0
            expected.append(loss(cut) - loss(model.network))
    assert removal_costs(model) == pytest.approx(expected)


def test_the_sampled_average_nears_the_exact_one_over_all_masks(host):
    _, model = trained(host, layers=(4,))
    x, exact = model.data.validation.x[:20], 0
    for mask in map(np.array, itertools.product([0, 1], repeat=4)):
        outputs = raw_outputs(model.network, x, [None, mask / 0.7])[0]
        exact += np.where(mask, 0.7, 0.3).prod() / (1 + np.exp(-outputs))
    thinned = thinned_predictions(model, x, 3000)
    assert len(np.unique(thinned, axis=0)) <= 16
    assert thinned.mean(axis=0) == pytest.approx(exact, abs=0.015)


def test_the_full_networks_loss_is_the_runs(host):
    bench, _ = trained(host)
    full_loss = bench.see("/ensemble").results["full_loss"]
    assert full_loss == pytest.approx(bench.state.current_run.scores["val_loss"])


def test_disagreement_is_the_share_of_votes_against_the_winner(host):
    _, model = trained(host)
    votes = np.array([[0.9, 0.1, 0.6], [0.8, 0.2, 0.4], [0.7, 0.9, 0.6], [0.6, 0.3, 0.1]])
    assert disagreement(votes[..., None], model.data).tolist() == [0, 0.25, 0.5]


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        (["/train 5", "/ensemble"], "trained with dropout"),
        (["/train 5", "/dropout 0.3", "/inspect uncertainty"], "Train with your settings"),
        (["/layers none", "/inspect scaling"], "needs hidden neurons"),
        (["/layers none", "/dropout 0.3", "/train 1", "/ensemble"], "needs hidden neurons"),
        (["/optimizer sgd", "/activation linear", "/lr 100", "/inspect co-adaptation"], "diverges"),
    ],
)
def test_what_cannot_be_measured_is_refused(host, lines, cause):
    with pytest.raises(Refusal, match=cause):
        Bench(host).do(*lines)


@pytest.mark.parametrize(("rate", "sum_"), [(0.2, "1 ÷ 0.8 = 1.25"), (0.3, "1 ÷ 0.7 ≈ 1.43")])
def test_a_rounded_gate_says_so(host, rate, sum_):
    assert sum_ in Bench(host, dropout=rate).see("/inspect code").text
