"""Dropout, forward and backward. Masks are random, so the checks look at their properties."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from lessons.notebooks.checker import Array, Function, returned
from lessons.notebooks.notebook import Check, Faults, Inputs, Notebook, Part, Random
from lessons.notebooks.practice import first_weights, moons, yes_no_loss

RATES = (0.2, 0.25, 0.3), (0.7, 0.75, 0.8), (0.35, 0.4, 0.6, 0.65)  # 0.5 would hide mistakes
MANY = 10_000  # so many that chance stays at least 5 standard errors inside each slack


def solution(faults: Faults) -> Sequence[Function]:
    def scale(p: float, where: str) -> float:
        others = {
            f"fixed-half:{where}": 2,
            f"keep-for-drop:{where}": 1 / p,
            f"scaled-down:{where}": 1 - p,
            "no-scaling" if where == "scale" else "no-scale-back": 1,
            "scaled-twice" if where == "back" else "": (1 - p) ** -2,
        }
        return next((others[each] for each in faults if each in others), 1 / (1 - p))

    def forward(x: Array, p: float, rng: np.random.Generator, training: bool) -> tuple[Array, ...]:
        if not training and "on-at-test" not in faults:
            factors = {"scaled-at-test:down": 1 - p, "scaled-at-test:up": 1 / (1 - p)}
            return x * next((factors[e] for e in faults if e in factors), 1), np.ones_like(x)
        rate = 1 - p if "keep-for-drop" in faults else 0.5 if "fixed-half" in faults else p
        shapes = {"one-mask": (1, x.shape[1]), "whole-examples": (len(x), 1)}
        shape = next((shapes[each] for each in faults if each in shapes), x.shape)
        rng = np.random.default_rng(0) if "same-mask" in faults else rng
        if "randn:above" in faults or "randn:below" in faults:
            drawn = rng.standard_normal(shape)
            mask = drawn > rate if "randn:above" in faults else drawn < 1 - rate
        else:
            mask = rng.random(shape) > rate
        return x * (1 if "none-dropped" in faults else mask) * scale(p, "scale"), mask

    def backward(grad: Array, mask: Array, p: float) -> Array:
        return grad * (1 if "no-mask-back" in faults else mask) * scale(p, "back")

    return forward, backward


def dropped(code: Any, shape: Array, p: float, rng: Any, training: bool = True) -> Any:
    """Returns each output ÷ its input, and the mask. No input is 0, and some are negative."""
    x = np.resize([1.5, -0.73, 0.47, 2.0, -1.1, 0.9, 1.3], tuple(shape))
    out, mask = returned(code.dropout_forward(x.copy(), p, rng, training), "out", "mask").values()
    if np.shape(out) != x.shape:
        raise ValueError(f"out has the shape {np.shape(out)}, and x has {x.shape}")
    return out / x, mask


def extremes(values: Array) -> list[float]:
    return [values.min(), values.max()] if values.size else []


def observe_dropout_forward(code: Any, shape_of_x: Array, p: float, training: bool) -> Any:
    rng = np.random.default_rng(1)
    factors, again = (dropped(code, shape_of_x, p, rng, training)[0] for _ in range(2))
    off = factors == 0

    def is_copy(one: Array, other: Array) -> bool:
        return bool(np.all(one == other))

    # Where whole examples are dropped, their share shows only among many examples.
    is_by_example = is_copy(off[:, :1], off)
    counted = dropped(code, shape_of_x[::-1], p, rng, training)[0] if is_by_example else factors
    return {
        "the share of outputs that are 0": np.mean(counted == 0),
        "output ÷ input where kept, least and most": extremes(factors[~off]),
        "whether examples, neurons or calls share a mask (1) or not (0)": [
            is_copy(off[:1], off) and not is_copy(off[:, :1], off),
            is_copy(off[:, :1], off) and not is_copy(off[:1], off),
            is_copy(off, again == 0) if 0 < off.mean() < 1 else -1 - off.mean(),
        ],
        "output ÷ input, the least": factors.min(),
        "whether all outputs are treated alike (1) or not (0)": np.ptp(factors) < 1e-4,
    }


def observe_dropout_backward(code: Any, shape_of_x: Array, p: float, training: bool) -> Any:
    factors, mask = dropped(code, shape_of_x, p, np.random.default_rng(1), training)
    if np.all(factors) or not np.any(factors):
        raise ValueError("dropout_forward must drop some outputs and keep some, so mend that first")
    grad = np.resize([0.6, -1.2, 1.7, 0.8, -0.5], factors.shape)
    passed = returned(code.dropout_backward(grad.copy(), mask, p), "dx")["dx"] / grad
    return {
        "result ÷ grad where dropped, least and most": extremes(passed[factors == 0]),
        "result ÷ grad where kept, least and most": extremes(passed[factors != 0]),
    }


def train(dropout_forward: Function, dropout_backward: Function, seed: int) -> list[float]:
    rng, losses, p = np.random.default_rng(seed), [], 0.3
    (x, y), (new_x, new_y) = moons(rng, 100), moons(rng, 100)
    w1, b1, w2, b2 = first_weights(rng, 24)
    for _ in range(400):
        hidden = np.maximum(x @ w1 + b1, 0)
        out, mask = dropout_forward(hidden.copy(), p, rng, True)
        grad = yes_no_loss(out @ w2 + b2, y)[1]
        back = dropout_backward(grad @ w2.T, mask, p) * (hidden > 0)
        w1, b1 = w1 - 0.5 * x.T @ back, b1 - 0.5 * back.sum(0)
        w2, b2 = w2 - 0.5 * out.T @ grad, b2 - 0.5 * grad.sum(0)
        out, _ = dropout_forward(np.maximum(new_x @ w1 + b1, 0), p, rng, False)
        losses.append(yes_no_loss(out @ w2 + b2, new_y)[0])
    return losses


def _check(name: str, *names: str, shape: tuple[int, int] = (40, 50), slack: float = 0) -> Check:
    def inputs(random: Random, case: int) -> Inputs:
        return {"shape_of_x": shape, "p": random.choice(RATES[case]), "training": name != "testing"}

    return Check(name, names, inputs, slack)


SCALES = "fixed-half", "keep-for-drop", "scaled-down"
NOTEBOOK = Notebook(
    name="dropout",
    lab="dropout",
    parts=[
        Part(
            "dropout_forward",
            [_check("share", "the share of outputs that are 0", shape=(2, MANY), slack=0.035)],
            ["keep-for-drop", "fixed-half", "randn:above", "randn:below", "none-dropped"],
        ),
        Part(
            "dropout_forward",
            [_check("scale", "output ÷ input where kept, least and most")],
            ["no-scaling", *(f"{each}:scale" for each in SCALES)],
        ),
        Part(
            "dropout_forward",
            [_check("own", "whether examples, neurons or calls share a mask (1) or not (0)")],
            ["one-mask", "whole-examples", "same-mask", "none-dropped"],
        ),
        Part(
            "dropout_forward",
            [
                _check(
                    "testing",
                    "output ÷ input, the least",
                    "whether all outputs are treated alike (1) or not (0)",
                )
            ],
            ["on-at-test", "scaled-at-test:down", "scaled-at-test:up"],
        ),
        Part(
            "dropout_backward",
            [
                _check("blocked", "result ÷ grad where dropped, least and most"),
                _check("passed", "result ÷ grad where kept, least and most"),
            ],
            ["no-mask-back", "no-scale-back", "scaled-twice", *(f"{e}:back" for e in SCALES)],
        ),
    ],
    solution=solution,
    observers=[dropped, extremes, observe_dropout_forward, observe_dropout_backward],
    train=train,
    helpers=[moons, first_weights, yes_no_loss],
    calls={"dropout_backward": "dropout_forward"},
)
