"""#gradient-descent's typed answers, from the engine."""

import numpy as np

from engine.gradients.descent import descend
from engine.gradients.surfaces import Quadratic
from engine.parts.dropout import penalty
from engine.parts.optimizers import SGD, Momentum


def update(n):
    optimizer = SGD(np.array([n["w"]]), n["rate"])
    optimizer.step(np.array([n["g"]]))
    return optimizer.parameters[0]


def limit(n):
    """Halves the gap between a rate whose walk ends lower and one whose walk doesn't."""
    ravine, low, high = Quadratic(n["flat"] / 2, n["sharp"] / 2), 0, 1
    for _ in range(20):
        rate = (low + high) / 2
        losses = descend(ravine, SGD(np.array([0.0, 1.0]), rate), 5).losses
        low, high = (rate, high) if losses[-1] < losses[0] else (low, rate)
    return low


def scaled_penalty(n):
    x, weights = np.arange(6.0).reshape(3, 2), np.array([0.5, -2])
    return n["penalty"] * penalty(x, n["factor"] * weights, 0.3) / penalty(x, weights, 0.3)


def speed(n):
    optimizer = Momentum(np.zeros(1), 0.1, n["keep"])
    for gradient in (n["old"], n["g"]):
        optimizer.step(np.array([gradient]))
    return optimizer.velocity[0]


def two_steps(n):
    return descend(Quadratic(1, 1), SGD(np.array([n["x"], 0.0]), n["rate"]), 2).points[-1, 0]


ANSWERS = {
    "update": update,
    "limit": limit,
    "penalty": scaled_penalty,
    "two-steps": two_steps,
    "speed": speed,
}
