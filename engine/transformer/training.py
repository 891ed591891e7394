"""Training: at every position at once, raise the chance of the token that really came next."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from engine.arrays import Array
from engine.parts.losses import log_softmax, softmax
from engine.parts.optimizers import Adam
from engine.transformer.network import ALL_ON, Switches, backward, forward, logits
from engine.transformer.parameters import Transformer

UNSCORED = -1  # the target of a position that doesn't count, such as the padding of a short text


class Batch(NamedTuple):
    tokens: Array  # (texts, tokens)
    targets: Array  # the same shape: the token that follows each, or UNSCORED


def batch_of(texts: Sequence[Sequence[int]]) -> Batch:
    """Makes each token the target of the one before it. Shorter texts are padded at the end."""
    padded = np.full((len(texts), max(map(len, texts))), UNSCORED)
    for row, text in zip(padded, texts, strict=True):
        row[: len(text)] = text
    return Batch(np.maximum(padded[:, :-1], 0), padded[:, 1:])


def surprises(scores: Array, targets: Array) -> Array:
    """-log of the chance that the logits give each scored target. The loss is their mean."""
    scored = targets != UNSCORED
    return -log_softmax(scores[scored])[np.arange(scored.sum()), targets[scored]]


def loss(model: Transformer, batch: Batch, switches: Switches = ALL_ON) -> float:
    scores = logits(model, forward(model, batch.tokens, switches).outputs)
    return float(surprises(scores, batch.targets).mean())


def gradient(model: Transformer, batch: Batch, switches: Switches = ALL_ON) -> Array:
    """d loss / d model.flat. It starts at the logits, as (chances - truth) / scored targets."""
    trace = forward(model, batch.tokens, switches)
    scored = batch.targets != UNSCORED
    errors = softmax(logits(model, trace.outputs))
    errors[scored, batch.targets[scored]] -= 1
    errors[~scored] = 0
    return backward(model, trace, errors / int(scored.sum())).flat


def train(
    model: Transformer, batches: Sequence[Batch], rate: float, switches: Switches = ALL_ON
) -> Iterator[int]:
    """Takes a step of Adam on each batch, at a rate that falls evenly towards 0.

    It changes the model in place, and yields the number of steps so far, so that you can watch.
    """
    optimizer = Adam(model.flat, rate)
    for done, batch in enumerate(batches):
        optimizer.rate = rate * (1 - done / len(batches))
        optimizer.step(gradient(model, batch, switches))
        yield done + 1
