"""A whole neural network on one page: forward pass, dropout, backward pass and training loop.

It has one hidden layer, and tells two classes apart. x has a row of inputs for each example, and
y has a row with that example's class, 0 or 1. `@` multiplies matrices.
"""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from engine.arrays import Array


@dataclass
class Parameters:
    w1: Array  # the hidden layer's weights, (inputs, neurons)
    b1: Array  # and biases, (neurons,)
    w2: Array  # the output's weights, (neurons, 1)
    b2: Array  # and bias, (1,)


def initialize(inputs: int, neurons: int, rng: Generator) -> Parameters:
    """Draws random weights, so that neurons differ. The more inputs, the smaller each weight."""
    w1 = rng.standard_normal((inputs, neurons)) * np.sqrt(2 / inputs)
    w2 = rng.standard_normal((neurons, 1)) * np.sqrt(2 / neurons)
    return Parameters(w1, np.zeros(neurons), w2, np.zeros(1))


def dropout_gate(examples: int, neurons: int, p: float, rng: Generator) -> Array:
    """Draws 0 for a dropped neuron, with chance p. The rest get 1 / (1 - p), to make up for it."""
    kept = rng.random((examples, neurons), np.float32) >= p
    return kept / (1 - p)


def forward(net: Parameters, x: Array, gate: Array | float = 1.0) -> tuple[Array, Array]:
    """Returns the hidden values and each example's chance of class 1. No gate, no dropout."""
    hidden = np.maximum(0, x @ net.w1 + net.b1) * gate  # ReLU, then dropout
    z = hidden @ net.w2 + net.b2
    return hidden, 1 / (1 + np.exp(-z))  # the sigmoid squeezes z between 0 and 1


def loss(chance: Array, y: Array) -> float:
    """Measures how wrong the network is: the mean of -log(the chance given to the right class)."""
    return float(-np.log(np.where(y == 1, chance, 1 - chance)).mean())


def backward(
    net: Parameters, x: Array, y: Array, gate: Array, hidden: Array, chance: Array
) -> Parameters:
    """Returns d loss / d each parameter, by the chain rule: forward's lines, last to first."""
    d_z = (chance - y) / len(x)  # through the loss and the sigmoid at once
    d_hidden = d_z @ net.w2.T
    d_sum = d_hidden * gate * (hidden > 0)  # a neuron that was dropped or off gets no blame
    return Parameters(w1=x.T @ d_sum, b1=d_sum.sum(axis=0), w2=hidden.T @ d_z, b2=d_z.sum(axis=0))


def train(
    x: Array,
    y: Array,
    rng: Generator,
    neurons: int = 16,
    p: float = 0.2,
    learning_rate: float = 0.1,
    epochs: int = 100,
    batch_size: int = 8,
) -> Parameters:
    """Trains a new network. An epoch is one pass through the examples, a batch at a time."""
    net = initialize(x.shape[1], neurons, rng)
    for _ in range(epochs):
        order = rng.permutation(len(x))
        for first in range(0, len(x), batch_size):
            batch = order[first : first + batch_size]
            gate = dropout_gate(len(batch), neurons, p, rng)
            hidden, chance = forward(net, x[batch], gate)
            gradient = backward(net, x[batch], y[batch], gate, hidden, chance)
            # The gradient points uphill, so take a small step the other way.
            net.w1 -= learning_rate * gradient.w1
            net.b1 -= learning_rate * gradient.b1
            net.w2 -= learning_rate * gradient.w2
            net.b2 -= learning_rate * gradient.b2
    return net
