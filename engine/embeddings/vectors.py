"""Arithmetic on word vectors. A table of them has the shape (words, size)."""

from typing import NamedTuple

import numpy as np

from engine.arrays import Array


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
    """king - man + woman has the signs (1, -1, 1). Each word counts equally, at length 1."""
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
    """points has the shape (points, size). Where they need fewer directions, the rest are zero."""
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
