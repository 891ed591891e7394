import tracemalloc
from dataclasses import replace

import numpy as np
import pytest

from engine.mlp.hyperparameters import Hyperparameters
from engine.mlp.network import raw_outputs
from engine.mlp.parameters import Architecture, initialize
from engine.mlp.training import train_many
from engine.parts import dropout
from engine.parts.losses import LOSSES
from tests.support.networks import architecture, dataset, streams

PLAN = Hyperparameters(architecture(), epochs=12, batch_size=8, learning_rate=0.03)


def run(plan, seed=0, data=None):
    return train_many([plan], [streams(seed)], data or dataset())[0]


def test_a_stacked_run_equals_the_same_run_alone():
    plans = [
        PLAN,
        replace(PLAN, dropout=(0.1, 0.3, 0.5)),
        replace(PLAN, learning_rate=0.2, patience=2),
        replace(PLAN, l1=0.01, l2=0.02, max_norm=1.0, jitter=0.3),
        replace(PLAN, learning_rate=1e4),
        replace(PLAN, optimizer="sgd"),
        replace(PLAN, architecture=architecture(batch_norm=True)),
    ]
    together = train_many(plans, [streams(seed) for seed in range(len(plans))], dataset())
    for seed, (plan, stacked) in enumerate(zip(plans, together, strict=True)):
        alone = run(plan, seed)
        np.testing.assert_allclose(stacked.val_loss, alone.val_loss, rtol=1e-9)
        np.testing.assert_allclose(stacked.network.flat, alone.network.flat, atol=1e-9)
        assert (stacked.kept_epoch, stacked.diverged_at) == (alone.kept_epoch, alone.diverged_at)


def test_dropout_leaves_the_first_weights_and_the_order_alone():
    barely = run(replace(PLAN, dropout=(1e-12, 1e-12, 1e-12)))
    np.testing.assert_allclose(barely.val_loss, run(PLAN).val_loss, rtol=1e-6)


def test_training_loss_is_measured_with_dropout_off():
    data, result = dataset(), run(replace(PLAN, dropout=(0, 0.5, 0.5)))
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
    data, result = dataset(), run(replace(PLAN, epochs=300, learning_rate=0.1, patience=5))
    assert result.kept_epoch == result.val_loss.argmin() == len(result.val_loss) - 6
    loss = LOSSES[data.task].value(
        raw_outputs(result.network, data.validation.x), data.validation.y
    )
    assert loss[0] == pytest.approx(result.val_loss.min())


def test_divergence_is_reported_and_leaves_only_finite_numbers():
    plan = Hyperparameters(
        architecture("regression", "linear"), 30, optimizer="sgd", learning_rate=5
    )
    result = run(plan, data=dataset("regression"))
    assert result.diverged_at == len(result.val_loss) < 30
    assert np.isfinite(result.val_loss).all()
    assert np.isfinite(result.network.flat).all()


def test_max_norm_bounds_each_neurons_weights():
    layers = run(replace(PLAN, max_norm=0.5)).network.layers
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
