import numpy as np
import pytest
from numpy.testing import assert_allclose

from engine.embeddings.one_class import fit_autoencoder, fit_mean, leave_one_out, threshold_from


def test_leave_one_out_by_hand():
    left_out = leave_one_out(np.array([[0.0, 0], [6, 0], [3, 4]]), fit_mean)
    assert_allclose(left_out, [np.hypot(4.5, 2), np.hypot(4.5, 2), 4])


def test_the_threshold_is_two_deviations_above_the_mean():
    assert threshold_from(np.array([2.0, 8.0])) == 5 + 2 * 3


@pytest.mark.parametrize("scale", [1e-3, 1, 1e3])
def test_the_autoencoder_finds_the_plane_that_pca_finds(scale):
    decomposition = pytest.importorskip("sklearn.decomposition")
    rng = np.random.default_rng(0)
    known, new = np.split(scale * (5 + rng.normal(size=(30, 6)) * [4, 3, 1, 1, 1, 1]), [20])
    pca = decomposition.PCA(2).fit(known)
    misses = np.linalg.norm(new - pca.inverse_transform(pca.transform(new)), axis=1)
    assert_allclose(fit_autoencoder(known, 500, rng).distances(new), misses, rtol=0.02)


def test_a_single_example_leaves_the_autoencoder_nothing_to_learn():
    head = fit_autoencoder(np.array([[1.0, 2.0]]), 10, np.random.default_rng(0))
    assert_allclose(head.distances(np.array([[4.0, 6.0]])), 5, rtol=0.01)


@pytest.mark.parametrize("count", [12, 300])
def test_the_autoencoder_measures_the_distance_from_its_examples_plane(count):
    rng = np.random.default_rng(0)
    known = 50 + rng.normal(size=(count, 3)) * [40, 30, 0]
    head = fit_autoencoder(known, 300, rng)
    assert_allclose(head.distances(np.array([[0, 90, 50], [70, 10, 57]])), [0, 7], atol=0.1)
