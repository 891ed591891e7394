import numpy as np

from engine.mlp.network import raw_outputs
from engine.mlp.parameters import INITIAL_SPREADS, Architecture, Network
from engine.parts.activations import ACTIVATIONS


def output(activation, x, *layers):
    """Runs a network with one input. Each layer is its weights and its biases."""
    sizes = (1, *(np.size(biases) for _, biases in layers))
    network = Network.zeros(Architecture(sizes, activation), 1)
    for layer, (weights, biases) in zip(network.layers, layers, strict=True):
        layer.weights[...], layer.biases[...] = weights, biases
    return raw_outputs(network, np.array([[x]], float), [None] * len(layers)).item()


def through_sigmoid(n):
    sums = np.log(n["output"] / (1 - n["output"])) + np.array([-1e-5, 1e-5])
    return n["arriving"] * np.diff(ACTIVATIONS["sigmoid"].apply(sums)).item() / 2e-5


def wider(n):
    he = INITIAL_SPREADS["he"]
    return n["size"] * he(7 * n["times"], 7) / he(7, 7)


ANSWERS = {
    "two-layers": lambda n: output("linear", 0, (n["a"], n["bias"]), (n["b"], 0)),
    "relu-layer": lambda n: output("relu", 0, (0, [n["a"], -n["b"], n["c"]]), (n["weight"], 0)),
    "sigmoid-slope": through_sigmoid,
    # A linear chain multiplies by the same amount in both directions.
    "fade": lambda n: output("linear", n["start"], *[(n["factor"], 0)] * int(n["layers"])),
    "wider": wider,
}
