import numpy as np
import pytest
from numpy.testing import assert_allclose

from engine.embeddings.tsne import closeness, gradient, tsne

RNG = np.random.default_rng(0)
POINTS = RNG.normal(size=(4, 10)).repeat(20, axis=0) * 2 + RNG.normal(size=(80, 10))


def loss(places, wanted):
    pairs = ~np.eye(len(places), dtype=bool)
    near = 1 / (1 + ((places[:, None] - places) ** 2).sum(axis=-1)[pairs])
    return np.sum(wanted[pairs] * np.log(wanted[pairs].clip(1e-300) / (near / near.sum())))


def test_the_gradient_agrees_with_finite_differences():
    wanted, places = closeness(POINTS[::8], 3), np.random.default_rng(1).normal(size=(10, 2))
    nudges = 1e-6 * np.eye(20).reshape(20, 10, 2)
    slopes = [(loss(places + n, wanted) - loss(places - n, wanted)) / 2e-6 for n in nudges]
    assert_allclose(gradient(places, wanted).ravel(), slopes, atol=1e-7)


@pytest.mark.parametrize("perplexity", [2, 15, 50])
def test_closeness_agrees_with_scikit_learn(perplexity):
    theirs = pytest.importorskip("sklearn.manifold._t_sne")
    far = ((POINTS[:, None] - POINTS) ** 2).sum(axis=-1)
    ours = closeness(POINTS, perplexity)[np.triu_indices(80, 1)]
    assert_allclose(ours, theirs._joint_probabilities(far, perplexity, 0), atol=1e-6)


def test_the_map_is_about_as_good_as_scikit_learns():
    theirs = pytest.importorskip("sklearn.manifold").TSNE(
        perplexity=15, method="exact", init="random", random_state=0
    )
    wanted = closeness(POINTS, 15)
    ours = tsne(wanted, np.random.default_rng(0))
    assert loss(ours, wanted) < 1.15 * loss(theirs.fit_transform(POINTS), wanted)
