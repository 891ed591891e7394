import numpy as np

from engine.embeddings.one_class import fit_mean, threshold_from
from lessons.is_it_einstein.scanner import Trial, tally


def errors(his, found, others, let_in):
    return tally(
        [Trial("", True, 0, "yes" if n < found else "no") for n in range(int(his))]
        + [Trial("", False, 0, "yes" if n < let_in else "no") for n in range(int(others))]
    )


def distance(n):
    return fit_mean(np.array([[n["x"], n["y"]]])).distances(np.array([[n["a"], n["b"]]]))[0]


def reject_rate(n):
    counts = errors(n["his"], n["found"], n["others"], n["let_in"])
    return counts["false_rejects"] / counts["einstein_photos"]


def accept_rate(n):
    counts = errors(1, 1, 14, n["accepted"])
    return counts["false_accepts"] / counts["other_photos"]


ANSWERS = {
    "distance": distance,
    "crowd": lambda n: len(range(0, int(n["crowd"]), int(n["odds"]))),
    "reject-rate": reject_rate,
    "own-threshold": lambda n: (
        n["face"] - threshold_from(n["mean"] + n["spread"] * np.array([-1, 1]))
    ),
    "read-bars": accept_rate,
}
