"""What becomes of a network whose weights all start at 0."""

from typing import Literal, TypeAlias

import numpy as np

from engine.mlp.parameters import Network

Fate: TypeAlias = Literal["unmoved", "copies", "parted"]

BEFORE = (
    "Every weight starts at 0, so the neurons of a hidden layer all give the same output and get "
    "the same gradient. Train it, and see whether they can learn different things."
)
FATES: dict[Fate, str] = {
    "unmoved": "**Its weights are all still 0.** A weight's gradient is the signal that reaches it "
    "times the gradient that comes back to it, and for every weight one of the two is 0.",
    "copies": "**In each hidden layer, the neurons are still copies of each other.** They started "
    "alike and got the same gradients, so each layer does the work of one neuron.",
    "parted": "Its neurons started alike, but they have come apart. Any difference in how they are "
    "treated can do that, such as dropout or even rounding.",
}


def fate_of(network: Network) -> Fate:
    if not any(layer.weights.any() for layer in network.layers):
        return "unmoved"
    hidden = (layer.weights[0] for layer in network.layers[:-1])
    alike = all(np.allclose(weights, weights[:, :1], atol=1e-6) for weights in hidden)
    return "copies" if alike else "parted"
