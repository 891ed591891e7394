"""Learns word vectors, compares them and projects them. A table of them is (words, size)."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from engine.arrays import Array
from engine.parts.losses import log_softmax
from engine.parts.optimizers import Adam


def count_pairs(sentences: Sequence[Sequence[int]], words: int, window: int) -> Array:
    """counts[a, b] is how often word b stands within `window` places of word a."""
    counts = np.zeros((words, words))
    for sentence in sentences:
        for place, word in enumerate(sentence):
            for later in sentence[place + 1 : place + 1 + window]:
                counts[word, later] += 1
                counts[later, word] += 1
    return counts


def loss_and_gradient(tables: Array, counts: Array) -> tuple[float, Array]:
    """The mean over all pairs of -log p(b | a), where p(b | a) = softmax(vector[a] . guessed[b]).

    This is word2vec's skip-gram with a full softmax, which a tiny vocabulary can afford. Each word
    has two vectors: one that it guesses its neighbours with, and one for being guessed.
    tables and its gradient have the shape (2, words, size).
    """
    vectors, guessed = tables
    shares = counts / counts.sum()
    log_chances = log_softmax(vectors @ guessed.T)
    loss = -(shares * log_chances).sum()
    # How often the model expects each pair, less how often the text has it.
    surplus = shares.sum(axis=1, keepdims=True) * np.exp(log_chances) - shares
    return float(loss), np.stack([surplus @ guessed, surplus.T @ vectors])


def learn_vectors(
    counts: Array, size: int, rate: float, rng: np.random.Generator
) -> Iterator[tuple[float, Array]]:
    """Yields the loss and the vectors: at the random start, then after each epoch, for ever."""
    tables = rng.normal(0, 0.1, (2, len(counts), size))
    optimizer = Adam(tables, rate)
    while True:
        loss, gradient = loss_and_gradient(tables, counts)
        yield loss, tables[0].copy()
        optimizer.step(gradient)


def unit(vectors: Array) -> Array:
    """The same directions at length 1. A vector of zeros stays as it is."""
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return vectors / np.where(lengths > 0, lengths, 1)


def cosines(first: Array, second: Array) -> Array:
    """a . b / (|a| |b|) for each a of first and b of second: 1 is the same direction."""
    return np.clip(unit(first) @ unit(second).T, -1, 1)


def rank(units: Array, target: Array) -> tuple[Array, Array]:
    """The rows of a table of unit vectors, most like the target first, and their cosines."""
    scores = np.clip(units @ unit(target).astype(units.dtype), -1, 1)
    order = np.argsort(-scores, kind="stable")
    return order, scores[order]


def signed_sum(vectors: Array, signs: Array) -> Array:
    """Adds up the vectors, each at length 1. king - man + woman has the signs (1, -1, 1)."""
    return signs @ unit(vectors)


def fit_with_the_rest(vectors: Array) -> Array:
    """Each vector's mean cosine with the others. The odd one out has the lowest."""
    others = ~np.eye(len(vectors), dtype=bool)
    return cosines(vectors, vectors).mean(axis=1, where=others)


class Projection(NamedTuple):
    centre: Array  # (size,)
    directions: Array  # (count, size), at right angles to each other
    shares: Array  # (count,): the share of the points' variance that lies along each direction

    def apply(self, points: Array) -> Array:
        """From the shape (..., size) to (..., count)."""
        return (points - self.centre) @ self.directions.T


def principal_components(points: Array, count: int) -> Projection:
    """Finds the directions along which points, (points, size), differ most. Spare ones are 0."""
    centre = points.mean(axis=0)
    _, spreads, found = np.linalg.svd(points - centre, full_matrices=False)

    # A direction and its opposite are equally good. Pick one, so that pictures don't flip.
    largest = found[np.arange(len(found)), np.abs(found).argmax(axis=1)]
    found = found * np.sign(largest)[:, None]

    directions, shares = np.zeros((count, points.shape[1])), np.zeros(count)
    directions[: len(found)] = found[:count]
    variances = spreads**2
    if variances.sum() > 0:
        shares[: len(found)] = variances[:count] / variances.sum()
    else:
        shares[0] = 1  # the points are all in one place, so nothing is lost
    return Projection(centre, directions, shares)
