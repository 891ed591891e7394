"""One step of descent with momentum."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from lessons.notebooks.checker import Array, Function, returned
from lessons.notebooks.notebook import Check, Faults, Inputs, Notebook, Part, Random, numbers
from lessons.notebooks.practice import first_weights, loss_and_gradients, moons, yes_no_loss

SHAPES = (2,), (2, 3), (4,)


def solution(faults: Faults) -> Sequence[Function]:
    def step(w: Array, grad: Array, v: Array, lr: float, beta: float) -> tuple[Array, Array]:
        kept, added = beta, 1 - beta if "averaging" in faults else 1
        if "beta-on-gradient:alone" in faults:
            kept, added = 1, beta
        if "beta-on-gradient:swapped" in faults:
            kept, added = 1 - beta, beta
        new = (0 if "velocity-reset" in faults else kept) * v + added * grad
        move = lr * (v if "old-velocity" in faults else new)
        return w + move if "uphill" in faults else w - move, new

    return [step]


def observe_momentum_step(
    code: Any, w: Array, grad_at_each_step: Array, lr: float, beta: float
) -> Any:
    v, path = np.zeros_like(w), []
    for grad in grad_at_each_step:
        w, v = returned(code.momentum_step(w, grad, v, lr, beta), "w", "v").values()
        path.append(np.array(w))
    return {"w after each step": path}


def train(momentum_step: Function, seed: int) -> list[float]:
    rng, losses = np.random.default_rng(seed), []
    (x, y), new, weights = moons(rng, 100), moons(rng, 200), first_weights(rng, 16)
    velocities = [np.zeros_like(each) for each in weights]
    for _ in range(150):
        for at, grad in enumerate(loss_and_gradients(weights, x, y)[1]):
            weights[at], velocities[at] = momentum_step(weights[at], grad, velocities[at], 0.1, 0.9)
        losses.append(loss_and_gradients(weights, *new)[0])
    return losses


def _check(name: str, pushes: int, rests: int) -> Check:
    def inputs(random: Random, case: int) -> Inputs:
        shape = SHAPES[case]
        grads = np.concatenate([numbers(random, pushes, *shape), np.zeros((rests, *shape))])
        settings = {"lr": (0.1, 0.3, 0.2)[case], "beta": (0.9, 0.6, 0.8)[case]}
        return {"w": numbers(random, *shape), "grad_at_each_step": grads, **settings}

    return Check(name, ("w after each step",), inputs)


NOTEBOOK = Notebook(
    name="momentum",
    lab="gradient-descent",
    parts=[
        Part(
            "momentum_step",
            [_check("first", 1, 0), _check("coasting", 1, 2), _check("several", 4, 0)],
            [
                *("velocity-reset", "old-velocity", "uphill", "averaging"),
                *("beta-on-gradient:alone", "beta-on-gradient:swapped"),
            ],
        )
    ],
    solution=solution,
    observers=[observe_momentum_step],
    train=train,
    helpers=[moons, first_weights, yes_no_loss, loss_and_gradients],
)
