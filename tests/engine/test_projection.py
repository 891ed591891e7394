import numpy as np
import pytest

from engine.embeddings.vectors import principal_components


@pytest.mark.parametrize("shape", [(12, 384), (40, 5), (4, 8)])
def test_it_agrees_with_scikit_learn(shape):
    points = np.random.default_rng(0).normal(3, 1, shape)
    oracle = pytest.importorskip("sklearn.decomposition").PCA(3, svd_solver="full").fit(points)
    projection = principal_components(points, 3)
    np.testing.assert_allclose(projection.apply(points), oracle.transform(points), atol=1e-9)
    np.testing.assert_allclose(projection.shares, oracle.explained_variance_ratio_)


def test_two_points_keep_their_distance_along_one_direction():
    points = np.array([[0.0, 0], [3, 4]])
    projection = principal_components(points, 3)
    np.testing.assert_allclose(projection.apply(points), [[-2.5, 0, 0], [2.5, 0, 0]], atol=1e-12)
    assert projection.shares.sum() == pytest.approx(1)


def test_equal_points_lose_nothing():
    assert principal_components(np.ones((3, 5)), 3).shares.sum() == 1


def test_a_cross_by_hand():
    points = 5 + np.array([[0.1, 0], [-0.1, 0], [0, 0.3], [0, -0.3]])
    projection = principal_components(points, 2)
    np.testing.assert_allclose(projection.apply(np.array([7, 9])), [4, 2])
    np.testing.assert_allclose(projection.shares, [0.9, 0.1])
