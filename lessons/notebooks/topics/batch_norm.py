"""Batch normalization, forward and backward."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from lessons.notebooks.checker import Array, Function, returned
from lessons.notebooks.notebook import Check, Faults, Inputs, Notebook, Part, Random, numbers
from lessons.notebooks.practice import first_weights, moons, yes_no_loss

SIZES = (3, 2), (4, 4), (6, 3)  # examples and neurons
EPSILONS = 0.1, 0.05, 0.2  # large, so that a misplaced one shows
RUNNING = "running_mean", "running_var"
SPREAD_FAULTS = "epsilon-twice:inside", "epsilon-twice:outside", "epsilon-outside", "no-root"


def solution(faults: Faults) -> Sequence[Function]:
    def spread(var: Array, eps: float) -> Array:
        if "no-root" in faults:
            return var + eps
        inside = ("epsilon-outside" not in faults) + ("epsilon-twice:inside" in faults)
        outside = bool({"epsilon-outside", "epsilon-twice:outside"} & {*faults})
        return np.sqrt(var + inside * eps) + outside * eps

    def forward(x: Array, gamma: Array, beta: Array, *given: Any) -> tuple[Array, ...]:
        running_mean, running_var, training, momentum, eps = given
        mean, var = running_mean, running_var
        if training or "batch-at-test" in faults:
            mean, var = x.mean(0), x.var(0, ddof=int("sample-variance" in faults))
        if training or "updated-at-test" in faults:
            share = 1 - momentum if "momentum-swapped" in faults else momentum
            kept = x.var(0, ddof=int("unbiased" in faults))
            kept = kept + eps * ("epsilon-twice:stored" in faults)
            running_mean = running_mean + share * (x.mean(0) - running_mean)
            running_var = running_var + share * (kept - running_var)
        return gamma * (x - mean) / spread(var, eps) + beta, running_mean, running_var

    def backward(grad: Array, x: Array, gamma: Array, eps: float) -> tuple[Array, ...]:
        s = spread(x.var(0), eps)
        normal, g = (x - x.mean(0)) / s, grad if "no-gamma" in faults else grad * gamma
        if "fixed-statistics" not in faults:
            g = g - g.mean(0) - normal * (g * normal).mean(0)
        count = len(x) if "averaged" in faults else 1
        return g / s, (grad * normal).sum(0) / count, grad.sum(0) / count

    return forward, backward


def observe_batch_norm_forward(code: Any, **given: Any) -> dict[str, Any]:
    before = [given["running_mean"].copy(), given["running_var"].copy()]
    found = returned(code.batch_norm_forward(*given.values()), "out", "running_mean", "running_var")
    after = [np.ravel(found["running_mean"]), np.ravel(found["running_var"])]
    return {**found, "whether they changed (1) or not (0)": not np.allclose(before, after)}


def observe_batch_norm_backward(code: Any, **given: Any) -> dict[str, Any]:
    return returned(code.batch_norm_backward(*given.values()), "dx", "dgamma", "dbeta")


def train(batch_norm_forward: Function, batch_norm_backward: Function, seed: int) -> list[float]:
    rng, losses = np.random.default_rng(seed), []
    (points, classes), (new_x, new_y) = moons(rng, 100), moons(rng, 40)
    w1, beta, w2, b2 = first_weights(rng, 16)
    gamma, running = np.ones(16), [np.zeros(16), np.ones(16)]
    for _ in range(60):
        rows = rng.choice(100, 32, replace=False)
        x, y = points[rows], classes[rows]
        out, *running = batch_norm_forward(x @ w1, gamma, beta, *running, True, 0.1, 1e-5)
        hidden = np.maximum(out, 0)
        grad = yes_no_loss(hidden @ w2 + b2, y)[1]
        dx, dgamma, dbeta = batch_norm_backward(grad @ w2.T * (out > 0), x @ w1, gamma, 1e-5)
        w1, gamma, beta = w1 - x.T @ dx, gamma - np.ravel(dgamma), beta - np.ravel(dbeta)
        w2, b2 = w2 - hidden.T @ grad, b2 - grad.sum(0)
        pairs = np.split(new_x[np.argsort(new_x[:, 0])] @ w1, 20)  # two that lie near each other
        outs = [batch_norm_forward(e, gamma, beta, *running, False, 0.1, 1e-5)[0] for e in pairs]
        logits = np.maximum(np.vstack(outs), 0) @ w2 + b2
        losses.append(yes_no_loss(logits, new_y[np.argsort(new_x[:, 0])])[0])
    return losses


def _forward(random: Random, case: int, *, training: bool) -> Inputs:
    rows, neurons = SIZES[case]
    drawn = {name: numbers(random, neurons) for name in ("gamma", "beta", *RUNNING)}
    drawn["running_var"] = np.abs(drawn["running_var"])
    settings = {"training": training, "momentum": (0.1, 0.3, 0.2)[case], "eps": EPSILONS[case]}
    return {"x": numbers(random, rows, neurons), **drawn, **settings}


def _backward(random: Random, case: int) -> Inputs:
    drawn = {name: numbers(random, *SIZES[case]) for name in ("grad", "x")}
    return {**drawn, "gamma": numbers(random, SIZES[case][1]), "eps": EPSILONS[case]}


_training, _testing = partial(_forward, training=True), partial(_forward, training=False)
NOTEBOOK = Notebook(
    name="batch-norm",
    lab="activation",
    parts=[
        Part(
            "batch_norm_forward",
            [Check("training", ("out",), _training)],
            [*SPREAD_FAULTS, "sample-variance"],
        ),
        Part(
            "batch_norm_forward",
            [Check("running", RUNNING, _training)],
            ["momentum-swapped", "epsilon-twice:stored", "unbiased"],
        ),
        Part(
            "batch_norm_forward",
            [Check("testing", ("out",), _testing)],
            [*SPREAD_FAULTS, "batch-at-test", "sample-variance"],
        ),
        Part(
            "batch_norm_forward",
            [Check("kept", ("whether they changed (1) or not (0)",), _testing)],
            ["updated-at-test"],
        ),
        Part(
            "batch_norm_backward",
            [Check(name, (name,), _backward) for name in ("dx", "dgamma", "dbeta")],
            [*SPREAD_FAULTS, "no-gamma", "fixed-statistics", "averaged"],
        ),
    ],
    solution=solution,
    observers=[observe_batch_norm_forward, observe_batch_norm_backward],
    train=train,
    helpers=[moons, first_weights, yes_no_loss],
)
