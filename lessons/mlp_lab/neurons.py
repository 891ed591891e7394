"""What each neuron of a network gives out, over the plane or for the training examples."""

import numpy as np

from engine.arrays import Array
from engine.mlp.network import forward
from lessons.mlp_lab.model import Model

# Outputs that differ by less than this share of their size differ only by rounding.
ROUNDING = 1e-6


@np.errstate(all="ignore")
def responses(model: Model, x: Array) -> list[Array]:
    """Returns (examples, neurons) for the inputs, each hidden layer and the outputs."""
    traces = forward(model.network, x, model.gates.for_testing())
    hidden = (trace.outputs[0] for trace in traces[:-1])
    return [np.nan_to_num(each) for each in (x, *hidden, model.predict(x))]


@np.errstate(all="ignore")
def is_flat(outputs: Array) -> Array:
    """Flags each neuron that gives the same output for all the examples."""
    return np.asarray(np.ptp(outputs, axis=0) <= ROUNDING * np.abs(outputs).max(axis=0))
