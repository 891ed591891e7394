"""The data and the small network that notebooks train. Learners read these functions."""

import numpy as np

from lessons.notebooks.checker import Array


def moons(rng: np.random.Generator, count: int, noise: float = 0.1) -> tuple[Array, Array]:
    """Returns points on two half moons, shape (count, 2), and their classes, shape (count, 1)."""
    angle, y = rng.uniform(0, np.pi, (count, 1)), np.arange(count)[:, None] % 2
    x = np.hstack([np.cos(angle) - 0.5, np.sin(angle) - 0.25]) * (1 - 2 * y)
    return x + rng.normal(0, noise, x.shape), y


def first_weights(rng: np.random.Generator, hidden: int, outputs: int = 1) -> list[Array]:
    """Returns the weights and biases of a hidden layer, and those of the output layer."""
    w1, w2 = rng.normal(0, 1, (2, hidden)), rng.normal(0, hidden**-0.5, (hidden, outputs))
    return [w1, np.zeros(hidden), w2, np.zeros(outputs)]


def yes_no_loss(logits: Array, y: Array) -> tuple[float, Array]:
    """Returns the mean cross-entropy, and its gradient for the logits."""
    chances = 0.5 + 0.5 * np.tanh(logits / 2)  # the sigmoid
    return float(np.mean(np.logaddexp(0, logits) - y * logits)), (chances - y) / len(y)


def loss_and_gradients(weights: list[Array], x: Array, y: Array) -> tuple[float, list[Array]]:
    """Goes forward and backward through a network with one hidden layer."""
    w1, b1, w2, b2 = weights
    hidden = np.maximum(x @ w1 + b1, 0)
    loss, grad = yes_no_loss(hidden @ w2 + b2, y)
    back = grad @ w2.T * (hidden > 0)
    return loss, [x.T @ back, back.sum(0), hidden.T @ grad, grad.sum(0)]
