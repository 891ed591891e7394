"""t-SNE: places points on a flat map so that each keeps its near neighbours, and little else.

Each pair of points gets a share p of all the closeness in the data, and a share q of that on the
map. Gradient descent moves the map's points until q is like p (van der Maaten and Hinton, 2008).
Every pair is worked out, which suits a few hundred points.
"""

import numpy as np

from engine.arrays import Array

STEPS = 400
# For the first steps, neighbours pull harder, so that clusters form before they spread out.
EARLY_STEPS, EARLY_PULL = 100, 4
MOMENTUM = 0.8


def squared_distances(points: Array) -> Array:
    """|a - b|^2 = |a|^2 + |b|^2 - 2 a . b for each pair, shape (points, points)."""
    lengths = (points**2).sum(axis=1)
    return np.maximum(lengths[:, None] + lengths - 2 * points @ points.T, 0)


def closeness(points: Array, perplexity: float) -> Array:
    """Computes p for each pair, from a bell curve that covers `perplexity` neighbours of a point.

    A crowd gets narrow bells and a loose group wide ones, so the map shows them equally dense.
    """
    far = squared_distances(points)
    others = ~np.eye(len(points), dtype=bool)
    far = (far - far.min(axis=1, where=others, initial=np.inf, keepdims=True)) * others
    far /= far.mean() or 1
    # A binary search for the logarithm of each bell's sharpness.
    log_sharpness = np.zeros((len(points), 1))
    for step in 8 * 0.5 ** np.arange(20):
        scaled = far * np.exp(log_sharpness)
        bells = np.exp(-scaled) * others
        total = bells.sum(axis=1, keepdims=True)
        entropy = np.log(total) + (bells * scaled).sum(axis=1, keepdims=True) / total
        log_sharpness += step * np.sign(entropy - np.log(perplexity))
    shares = bells / total
    return (shares + shares.T) / (2 * len(points))


def gradient(places: Array, wanted: Array) -> Array:
    """d loss / d places, for the loss sum(p log(p / q)), where q is a share of 1 / (1 + d^2)."""
    near = 1 / (1 + squared_distances(places))
    np.fill_diagonal(near, 0)
    # A pair pulls together where p is above q, and pushes apart where it is below.
    pull = (wanted - near / near.sum()) * near
    return 4 * (pull.sum(axis=1, keepdims=True) * places - pull @ places)


def tsne(wanted: Array, rng: np.random.Generator) -> Array:
    """Finds the map's places, shape (points, 2), from closeness() and a random start."""
    wanted = wanted.astype(np.float32)
    places = rng.normal(0, 1e-2, (len(wanted), 2)).astype(np.float32)
    velocity, rate = np.zeros_like(places), len(wanted) / (2 * EARLY_PULL)
    for step in range(STEPS):
        pulling = EARLY_PULL * wanted if step < EARLY_STEPS else wanted
        velocity = MOMENTUM * velocity - rate * gradient(places, pulling)
        places += velocity
    return places.astype(float)
