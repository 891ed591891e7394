"""Small random problems for the engine's tests."""

import numpy as np

from engine.data.datasets import Dataset, Split, encode_classes
from engine.mlp.hyperparameters import Streams
from engine.mlp.network import backward, forward
from engine.mlp.parameters import Architecture, initialize, split_into_layers
from engine.parts import dropout
from engine.parts.losses import LOSSES

OUTPUTS = {"two-class": 1, "many-class": 3, "regression": 1}


def examples(task, count, rng):
    x = rng.standard_normal((count, 4))
    if task == "regression":
        return Split(x, x[:, :1] * x[:, 1:2])
    classes = max(2, OUTPUTS[task])
    return Split(x, encode_classes(x[:, :classes].argmax(axis=1), classes))


def dataset(task="two-class", count=24):
    rng = np.random.default_rng(5)
    return Dataset(task, *(examples(task, count, rng) for _ in range(3)), tuple("abcd"))


def architecture(task="two-class", activation="relu", batch_norm=False):
    return Architecture((4, 6, 5, OUTPUTS[task]), activation, batch_norm)


def streams(seed):
    return Streams.split(np.random.default_rng(seed))


def problem(task, activation, batch_norm):
    """A network with no parameter at its first value, a batch, and a gate for every layer."""
    rng = np.random.default_rng(1)
    network = initialize(architecture(task, activation, batch_norm), [rng])
    network.flat += 0.2 * rng.standard_normal(network.flat.shape)
    x, y = examples(task, 7, rng)
    rates = [np.full(width, p) for width, p in ((4, 0.2), (6, 0.3), (5, 0.4))]
    gates = [dropout.training_gate(dropout.draw_mask(rng, 7, p), p)[None] for p in rates]
    return network, Split(x[None], y[None]), gates


def loss_and_gradient(network, task, batch, gates):
    traces = forward(network, batch.x, gates, training=True)
    outputs, loss = traces[-1].outputs, LOSSES[task]
    gradient = np.zeros_like(network.flat)
    layers = split_into_layers(network.architecture, gradient)
    backward(network, traces, loss.gradient(outputs, batch.y), layers, gates)
    return loss.value(outputs, batch.y)[0], gradient[0]


def finite_differences(loss, values, nudge=1e-6):
    """d loss() / d values, by nudging each of them in place."""
    slopes = np.zeros_like(values)
    for index, value in np.ndenumerate(values.copy()):
        values[index] = value + nudge
        above = loss()
        values[index] = value - nudge
        slopes[index] = (above - loss()) / (2 * nudge)
        values[index] = value
    return slopes
