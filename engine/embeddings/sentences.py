"""A BERT encoder, which turns a sentence's tokens into one vector. Weights have BERT's names."""

import math
from collections.abc import Mapping

import numpy as np

from engine.arrays import Array
from engine.parts.activations import gelu

WORD_TABLE = "embeddings.word_embeddings.weight"
EPSILON = 1e-12

Weights = Mapping[str, Array]


def encode(weights: Weights, tokens: Array, heads: int) -> Array:
    """Returns the mean of each sentence's last layer, scaled to length 1.

    tokens: (sentences, length) ids, without padding. The result is (sentences, width).
    """
    x = (
        weights[WORD_TABLE][tokens]
        + weights["embeddings.position_embeddings.weight"][: tokens.shape[1]]
        + weights["embeddings.token_type_embeddings.weight"][0]
    )
    x = _normalize(weights, "embeddings", x)
    for layer in range(sum(name.endswith("query.weight") for name in weights)):
        at = f"encoder.layer.{layer}"
        mixed = _attend(weights, f"{at}.attention.self", x, heads)
        x = x + _dense(weights, f"{at}.attention.output.dense", mixed)
        x = _normalize(weights, f"{at}.attention.output", x)
        hidden = gelu(_dense(weights, f"{at}.intermediate.dense", x))
        x = _normalize(weights, f"{at}.output", x + _dense(weights, f"{at}.output.dense", hidden))
    mean = x.mean(axis=1)
    return mean / np.linalg.norm(mean, axis=1, keepdims=True)


def _attend(weights: Weights, name: str, x: Array, heads: int) -> Array:
    """softmax(Q Kᵀ / √d) V for each head, side by side."""
    query, key, value = (
        _dense(weights, f"{name}.{part}", x).reshape(*x.shape[:2], heads, -1).swapaxes(1, 2)
        for part in ("query", "key", "value")
    )
    scores = query @ key.swapaxes(2, 3) / math.sqrt(key.shape[-1])
    shares = np.exp(scores - scores.max(axis=-1, keepdims=True))
    return (shares / shares.sum(axis=-1, keepdims=True) @ value).swapaxes(1, 2).reshape(x.shape)


def _dense(weights: Weights, name: str, x: Array) -> Array:
    rows = x.reshape(-1, x.shape[-1])  # one large product is quicker than one for each sentence
    return (rows @ weights[f"{name}.weight"].T + weights[f"{name}.bias"]).reshape(*x.shape[:2], -1)


def _normalize(weights: Weights, name: str, x: Array) -> Array:
    standard = (x - x.mean(axis=-1, keepdims=True)) / np.sqrt(x.var(-1, keepdims=True) + EPSILON)
    return standard * weights[f"{name}.LayerNorm.weight"] + weights[f"{name}.LayerNorm.bias"]
