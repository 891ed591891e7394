import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose

from engine.mlp.hyperparameters import Hyperparameters
from engine.mlp.network import forward, raw_outputs
from engine.mlp.parameters import Architecture, Network, initialize
from engine.mlp.regularization import GateMaker
from engine.mlp.training import History, Trainer, train_many
from engine.parts import dropout
from engine.parts.losses import LOSSES
from tests.support.networks import architecture, dataset, finite_differences, streams

USUAL = Hyperparameters(architecture(), epochs=12, batch_size=8, learning_rate=0.03)


def run(settings, seed=0, data=None):
    return train_many([settings], [streams(seed)], data or dataset())[0]


def test_a_stacked_run_equals_the_same_run_alone():
    runs = [
        USUAL,
        replace(USUAL, dropout=(0.1, 0.3, 0.5)),
        replace(USUAL, learning_rate=0.2, patience=2),
        replace(USUAL, l1=0.01, l2=0.02, max_norm=1.0, jitter=0.3),
        replace(USUAL, learning_rate=1e4),
        replace(USUAL, optimizer="sgd"),
        replace(USUAL, architecture=architecture(batch_norm=True)),
    ]
    together = train_many(runs, [streams(seed) for seed in range(len(runs))], dataset())
    for seed, (settings, stacked) in enumerate(zip(runs, together, strict=True)):
        alone = run(settings, seed)
        np.testing.assert_allclose(stacked.val_loss, alone.val_loss, rtol=1e-9)
        np.testing.assert_allclose(stacked.network.flat, alone.network.flat, atol=1e-9)
        assert (stacked.kept_epoch, stacked.diverged_at) == (alone.kept_epoch, alone.diverged_at)


def test_dropout_leaves_the_first_weights_and_the_order_alone():
    barely = run(replace(USUAL, dropout=(1e-12, 1e-12, 1e-12)))
    np.testing.assert_allclose(barely.val_loss, run(USUAL).val_loss, rtol=1e-6)


def test_training_loss_is_measured_with_dropout_off():
    data, result = dataset(), run(replace(USUAL, dropout=(0, 0.5, 0.5)))
    loss = LOSSES[data.task].value(raw_outputs(result.network, data.train.x), data.train.y)
    assert result.train_loss[-1] == pytest.approx(loss[0])
    assert result.batch_loss[-1] != pytest.approx(loss[0])


@pytest.mark.parametrize("p", [0.2, 0.7])
@pytest.mark.parametrize("scaling", ["inverted", "classic"])
def test_either_scaling_gives_the_same_mean_in_training_and_testing(scaling, p):
    rates = np.full(100, p)
    mask = dropout.draw_mask(np.random.default_rng(0), 2000, rates)
    testing = dropout.testing_gate(rates, scaling)
    expected = 1 if testing is None else testing.mean()
    assert dropout.training_gate(mask, rates, scaling).mean() == pytest.approx(expected, rel=0.01)
    assert len(np.unique(mask, axis=0)) == 2000


def test_early_stopping_keeps_the_best_weights():
    data, result = dataset(), run(replace(USUAL, epochs=300, learning_rate=0.1, patience=5))
    assert result.kept_epoch == result.val_loss.argmin() == len(result.val_loss) - 6
    loss = LOSSES[data.task].value(
        raw_outputs(result.network, data.validation.x), data.validation.y
    )
    assert loss[0] == pytest.approx(result.val_loss.min())


def test_divergence_is_reported_and_leaves_only_finite_numbers():
    settings = Hyperparameters(
        architecture("regression", "linear"), 30, optimizer="sgd", learning_rate=5
    )
    result = run(settings, data=dataset("regression"))
    assert result.diverged_at == len(result.val_loss) < 30
    assert np.isfinite(result.val_loss).all()
    assert np.isfinite(result.network.flat).all()


def test_max_norm_bounds_each_neurons_weights():
    layers = run(replace(USUAL, max_norm=0.5)).network.layers
    lengths = np.concatenate([np.linalg.norm(layer.weights[0], axis=0) for layer in layers])
    assert lengths.max() == pytest.approx(0.5)


def test_predicting_holds_only_a_few_layers_in_memory():
    network = initialize(Architecture((2, *[64] * 20, 1)), [np.random.default_rng(0)])
    x = np.zeros((1000, 2))
    tracemalloc.start()
    raw_outputs(network, x)
    _, most = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert most < 8 * (1000 * 64 * x.itemsize)


def test_a_forward_pass_by_hand():
    network = Network.zeros(Architecture((1, 2, 1), batch_norm=True), 1)
    network.flat[0] = [1, -1, 0.5, 0.5, 2, 2, 3, 4, -7]  # weights, biases, gains; weights, bias
    x = np.array([[5.0]])
    for outputs in (forward(network, x)[-1].outputs, raw_outputs(network, x)):
        assert_allclose(outputs, 3 * (5 * 2 + 0.5) - 7, rtol=1e-4)


@pytest.mark.parametrize(
    ("scheme", "spread"), [("he", 0.1), ("xavier", 1 / 12), ("small", 0.01), ("large", 1)]
)
def test_first_weights_have_their_schemes_spread(scheme, spread):
    shape = Architecture((200, 88, 1), batch_norm=True)
    weights, biases, gains = initialize(shape, [np.random.default_rng(0)], scheme).layers[0]
    assert weights.std() == pytest.approx(spread, rel=0.02)
    assert (set(biases.ravel()), set(gains.ravel())) == ({0}, {1})


@pytest.mark.parametrize(("l1", "l2"), [(0.3, 0), (0, 0.7), (0.3, 0.7)])
def test_a_step_descends_the_loss_plus_its_penalties(l1, l2):
    data, shape = dataset(), architecture(activation="tanh")
    trainer = Trainer([Hyperparameters(shape, 1, 24, "sgd", l1=l1, l2=l2)], [streams(0)], data)
    flat = trainer.network.flat
    flat += 0.1

    def loss():
        weights = np.concatenate([layer.weights.ravel() for layer in trainer.network.layers])
        return trainer.measure(data.train)[0] + l1 * abs(weights).sum() + l2 / 2 * weights @ weights

    expected = flat - 0.01 * finite_differences(loss, flat)
    assert_allclose(trainer.train()[0].network.flat, expected, atol=1e-8)


def test_each_layer_gets_its_own_dropout_rate():
    gates = GateMaker([replace(USUAL, dropout=(0.1, 0.3, 0.6), scaling="classic")], np.dtype(float))
    rngs = [np.random.default_rng(0)]
    training, testing = gates.for_training(2000, rngs, rngs), gates.for_testing()
    assert [gate.shape for gate in training] == [(1, 2000, 4), (1, 2000, 6), (1, 2000, 5)]
    assert_allclose([gate.mean() for gate in training], [0.9, 0.7, 0.4], atol=0.02)
    assert_allclose([gate.mean() for gate in testing], [0.9, 0.7, 0.4])


def test_jitter_adds_noise_of_its_size_to_the_inputs():
    data = dataset(count=500)
    plain, noisy = (
        Trainer([replace(USUAL, jitter=size)], [streams(0)], data).shuffled() for size in (0, 0.3)
    )
    assert (noisy.x - plain.x).std() == pytest.approx(0.3, rel=0.05)


@pytest.mark.parametrize(
    ("losses", "patience", "kept", "diverged_at"),
    [
        ([3, 300, 301], 0, 1, 2),
        ([0.1, 100, 101], 0, 1, 2),
        ([3, np.nan, 1], 0, 0, 1),
        ([3, 2, 2, 1], 1, 1, None),
        ([3, 2, 4, 1], 2, 3, None),
    ],
)
def test_history_by_hand(losses, patience, kept, diverged_at):
    network = Network.zeros(architecture(), 1)
    history = History(network, len(losses) - 1, np.array([patience]))
    for epoch, loss in enumerate(losses):
        network.flat[...] = network.statistics[...] = epoch
        history.record(epoch, network, *np.full((3, 1), loss))
    result = history.result(0)
    assert (result.kept_epoch, result.diverged_at) == (kept, diverged_at)
    assert result.network.flat.max() == result.network.statistics.max() == kept


def test_runs_keep_their_order_across_stacks(monkeypatch):
    monkeypatch.setattr("engine.mlp.training.STACK_SIZE", 2000)  # two runs at a time
    short = replace(USUAL, epochs=1)
    together = train_many([short] * 5, [streams(seed) for seed in range(5)], dataset())
    assert_allclose(
        [each.val_loss for each in together], [run(short, n).val_loss for n in range(5)]
    )


def test_each_run_of_a_stack_blows_up_by_its_own_first_loss():
    network = Network.zeros(architecture(), 2)
    history, ones = History(network, 1, np.zeros(2)), np.ones(2)
    for epoch, losses in enumerate([[2, 9], [500, 500]]):
        history.record(epoch, network, np.array(losses), ones, ones)
    assert [history.result(run).diverged_at for run in (0, 1)] == [1, None]
