"""Looks inside a network: its signals, gradients and dead neurons, and its layers merged."""

from typing import Literal, NamedTuple

import numpy as np

from engine.arrays import Array
from engine.data.datasets import Dataset
from engine.mlp.network import backward, forward
from engine.mlp.parameters import Architecture, Network, split_into_layers
from engine.parts.activations import ACTIVATIONS
from engine.parts.batch_norm import EPSILON
from engine.parts.losses import LOSSES
from lessons.activation.functions import FACTS
from lessons.activation.state import Measurement
from lessons.mlp_lab.model import Model
from lessons.mlp_lab.recipe import Recipe

EXAMPLES_AT_ONCE = 256
# Rules of thumb. With everyday learning rates, plain descent stalls or overshoots outside them.
WORKABLE = (1e-5, 100.0)
EDGE = 3  # up to this many times outside them, a dot still touches the chart's band
# A slope below this passes on next to nothing. For a ReLU, only a slope of exactly 0 is below it.
FLAT = 1e-3
LARGEST = 1e150
Diagnosis = Literal["exploding", "vanishing", "borderline", "healthy"]


class Health(NamedTuple):
    """For each hidden layer, a flag for each neuron."""

    dead: list[Array]  # its slope is flat on every training example
    never_positive: list[Array]  # its sum is above 0 on none of them


def measure_layers(model: Model) -> Measurement:
    """Sends one batch forward and backward as in training, with dropout off."""
    x, y = model.data.train
    rows = np.linspace(0, len(x) - 1, min(len(x), EXAMPLES_AT_ONCE)).astype(int)
    network, gates = _in_full_precision(model.network), model.gates.for_testing()
    gradients = split_into_layers(network.architecture, np.zeros_like(network.flat))
    with np.errstate(all="ignore"):
        traces = forward(network, x[rows], gates, training=True)
        from_loss = LOSSES[model.data.task].gradient(traces[-1].outputs, y[rows])
        backward(network, traces, from_loss, gradients, gates)
        signals = [typical_size(each.outputs - each.outputs.mean(axis=1)) for each in traces[:-1]]
        sizes = [typical_size(layer.weights) for layer in gradients[:-1]]
    recipe = model.recipe
    init = recipe.init.capitalize() if recipe.init in ("he", "xavier") else recipe.init
    label = f"{FACTS[recipe.activation].title}, {init} weights"
    label += ", batch norm" if recipe.batch_norm else ""
    return Measurement(label=label, signals=tuple(signals), gradients=tuple(sizes))


def diagnose_gradients(measurement: Measurement) -> Diagnosis:
    smallest, largest = min(measurement.gradients), max(measurement.gradients)
    if largest > EDGE * WORKABLE[1]:
        return "exploding"
    if smallest < WORKABLE[0] / EDGE:
        return "vanishing"
    return "healthy" if WORKABLE[0] <= smallest <= largest <= WORKABLE[1] else "borderline"


def plain_verdict(recipe: Recipe, data: Dataset) -> Diagnosis:
    """Diagnoses the first weights as they would be without batch normalization."""
    plain = Model.untrained(recipe.changed(batch_norm=False), data)
    return diagnose_gradients(measure_layers(plain))


def check_health(model: Model) -> Health:
    """Finds dead neurons over all the training examples, a few at a time to spare memory."""
    network, x = _in_full_precision(model.network), model.data.train.x
    slope, gates = ACTIVATIONS[model.recipe.activation].slope, model.gates.for_testing()
    health = Health(*([np.ones(width, bool) for width in model.recipe.layers] for _ in range(2)))
    with np.errstate(all="ignore"):
        for first in range(0, len(x), EXAMPLES_AT_ONCE):
            traces = forward(network, x[first : first + EXAMPLES_AT_ONCE], gates)
            for trace, dead, never_positive in zip(traces, *health, strict=False):
                dead &= (np.abs(slope(trace.z, trace.outputs)[0]) < FLAT).all(axis=0)
                never_positive &= (trace.z[0] <= 0).all(axis=0)
    return health


def count(flags: list[Array]) -> int:
    return sum(int(layer.sum()) for layer in flags)


def _in_full_precision(network: Network) -> Network:
    """Copies it in float64, which also keeps a measurement from moving the running statistics."""
    return Network(
        network.architecture, network.flat.astype(float), network.statistics.astype(float)
    )


def typical_size(values: Array) -> float:
    """Returns the root mean square."""
    size = np.sqrt(np.mean(np.square(values, dtype=float)))
    return float(size) if size < LARGEST else LARGEST


def collapse(model: Model) -> Model:
    """Merges the layers as at test time: (x A + a) B + b  is  x (A B) + (a B + b), and so on."""
    sizes = model.network.architecture.sizes
    weights, biases = np.eye(sizes[0]), np.zeros((1, sizes[0]))
    gates = model.gates.for_testing()
    for depth, (layer, gate) in enumerate(zip(model.network.layers, gates, strict=True)):
        matrix, shift = layer.weights[0].astype(float), layer.biases[0]
        if gate is not None:
            matrix = gate[0].T * matrix
        if layer.gains is not None:
            mean, variance = model.network.running[depth]
            scale = layer.gains[0] / np.sqrt(variance[0] + EPSILON)
            matrix, shift = matrix * scale, shift - mean[0] * scale
        weights, biases = weights @ matrix, biases @ matrix + shift
    network = Network.zeros(Architecture((sizes[0], sizes[-1]), "linear"), 1)
    network.layers[0].weights[0], network.layers[0].biases[0] = weights, biases
    recipe = model.recipe.changed(layers=(), layer_dropout=(), input_dropout=0, batch_norm=False)
    return Model(recipe, model.data, network)
