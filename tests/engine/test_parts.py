from itertools import product

import numpy as np
import pytest
from numpy.testing import assert_allclose

from engine.parts import batch_norm
from engine.parts.activations import ACTIVATIONS
from engine.parts.dropout import penalty, plain_loss, sampled_losses
from engine.parts.losses import LOSSES
from engine.parts.optimizers import OPTIMIZERS


@pytest.mark.parametrize("p", [0, 0.2, 0.7])
def test_dropouts_penalty_is_the_exact_mean_over_every_mask(p):
    rng = np.random.default_rng(0)
    x, y, weights = rng.normal(1, 2, (9, 4)), rng.normal(size=9), rng.normal(size=4)
    exact = sum(
        np.prod(np.where(mask, 1 - p, p)) * np.mean((x * mask / (1 - p) @ weights - y) ** 2)
        for mask in product((0, 1), repeat=4)
    )
    assert plain_loss(x, y, weights) + penalty(x, weights, p) == pytest.approx(exact)
    assert sampled_losses(rng, x, y, weights, p, 20_000).mean() == pytest.approx(exact, rel=0.02)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("relu", [0, 0, 0.5, 3]),
        ("leaky-relu", [-0.02, 0, 0.5, 3]),
        ("linear", [-2, 0, 0.5, 3]),
        ("sigmoid", [0.119203, 0.5, 0.622459, 0.952574]),
        ("tanh", [-0.964028, 0, 0.462117, 0.995055]),
        ("gelu", [-0.045402, 0, 0.345714, 2.996363]),
    ],
)
def test_activations_by_hand(name, expected):
    assert_allclose(ACTIVATIONS[name].apply(np.array([-2, 0, 0.5, 3])), expected, atol=1e-6)


@pytest.mark.parametrize(
    ("task", "z", "y", "predictions", "loss"),
    [
        ("two-class", np.log([[3], [4]]), [[1], [0]], [[3 / 4], [4 / 5]], np.log(4 / 3 * 5) / 2),
        ("many-class", np.log([[1, 2, 5]]), [[0, 1, 0]], [[1 / 8, 2 / 8, 5 / 8]], np.log(4)),
        ("regression", [[1], [5], [0]], [[4], [3], [0]], [[1], [5], [0]], (9 + 4) / 3),
    ],
)
def test_losses_and_predictions_by_hand(task, z, y, predictions, loss):
    assert_allclose(LOSSES[task].value(np.array([z]), np.array([y])), [loss])
    assert_allclose(LOSSES[task].predict(np.array([z])), [predictions])


# What each rule subtracts at a rate of 1, after the gradient 3 and then after the gradient -4.
STEPS = {
    "sgd": (3, -4),
    "momentum": (3, 0.9 * 3 - 4),
    "adagrad": (3 / 3, -4 / 5),
    "rmsprop": (3 / 0.09**0.5, -4 / (0.99 * 0.09 + 0.16) ** 0.5),
    "adam": (3 / 3, (0.9 * 0.3 - 0.4) / 0.19 / ((0.999 * 0.009 + 0.016) / 0.001999) ** 0.5),
}


@pytest.mark.parametrize("name", OPTIMIZERS)
def test_two_steps_of_each_optimizer_by_hand(name):
    parameters = np.array([7.0, 7.0])
    optimizer = OPTIMIZERS[name](parameters, 0.3)
    for gradient, total in zip((3.0, -4.0), np.cumsum(STEPS[name]), strict=True):
        optimizer.step(np.array([gradient, 0]))
        assert_allclose(parameters, [7 - 0.3 * total, 7])


@pytest.mark.parametrize(
    ("name", "tiny", "size"), [("adagrad", 1e-10, 1), ("rmsprop", 1e-7, 10), ("adam", 1e-8, 1)]
)
def test_epsilon_halves_the_step_where_it_equals_the_root(name, tiny, size):
    parameters = np.zeros(1)
    OPTIMIZERS[name](parameters, 1).step(np.array([tiny]))
    assert_allclose(parameters, -size / 2)


@pytest.mark.parametrize(
    ("batch", "mean", "variance", "unbiased"),
    [([1, 7], 4, 9, 18), ([0, 3, 3, 6, 13], 5, 19.6, 24.5)],
)
def test_batch_norm_by_hand(batch, mean, variance, unbiased):
    z = np.reshape(batch, (1, -1, 1))
    running = batch_norm.RunningStatistics(np.full((1, 1, 1), 2.0), np.full((1, 1, 1), 3.0))
    assert_allclose(
        batch_norm.normalize_batch(z, running).values, (z - mean) / (variance + 1e-5) ** 0.5
    )
    mean, variance = 0.9 * 2 + 0.1 * mean, 0.9 * 3 + 0.1 * unbiased
    batch_norm.normalize_batch(z[:, :1], running)  # one example leaves the statistics alone
    assert_allclose(np.ravel(running), [mean, variance])
    assert_allclose(
        batch_norm.normalize_for_testing(z, running).values, (z - mean) / (variance + 1e-5) ** 0.5
    )
