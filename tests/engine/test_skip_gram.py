from itertools import islice

import numpy as np
import pytest

from engine.embeddings.vectors import count_pairs, learn_vectors, loss_and_gradient
from tests.support.networks import finite_differences

SENTENCES = [[0, 1, 2, 3], [3, 1, 1], [4, 0, 2, 5, 1]]


def test_pairs_stay_within_the_window_and_the_sentence():
    counts = count_pairs([[0, 1, 2], [3, 0]], words=4, window=1)
    assert counts.tolist() == [[0, 1, 0, 1], [1, 0, 1, 0], [0, 1, 0, 0], [1, 0, 0, 0]]


def test_training_agrees_with_pytorch_on_the_pairs_one_by_one():
    torch = pytest.importorskip("torch")
    pairs = torch.tensor(
        [
            (word, other)
            for sentence in SENTENCES
            for i, word in enumerate(sentence)
            for j, other in enumerate(sentence)
            if 0 < abs(i - j) <= 2
        ]
    )
    tables = torch.tensor(np.random.default_rng(1).normal(0, 0.1, (2, 6, 4)), requires_grad=True)
    optimizer = torch.optim.Adam([tables], lr=0.03)
    learning = learn_vectors(count_pairs(SENTENCES, 6, 2), 4, 0.03, np.random.default_rng(1))
    for loss, vectors in islice(learning, 30):
        scores = tables[0][pairs[:, 0]] @ tables[1].T
        expected = torch.nn.functional.cross_entropy(scores, pairs[:, 1])
        assert loss == pytest.approx(expected.item())
        np.testing.assert_allclose(vectors, tables[0].detach(), atol=1e-8)
        optimizer.zero_grad()
        expected.backward()
        optimizer.step()


def test_the_loss_by_hand():
    # Word 0 gives its two neighbours the odds 1 : 3, and word 1 gives them 1 : 9.
    tables = np.array([[[1], [2]], [[0], [np.log(3)]]])
    loss, _ = loss_and_gradient(tables, np.array([[0, 2], [1, 0]]))
    assert loss == pytest.approx(-(2 * np.log(3 / 4) + np.log(1 / 10)) / 3)


def test_the_gradient_agrees_with_finite_differences():
    tables, counts = np.random.default_rng(0).normal(size=(2, 6, 3)), count_pairs(SENTENCES, 6, 2)
    measured = finite_differences(lambda: loss_and_gradient(tables, counts)[0], tables)
    np.testing.assert_allclose(loss_and_gradient(tables, counts)[1], measured, atol=1e-8)


def test_learning_starts_from_guessing_and_nears_the_texts_own_odds():
    learning = learn_vectors(count_pairs([[0, 1, 2]], 3, 1), 2, 0.1, np.random.default_rng(0))
    losses = [loss for loss, _ in islice(learning, 100)]
    # Half of the pairs start at word 1, which has two neighbours. The others leave no doubt.
    assert (losses[0], losses[-1]) == pytest.approx((np.log(3), np.log(2) / 2), abs=0.02)


def test_the_vectors_given_out_are_those_that_words_guess_with():
    learning = learn_vectors(count_pairs(SENTENCES, 6, 2), 4, 0.1, np.random.default_rng(1))
    guessing, _ = np.random.default_rng(1).normal(0, 0.1, (2, 6, 4))
    np.testing.assert_array_equal(next(learning)[1], guessing)
