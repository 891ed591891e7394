"""Softmax, and its cross-entropy loss."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from lessons.notebooks.checker import Array, Function, returned
from lessons.notebooks.notebook import Check, Faults, Inputs, Notebook, Part, Random, numbers
from lessons.notebooks.practice import first_weights

SIZES = (2, 3), (4, 4), (5, 2)  # examples and classes
SOFTMAX_FAULTS = "whole-matrix", "wrong-axis", "one-maximum", "overflow"


def solution(faults: Faults) -> Sequence[Function]:
    def softmax(scores: Array) -> Array:
        axis = None if "whole-matrix" in faults else 0 if "wrong-axis" in faults else 1
        if "whole-matrix:rows" in faults:  # each row's own maximum, and one total
            powers = np.exp(scores - scores.max(axis=1, keepdims=True))
            return powers / powers.sum()
        if "overflow" not in faults:
            scores = scores - scores.max(None if "one-maximum" in faults else axis, keepdims=True)
        return np.exp(scores) / np.exp(scores).sum(axis=axis, keepdims=True)

    def softmax_loss(scores: Array, labels: Array) -> tuple[float, Array]:
        chances, right = softmax(scores), np.eye(scores.shape[1], dtype=bool)[labels]
        loss = -np.log(chances[right]).sum() / (1 if "loss-summed" in faults else len(scores))
        return loss, (chances - right) / (1 if "gradient-summed" in faults else len(scores))

    return softmax, softmax_loss


def observe_softmax(code: Any, scores: Array) -> dict[str, Any]:
    return returned(code.softmax(scores), "chances")


def observe_softmax_loss(code: Any, scores: Array, labels: Array) -> dict[str, Any]:
    return returned(code.softmax_loss(scores, labels), "loss", "grad")


def clumps(rng: np.random.Generator, count: int) -> tuple[Array, Array]:
    """Returns points in three clumps, shape (count, 2), and their classes, shape (count,)."""
    labels = np.arange(count) % 3
    centres = np.array([[1.0, 0.0], [-0.5, 0.9], [-0.5, -0.9]])
    return centres[labels] + rng.normal(0, 0.5, (count, 2)), labels


def train(softmax: Function, softmax_loss: Function, seed: int) -> list[float]:
    rng, errors = np.random.default_rng(seed), []
    (x, labels), (new_x, new_labels) = clumps(rng, 90), clumps(rng, 150)
    new_x[0] = 1000, 0  # one value was typed in grams, and the others in kilograms
    w1, b1, w2, b2 = first_weights(rng, 16, 3)
    w2 = w2 / 10
    for _ in range(100):
        hidden = np.maximum(x @ w1 + b1, 0)
        grad = softmax_loss(hidden @ w2 + b2, labels)[1]
        back = grad @ w2.T * (hidden > 0)
        w1, b1 = w1 - 0.05 * x.T @ back, b1 - 0.05 * back.sum(0)
        w2, b2 = w2 - 0.05 * hidden.T @ grad, b2 - 0.05 * grad.sum(0)
        chances = softmax(np.maximum(new_x @ w1 + b1, 0) @ w2 + b2)
        errors.append(float(np.mean((chances - np.eye(3)[new_labels]) ** 2)))
    return errors


def _small(random: Random, case: int) -> Inputs:
    return {"scores": numbers(random, *SIZES[case])}


def _large(random: Random, case: int) -> Inputs:
    return {"scores": numbers(random, *SIZES[case]) + 1000}


def _spread_out(random: Random, case: int) -> Inputs:
    """Raises every score in the first case, and one class's in the others."""
    if not case:
        return _large(random, case)
    raised = np.arange(SIZES[case][1]) == case - 1
    return {"scores": numbers(random, *SIZES[case]) + 1000 * raised}


def _far_apart(random: Random, case: int) -> Inputs:
    rows = np.arange(SIZES[case][0])[:, None]
    return {"scores": numbers(random, *SIZES[case]) + 1000 * (rows % 3 - 1)}


def _labelled(scores: Inputs, random: Random) -> Inputs:
    rows, classes = scores["scores"].shape
    return scores | {"labels": random.randint(classes, size=rows)}


def _usual_loss(random: Random, case: int) -> Inputs:
    return _labelled(_small(random, case), random)


def _large_loss(random: Random, case: int) -> Inputs:
    return _labelled((_far_apart if case else _large)(random, case), random)


NOTEBOOK = Notebook(
    name="softmax",
    lab="loss",
    parts=[
        Part(
            "softmax",
            [
                Check("chances", ("chances",), _small),
                Check("large", ("chances",), _spread_out),
                Check("far-apart", ("chances",), _far_apart),
            ],
            [*SOFTMAX_FAULTS, "whole-matrix:rows"],
        ),
        Part(
            "softmax_loss",
            [
                Check("loss", ("loss",), _usual_loss),
                Check("grad", ("grad",), _usual_loss),
                Check("large-loss", ("loss", "grad"), _large_loss),
            ],
            [*SOFTMAX_FAULTS, "whole-matrix:rows", "loss-summed", "gradient-summed"],
        ),
    ],
    solution=solution,
    observers=[observe_softmax, observe_softmax_loss],
    train=train,
    helpers=[clumps, first_weights],
)
