"""One head of attention, with the causal mask."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from lessons.notebooks.checker import Array, Function, returned
from lessons.notebooks.notebook import Check, Faults, Inputs, Notebook, Part, Random, numbers

SIZES = (3, 2, 1), (5, 3, 2), (4, 4, 3)  # tokens, and the widths of a key and of a value


def solution(faults: Faults) -> Sequence[Function]:
    def attention(q: Array, k: Array, v: Array) -> tuple[Array, Array]:
        widths = {"wrong-width:values": v.shape[1], "wrong-width:tokens": len(k), "no-scale": 1}
        width = next((widths[each] for each in faults if each in widths), k.shape[1])
        scores = q @ k.T / (width if "no-root" in faults else np.sqrt(width))
        seen = np.tri(len(q), dtype=bool)
        seen = seen.T if "past-masked" in faults else seen
        if not {"no-mask", "masked-after"} & {*faults}:
            scores = np.where(seen, scores, 0 if "masked-with-zero" in faults else -np.inf)
        axis = int("wrong-axis" not in faults)
        powers = np.exp(scores - scores.max(axis, keepdims=True))
        weights = powers / powers.sum(axis, keepdims=True)
        weights = weights * seen if "masked-after" in faults else weights
        return weights @ v, weights

    return [attention]


def observe_attention(code: Any, q: Array, k: Array, v: Array) -> dict[str, Any]:
    found = returned(code.attention(q, k, v), "out", "weights")
    weights = np.atleast_2d(found["weights"])
    later, totals = np.triu(weights, 1), weights.sum(axis=1)
    return {**found, "the weights on later tokens": later, "each row's total weight": totals}


def text_of(rng: np.random.Generator) -> tuple[Array, Array]:
    """Returns 6 random letters out of 4, each with its place, and the letter before each."""
    letters = np.eye(4)[rng.integers(4, size=6)]
    return np.hstack([letters, np.eye(6)]), letters[[0, 0, 1, 2, 3, 4]]


def train(attention: Function, seed: int) -> list[float]:
    rng, errors = np.random.default_rng(seed), []
    wq, wk, wv = (rng.normal(0, 0.3, (10, width)) for width in (9, 9, 4))
    new_texts = [text_of(rng) for _ in range(3)]
    for _ in range(60):
        for x, wanted in (text_of(rng) for _ in range(8)):
            q, k, v = x @ wq, x @ wk, x @ wv
            out, weights = attention(q.copy(), k.copy(), v.copy())
            grad = (out - wanted) / 6
            back = grad @ v.T
            back = weights * (back - (back * weights).sum(1, keepdims=True)) / 3
            wq, wk = wq - 8 * x.T @ back @ k, wk - 8 * x.T @ back.T @ q
            wv = wv - x.T @ weights.T @ grad
        misses = [
            attention(x[:end] @ wq, x[:end] @ wk, x[:end] @ wv)[0][-1] - wanted[end - 1]
            for x, wanted in new_texts
            for end in range(2, 7)
        ]
        errors.append(float(np.mean(np.square(misses))))
    return errors


def _inputs(random: Random, case: int) -> Inputs:
    tokens, key, value = SIZES[case]
    widths = {"q": key, "k": key, "v": value}
    drawn = {name: numbers(random, tokens, width) for name, width in widths.items()}
    if case == 1:  # a score of 0 is no masked one
        drawn["k"][1] = 0
    return drawn


NOTEBOOK = Notebook(
    name="attention",
    lab="attention",
    parts=[
        Part(
            "attention",
            [
                Check("weights", ("weights",), _inputs),
                Check("mask", ("the weights on later tokens",), _inputs),
                Check("totals", ("each row's total weight",), _inputs),
                Check("out", ("out",), _inputs),
            ],
            [
                *("wrong-width:values", "wrong-width:tokens", "no-scale", "no-root", "wrong-axis"),
                *("masked-after", "masked-with-zero", "no-mask", "past-masked"),
            ],
        )
    ],
    solution=solution,
    observers=[observe_attention],
    train=train,
    helpers=[text_of],
)
