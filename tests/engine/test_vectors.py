import numpy as np
import pytest

from engine.embeddings.vectors import cosines, fit_with_the_rest, rank, signed_sum, unit

TABLE = np.random.default_rng(0).normal(size=(60, 9)) * np.arange(1, 61)[:, None]


@pytest.fixture(scope="module")
def oracle():
    vectors = pytest.importorskip("gensim.models").KeyedVectors(9)
    vectors.add_vectors([str(row) for row in range(60)], TABLE)
    return vectors


def test_cosines_agree_with_scikit_learn_also_for_zeros():
    pairwise = pytest.importorskip("sklearn.metrics.pairwise")
    first = np.vstack([TABLE[:5], np.zeros(9)])
    np.testing.assert_allclose(cosines(first, TABLE), pairwise.cosine_similarity(first, TABLE))


@pytest.mark.parametrize("rows", [(0, 1, 2), (59, 3, 30), (7, 50, 8)])
def test_analogies_agree_with_gensim(oracle, rows):
    order, scores = rank(unit(TABLE), signed_sum(TABLE[list(rows)], np.array([1, -1, 1])))
    new = ~np.isin(order, rows)
    a, b, c = map(str, rows)
    words, expected = zip(*oracle.most_similar([a, c], [b], topn=10), strict=True)
    assert order[new][:10].tolist() == list(map(int, words))
    np.testing.assert_allclose(scores[new][:10], expected, atol=1e-6)


def test_the_odd_one_out_agrees_with_gensim(oracle):
    for rows in np.arange(60).reshape(12, 5):
        odd = rows[fit_with_the_rest(TABLE[rows]).argmin()]
        assert str(odd) == oracle.doesnt_match(list(map(str, rows)))


def test_a_vector_is_not_compared_with_itself():
    assert fit_with_the_rest(np.array([[1.0, 0], [2, 0], [0, 3]])).tolist() == [0.5, 0.5, 0]


def test_cosines_ranks_and_analogies_by_hand():
    table = np.array([[-0.5, 0], [3, 4], [0, 0], [8, 6]])
    np.testing.assert_allclose(cosines(table, table[1:2]).ravel(), [-0.6, 1, 0, 0.96])
    order, scores = rank(unit(table), np.array([2.0, 0]))
    assert order.tolist() == [3, 1, 2, 0]
    np.testing.assert_allclose(scores, [0.8, 0.6, 0, -1])
    np.testing.assert_allclose(signed_sum(table, np.array([1, -1, 1, 1])), [-0.8, -0.2])
