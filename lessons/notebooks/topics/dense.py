"""A dense layer, forward and backward."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from lessons.notebooks.checker import Array, Function, returned
from lessons.notebooks.notebook import Check, Faults, Inputs, Notebook, Part, Random, numbers
from lessons.notebooks.practice import first_weights, moons, yes_no_loss

SIZES = (2, 3, 4), (4, 4, 4), (5, 2, 3)  # examples, inputs and outputs


def solution(faults: Faults) -> Sequence[Function]:
    def forward(x: Array, w: Array, b: Array) -> Array:
        return x @ w if "no-bias" in faults else x @ w + b

    def backward(grad: Array, x: Array, w: Array) -> tuple[Array, ...]:
        dx, dw, db = grad @ w.T, x.T @ grad, grad.sum(axis=int("bias-axis" in faults))
        if "bias-not-summed" in faults:
            db = grad
        if "bias-averaged" in faults:
            db = db / grad.shape[int("bias-axis" in faults)]
        if "divided-twice:weights" in faults:
            dw = dw / len(x)
        if "divided-twice:both" in faults:
            dw, db = dw / len(x), db / len(x)
        if "divided-twice:all" in faults:
            dx, dw, db = dx / len(x), dw / len(x), db / len(x)
        return dx, dw, db

    return forward, backward


def observe_dense_forward(code: Any, x: Array, w: Array, b: Array) -> dict[str, Any]:
    return returned(code.dense_forward(x, w, b), "out")


def observe_dense_backward(code: Any, grad: Array, x: Array, w: Array) -> dict[str, Any]:
    return returned(code.dense_backward(grad, x, w), "dx", "dw", "db")


def train(dense_forward: Function, dense_backward: Function, seed: int) -> list[float]:
    rng, losses = np.random.default_rng(seed), []
    (x, y), (new_x, new_y), weights = moons(rng, 100), moons(rng, 200), first_weights(rng, 16)
    w1, b1, w2, b2 = weights
    for _ in range(200):
        hidden = np.maximum(dense_forward(x, w1, b1), 0)
        grad = yes_no_loss(dense_forward(hidden, w2, b2), y)[1]
        grad, dw2, db2 = dense_backward(grad, hidden, w2)
        _, dw1, db1 = dense_backward(grad * (hidden > 0), x, w1)
        for at, gradient in enumerate([dw1, db1, dw2, db2]):
            weights[at] -= 0.5 * np.reshape(gradient, weights[at].shape)
        hidden = np.maximum(dense_forward(new_x, w1, b1), 0)
        losses.append(yes_no_loss(dense_forward(hidden, w2, b2), new_y)[0])
    return losses


def _forward(random: Random, case: int) -> Inputs:
    rows, inputs, outputs = SIZES[case]
    shapes = {"x": (rows, inputs), "w": (inputs, outputs), "b": (outputs,)}
    return {name: numbers(random, *shape) for name, shape in shapes.items()}


def _backward(random: Random, case: int) -> Inputs:
    rows, inputs, outputs = SIZES[case]
    shapes = {"grad": (rows, outputs), "x": (rows, inputs), "w": (inputs, outputs)}
    return {name: numbers(random, *shape) for name, shape in shapes.items()}


NOTEBOOK = Notebook(
    name="dense",
    lab="backpropagation",
    parts=[
        Part("dense_forward", [Check("out", ("out",), _forward)], ["no-bias"]),
        Part(
            "dense_backward",
            [Check(name, (name,), _backward) for name in ("dx", "dw", "db")],
            [
                *("bias-averaged", "bias-axis", "bias-not-summed"),
                *("divided-twice:weights", "divided-twice:both", "divided-twice:all"),
            ],
        ),
    ],
    solution=solution,
    observers=[observe_dense_forward, observe_dense_backward],
    train=train,
    helpers=[moons, first_weights, yes_no_loss],
)
