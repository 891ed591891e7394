import numpy as np

from engine.embeddings.vectors import cosines, count_pairs, fit_with_the_rest


def analogy(n):
    man, woman, king = np.array([[n["mx"], n["my"]], [n["mx"], n["wy"]], [n["kx"], n["ky"]]])
    return (king + (woman - man))[1]


def stretched(n):
    angle = np.arccos(n["before"])
    return cosines(np.array([n["times"], 0]), np.array([np.cos(angle), np.sin(angle)]))


def odd_score(n):
    similar = [[1, n["a"], n["b"]], [n["a"], 1, n["c"]], [n["b"], n["c"], 1]]
    return fit_with_the_rest(np.linalg.cholesky(similar)).min()


ANSWERS = {
    "sum": analogy,
    "length": stretched,
    "cosine": lambda n: cosines(np.array([n["a"], n["b"]]), np.array([n["c"], n["d"]])),
    "odd-score": odd_score,
    "pairs": lambda n: count_pairs([range(int(n["count"]))], int(n["count"]), 2).sum(),
}
