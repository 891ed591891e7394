"""Multiplies the layers of a linear network out into one."""

import numpy as np

from engine.mlp.parameters import Architecture, Network
from engine.parts.batch_norm import EPSILON
from lessons.mlp_lab.model import Model


def collapse(model: Model) -> Model:
    """(x A + a) B + b  is  x (A B) + (a B + b), and so on through every layer, at test time."""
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
