import numpy as np
import pytest
from numpy.testing import assert_allclose

from engine.data.datasets import Split
from engine.gradients.descent import descend, mini_batches, rate_limits
from engine.gradients.surfaces import (
    FourMinima,
    LineFit,
    NetworkSlice,
    Quadratic,
    Rosenbrock,
    Saddle,
)
from engine.parts.optimizers import SGD, Adam, Momentum
from tests.support.networks import dataset, finite_differences

RAVINE, LINE = Quadratic(3, 5), LineFit(np.random.default_rng(0), 400)


@pytest.fixture(scope="module")
def network_slice():
    x, y = dataset().train
    return NetworkSlice(np.random.default_rng(0), Split(x[:, :2], y))


def test_each_surfaces_gradient_agrees_with_finite_differences(network_slice):
    point = np.array([0.7, -1.3])
    for surface in (RAVINE, Saddle(), FourMinima(), Rosenbrock(), LINE, network_slice):
        measured = finite_differences(lambda s=surface: s.loss(*point[:, None])[0], point)
        assert_allclose(surface.gradient(*point), measured, rtol=1e-5)


@pytest.mark.parametrize(
    ("surface", "loss"),
    [(RAVINE, 57), (Saddle(), 11.25), (FourMinima(), 74.8), (Rosenbrock(), 101)],
)
def test_surfaces_by_hand(surface, loss):
    assert surface.loss(2, 3) == pytest.approx(loss)


def test_the_line_fits_best_where_its_examples_came_from():
    bottom = descend(LINE, SGD(np.zeros(2), 0.3), 30)
    assert_allclose([*bottom.points[-1], bottom.losses[-1]], [1.5, 0.5, 1], atol=0.15)


@pytest.mark.parametrize("surface", [RAVINE, LINE])
def test_curvature_is_how_fast_the_gradient_changes(surface):
    assert_allclose(surface.gradient(1, 1) - surface.gradient(0, 0), surface.curvatures)


def test_a_batchs_gradient_differs_but_is_right_on_average(network_slice):
    for surface in (LINE, network_slice):
        first, second = (
            surface.gradient(1, 2, half) for half in np.split(np.arange(surface.examples), 2)
        )
        assert_allclose((first + second) / 2, surface.gradient(1, 2))
        assert not np.allclose(first, second)


def test_a_walk_by_hand():
    walk = descend(RAVINE, SGD(np.array([1.0, 2.0]), 0.05), 2)
    assert_allclose(walk.points, [[1, 2], [0.7, 1], [0.49, 0.5]])
    assert_allclose(walk.losses, [23, 6.47, 1.9703])
    assert_allclose(walk.gradient, [4.2, 10])
    assert (walk.steps, walk.diverged, walk.escaped) == (2, False, False)


def test_no_steps_leave_the_start():
    walk = descend(RAVINE, SGD(np.ones(2), 9), 0)
    assert (walk.points.tolist(), walk.gradient.tolist(), walk.diverged) == (
        [[1, 1]],
        [0, 0],
        False,
    )


@pytest.mark.parametrize(("optimizer", "limit"), [(SGD, 0.2), (Momentum, 0.38)])
@pytest.mark.parametrize("share", [0.98, 1.02])
def test_one_step_foretells_whether_a_long_walk_escapes(optimizer, limit, share):
    short, long = (descend(RAVINE, optimizer(np.ones(2), limit * share), n) for n in (1, 400))
    assert short.diverged == long.escaped == (share > 1)
    assert rate_limits(RAVINE, short.optimizer)[1] == pytest.approx(limit)


@pytest.mark.parametrize(
    ("surface", "optimizer", "start", "rate", "diverges"),
    [
        (RAVINE, SGD, (1, 1), 0.2, False),  # it swings for ever, and no wider
        (RAVINE, SGD, (1, 0), 0.3, False),  # too fast only for a weight that never moves
        (RAVINE, SGD, (-1, 0), 0.4, True),
        (RAVINE, Adam, (1, 1), 5, False),
        (Saddle(), SGD, (1, 1), 0.1, False),
        (Saddle(), SGD, (1, 1), 1.05, True),
    ],
)
def test_divergence_where_the_simple_rule_is_not_enough(surface, optimizer, start, rate, diverges):
    assert descend(surface, optimizer(np.array(start, float), rate), 1).diverged == diverges


def test_a_loss_with_a_ceiling_never_diverges(network_slice):
    assert not descend(network_slice, SGD(np.ones(2), 1e12), 3).diverged


def test_a_walk_follows_its_mini_batches():
    batch = next(mini_batches(np.random.default_rng(0), 400, 5))
    walk = descend(LINE, SGD(np.ones(2), 0.1), 1, mini_batches(np.random.default_rng(0), 400, 5))
    assert len(set(batch)) == 5
    assert_allclose(walk.gradient, LINE.gradient(1, 1, batch))


@pytest.mark.parametrize("start", [(-1.0, 0.0), (0.0, -1.0)])
def test_a_walk_stops_once_either_weight_escapes(start):
    walk = descend(Quadratic(1, 1), SGD(np.array(start), 6), 50)  # each step multiplies by -11
    assert (walk.steps, walk.escaped) == (6, True)


def test_the_slice_goes_through_a_trained_network(network_slice):
    assert network_slice.loss(*network_slice.network.layers[0].weights[0, :, :1]) < 0.1
