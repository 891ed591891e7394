"""Measures the real model's heads. Results are cached, since a class asks for the same few."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from engine.arrays import Array
from engine.parts.losses import softmax
from engine.transformer.network import Switches, forward, logits
from engine.transformer.training import surprises
from lessons.language_lab.distilgpt2 import LanguageModel

RANDOM_TOKENS = 15
# Random tokens, said twice. Only copying can predict the second half.
TWICE = 2 * tuple(np.random.default_rng(0).integers(1000, 20000, RANDOM_TOKENS).tolist())
ORDINARY = "She opened the window to let in some fresh air, and then sat down to read a book."
NAMED, NAME_GOES_ON = "Mr Zorblat went home. Later, Mr Zor", "bl"


class Reading(NamedTuple):
    attention: Array  # (layers, heads, tokens, tokens)
    next_scores: Array  # the logits after the last token


@lru_cache(maxsize=16)
def read(model: LanguageModel, tokens: tuple[int, ...], switches: Switches) -> Reading:
    trace = forward(model.transformer, np.array([tokens]), switches)
    return Reading(trace.attention[0], logits(model.transformer, trace.outputs[0, -1]))


def places_of(habit: str, tokens: Sequence[int]) -> Array:
    """Marks where each token would look, in a head with this habit: (tokens, tokens)."""
    ids, count = np.array(tokens), len(tokens)
    marked = np.zeros((count, count), bool)
    if habit == "previous":
        marked |= np.eye(count, k=-1, dtype=bool)
    elif habit == "first":
        marked[1:, 0] = True
    else:  # what followed the same token, earlier on
        marked[:, 1:] = np.tril(ids[:, None] == ids, -1)[:, :-1]
    return marked


def share_of(habit: str, tokens: Sequence[int], attention: Array) -> Array | None:
    """Returns each head's mean attention on the habit's places, or None if the text has none."""
    marked = places_of(habit, tokens)
    rows = marked.any(axis=1).sum()
    return (attention * marked).sum(axis=(-2, -1)) / rows if rows else None


def scores_of(model: LanguageModel, habit: str, switches: Switches) -> Array:
    """Scores every head for a habit, on the random tokens: (layers, heads)."""
    scores = share_of(habit, TWICE, read(model, TWICE, switches).attention)
    assert scores is not None  # they repeat, so each habit has its places
    return scores


def chances(model: LanguageModel, tokens: Sequence[int], switches: Switches) -> Array:
    """Returns each token's chance of coming next."""
    return softmax(read(model, tuple(tokens), switches).next_scores)


def name_chance(model: LanguageModel, switches: Switches) -> float:
    return float(chances(model, model.encode(NAMED), switches)[model.encode(NAME_GOES_ON)[0]])


class Losses(NamedTuple):
    copying: float  # on the repeat of the random tokens, after its first token
    ordinary: float


@lru_cache(maxsize=64)
def losses(model: LanguageModel, switches: Switches) -> Losses:
    def loss(tokens: Sequence[int], start: int) -> float:
        outputs = forward(model.transformer, np.array([tokens[:-1]]), switches).outputs[0, start:]
        scores = logits(model.transformer, outputs)
        return float(surprises(scores, np.array(tokens[start + 1 :])).mean())

    return Losses(loss(TWICE, RANDOM_TOKENS), loss(model.encode(ORDINARY), 0))
