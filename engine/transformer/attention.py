"""Attention: each token fetches a mix of the other tokens' values.

A token's query says what it looks for, its key says what it can be found by, and its value is
what it hands over. All three have the shape (..., tokens, size), with a leading axis for heads.
"""

import math
from typing import NamedTuple

import numpy as np

from engine.arrays import Array
from engine.parts.losses import softmax


class Trace(NamedTuple):
    queries: Array
    keys: Array
    values: Array
    weights: Array  # (..., queries, keys): how much each token takes from each. A row sums to 1
    outputs: Array


def match(queries: Array, keys: Array) -> Array:
    """query . key / sqrt(size), for every pair. Longer vectors would otherwise score higher."""
    return queries @ keys.mT / math.sqrt(keys.shape[-1])


def hide_the_future(scores: Array) -> Array:
    """The causal mask: a later token scores minus infinity, so softmax gives it no weight.

    Where there are fewer queries than keys, the queries are those of the last tokens.
    """
    queries, keys = scores.shape[-2:]
    return np.where(np.tri(queries, keys, keys - queries, dtype=bool), scores, -np.inf)


def forward(queries: Array, keys: Array, values: Array, *, causal: bool = True) -> Trace:
    """softmax(queries @ keys.T / sqrt(size)) @ values"""
    scores = match(queries, keys)
    weights = softmax(hide_the_future(scores) if causal else scores)
    return Trace(queries, keys, values, weights, weights @ values)


def backward(trace: Trace, gradient: Array) -> tuple[Array, Array, Array]:
    """Returns the gradients of the queries, keys and values, from that of the outputs."""
    queries, keys, values, weights, _ = trace
    of_weights = gradient @ values.mT
    # Softmax: a weight can only grow at the cost of the others in its row.
    of_scores = weights * (of_weights - (of_weights * weights).sum(axis=-1, keepdims=True))
    of_scores /= math.sqrt(keys.shape[-1])
    return of_scores @ keys, of_scores.mT @ queries, weights.mT @ gradient


def split_heads(x: Array, heads: int) -> Array:
    """(..., tokens, width) to (..., heads, tokens, size): each head gets a slice of each vector."""
    return x.reshape(*x.shape[:-1], heads, -1).swapaxes(-2, -3)


def join_heads(x: Array) -> Array:
    """Undoes split_heads."""
    *texts, heads, tokens, size = x.shape
    return x.swapaxes(-2, -3).reshape(*texts, tokens, heads * size)
