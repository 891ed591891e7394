from itertools import islice

import numpy as np
import pytest

from engine.embeddings.vectors import count_pairs, learn_vectors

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
