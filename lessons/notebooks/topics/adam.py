"""One step of Adam."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from lessons.notebooks.checker import Array, Function, returned
from lessons.notebooks.notebook import Check, Faults, Inputs, Notebook, Part, Random, numbers
from lessons.notebooks.practice import first_weights, loss_and_gradients, moons, yes_no_loss

SHAPES = (2,), (2, 3), (4,)
SETTINGS = (0.1, 0.9, 0.999), (0.3, 0.8, 0.95), (0.2, 0.6, 0.99)


def solution(faults: Faults) -> Sequence[Function]:
    def step(
        w: Array, grad: Array, m: Array, v: Array, t: int, *settings: float
    ) -> tuple[Array, ...]:
        lr, beta1, beta2, eps = settings
        m, v = beta1 * m + (1 - beta1) * grad, beta2 * v + (1 - beta2) * grad**2
        t += ("t-off-by-one:late" in faults) - ("t-off-by-one:early" in faults)
        power = 1 if "no-power" in faults else t
        mean = m if {"no-correction", "no-correction:m"} & {*faults} else m / (1 - beta1**power)
        square = v if {"no-correction", "no-correction:v"} & {*faults} else v / (1 - beta2**power)
        size = square if "no-root" in faults else np.sqrt(square)
        # TensorFlow folds the correction into the rate, which leaves eps beside the plain v.
        share = 1 - beta2 ** max(t, 1)
        forms = {
            "no-epsilon": size,
            "epsilon-elsewhere:inside": np.sqrt(size**2 + eps),
            "epsilon-elsewhere:folded": size + eps / share**0.5,
            "epsilon-elsewhere:both": np.sqrt(size**2 + eps / share),
        }
        w = w - lr * mean / next((forms[each] for each in faults if each in forms), size + eps)
        return (w, mean, square) if "corrected-stored" in faults else (w, m, v)

    return [step]


def observe_adam_step(
    code: Any, w: Array, grad_at_each_step: Array, m: Array, v: Array, **given: Any
) -> Any:
    settings, path = [given[name] for name in ("lr", "beta1", "beta2", "eps")], []
    for t, grad in enumerate(grad_at_each_step, given["first_t"]):
        w, m, v = returned(code.adam_step(w, grad, m, v, t, *settings), "w", "m", "v").values()
        path.append(np.array(w))
    return {"w after each step": path}


def train(adam_step: Function, seed: int) -> list[float]:
    rng, losses = np.random.default_rng(seed), []
    (x, y), new, weights = moons(rng, 100), moons(rng, 200), first_weights(rng, 16)
    m, v = [np.zeros_like(each) for each in weights], [np.zeros_like(each) for each in weights]
    for t in range(1, 101):
        for at, grad in enumerate(loss_and_gradients(weights, x, y)[1]):
            stepped = adam_step(weights[at], grad, m[at], v[at], t, 0.02, 0.9, 0.999, 1e-8)
            weights[at], m[at], v[at] = stepped
        losses.append(loss_and_gradients(weights, *new)[0])
    return losses


def _check(name: str, steps: int, first_t: int = 1, *, is_flat: bool = False) -> Check:
    def inputs(random: Random, case: int) -> Inputs:
        shape, zeros = SHAPES[case], np.zeros(SHAPES[case])
        grads = numbers(random, steps, *shape)
        if is_flat:
            grads[..., 0] = 0
        m, v = numbers(random, *shape), np.abs(numbers(random, *shape))
        before = {"m": m, "v": v} if first_t > 1 else {"m": zeros, "v": zeros}
        settings = dict(zip(("lr", "beta1", "beta2"), SETTINGS[case], strict=True))
        w = numbers(random, *shape)
        return {
            "w": w,
            "grad_at_each_step": grads,
            **before,
            "first_t": first_t,
            **settings,
            "eps": 0.05 if is_flat else 1e-8,
        }

    return Check(name, ("w after each step",), inputs)


NOTEBOOK = Notebook(
    name="adam",
    lab="gradient-descent",
    parts=[
        Part(
            "adam_step",
            [
                *(_check("first", 1), _check("later", 1, 4)),
                *(_check("several", 4), _check("flat", 1, is_flat=True)),
            ],
            [
                *("no-correction", "no-correction:m", "no-correction:v", "no-power"),
                *("t-off-by-one:late", "t-off-by-one:early"),
                *("corrected-stored", "no-root", "no-epsilon"),
                *(f"epsilon-elsewhere:{form}" for form in ("inside", "folded", "both")),
            ],
        )
    ],
    solution=solution,
    observers=[observe_adam_step],
    train=train,
    helpers=[moons, first_weights, yes_no_loss, loss_and_gradients],
)
