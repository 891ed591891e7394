"""Learns word vectors from text, by having each word guess the words around it.

This is word2vec's skip-gram model with a full softmax, which a tiny vocabulary can afford.
Each word has two vectors: one that it guesses with, and one for being guessed.
"""

from collections.abc import Iterator, Sequence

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
