import numpy as np

from engine.data.datasets import accuracy, balancing_weights, mean_absolute_error
from engine.data.detection import Counts


def counts(n):
    sizes = [int(n[name]) for name in ("found", "missed", "alarms")]
    return Counts.at(0.5, np.repeat([1, 0, 1], sizes), np.repeat([True, True, False], sizes))


def labels(zeros, ones):
    return np.repeat([0.0, 1.0], [int(zeros), int(ones)])[:, None]


def weight(n):
    healthy, ill = balancing_weights(labels(n["common"], n["rare"]))
    return ill / healthy


ANSWERS = {
    "precision": lambda n: counts(n).precision,
    "recall": lambda n: counts(n).recall,
    "blind": lambda n: accuracy(np.zeros((1, 1)), labels(n["rows"] - n["fraud"], n["fraud"])),
    "mae": lambda n: mean_absolute_error(n["guess"], np.array([[n[name]] for name in "abc"])),
    "weight": weight,
}
