import numpy as np

from engine.mlp.parameters import Architecture
from engine.parts import dense
from engine.parts.optimizers import SGD


def through_layer(rows, inputs, neurons):
    layer = dense.Dense(np.ones((int(neurons), int(inputs))), np.ones(int(neurons)))
    return dense.forward(layer, np.ones((int(rows), int(inputs))))


def one_cell(n):
    layer = dense.Dense(np.array([[n["u"], n["v"]]]), np.array([n["bias"]]))
    return dense.forward(layer, np.array([[n["a"], n["b"]]])).item()


def third_step(n):
    weight = np.zeros(1)
    SGD(weight, n["rate"]).step(np.cumsum([n["a"], n["b"], n["c"]])[-1:])
    return -weight.item()


ANSWERS = {
    "output-count": lambda n: through_layer(n["rows"], n["inputs"], n["neurons"]).size,
    "parameters": lambda n: Architecture((n["inputs"], n["neurons"])).parameter_count,
    "one-cell": one_cell,
    "read-error": lambda n: len(np.ones((int(n["rows"]), int(n["columns"])))[0]),
    "pile": third_step,
    "steps": lambda n: len(range(0, int(n["rows"]), int(n["batch"]))) * n["epochs"],
    "broadcast-count": lambda n: (np.ones((int(n["n"]), 1)) - np.ones(int(n["n"]))).size,
}
