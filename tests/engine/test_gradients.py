import numpy as np
import pytest

from engine.parts.activations import ACTIVATIONS
from engine.parts.losses import LOSSES
from tests.support.networks import finite_differences, loss_and_gradient, problem


@pytest.mark.parametrize("batch_norm", [False, True])
@pytest.mark.parametrize("activation", ACTIVATIONS)
@pytest.mark.parametrize("task", LOSSES)
def test_gradients_agree_with_finite_differences(task, activation, batch_norm):
    network, batch, gates = problem(task, activation, batch_norm)
    _, gradient = loss_and_gradient(network, task, batch, gates)
    measured = finite_differences(
        lambda: loss_and_gradient(network, task, batch, gates)[0], network.flat[0]
    )
    assert np.abs(gradient).max() > 0.01
    np.testing.assert_allclose(gradient, measured, rtol=1e-5, atol=1e-7)


@pytest.mark.parametrize(
    ("task", "z", "y", "expected"),
    [
        ("two-class", [1000.0], [1], 0),
        ("two-class", [-1000.0], [1], 1000),
        ("two-class", [1000.0], [0], 1000),
        ("many-class", [1000.0, 0, -1000], [1, 0, 0], 0),
        ("many-class", [1000.0, 0, -1000], [0, 0, 1], 2000),
    ],
)
def test_losses_are_exact_at_extreme_outputs(task, z, y, expected):
    z, y = np.array([[z]]), np.array([[y]])
    assert LOSSES[task].value(z, y) == pytest.approx(expected)
    assert np.isfinite(LOSSES[task].gradient(z, y)).all()
