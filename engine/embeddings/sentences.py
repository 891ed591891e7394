"""A BERT encoder, which turns a sentence's tokens into one vector. Weights have BERT's names."""

from collections.abc import Mapping

import numpy as np

from engine.arrays import Array
from engine.parts import dense, layer_norm
from engine.parts.activations import gelu
from engine.transformer import attention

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
    """Applies self-attention. Every token may read every other, so there is no mask."""
    parts = (_dense(weights, f"{name}.{part}", x) for part in ("query", "key", "value"))
    by_head = (attention.split_heads(part, heads) for part in parts)
    return attention.join_heads(attention.forward(*by_head, causal=False).outputs)


def _dense(weights: Weights, name: str, x: Array) -> Array:
    return dense.forward(dense.Dense(weights[f"{name}.weight"], weights[f"{name}.bias"]), x)


def _normalize(weights: Weights, name: str, x: Array) -> Array:
    norm = layer_norm.Norm(weights[f"{name}.LayerNorm.weight"], weights[f"{name}.LayerNorm.bias"])
    return layer_norm.forward(norm, x, EPSILON).outputs
