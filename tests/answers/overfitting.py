import numpy as np

from engine.data.datasets import Dataset, Split, confusion_matrix
from engine.mlp.parameters import Architecture, Layer, Network
from engine.mlp.regularization import add_penalty_gradients
from engine.mlp.training import History
from lessons.mlp_lab.model import baseline_score


def blind_guess(n):
    y = np.eye(3)[np.repeat(range(3), [int(n[name]) for name in "abc"])]
    split = Split(np.zeros_like(y), y)
    return baseline_score(Dataset("many-class", split, split, split, ()))


def recall(n):
    healthy = n["people"] - n["sick"] - n["alarms"]
    counts = np.array([n["found"], n["missed"], n["alarms"], healthy], int)
    truth, flagged = (np.repeat(each, counts)[:, None] for each in ([1, 1, 0, 0], [1, 0, 1, 0]))
    ill = confusion_matrix(flagged.astype(float), truth.astype(float))[1]
    return ill[1] / ill.sum()


def last_epoch(n):
    network = Network.zeros(Architecture((1, 1)), 1)
    history = History(network, 200, np.array([n["wait"]]))
    for epoch in range(200):
        loss = np.array([abs(epoch - n["best"]) / 100])
        history.record(epoch, network, loss, loss, loss)
    return len(history.result(0).val_loss) - 1


def price(weights, l1=0, l2=0):
    """Integrates the engine's gradient on the way from zero to these weights."""
    path = np.outer((np.arange(10) + 0.5) / 10, weights)
    slopes = np.zeros_like(path)
    add_penalty_gradients([Layer(path, None, None)], [Layer(slopes, None, None)], l1, l2)
    return slopes.mean(axis=0) @ weights


ANSWERS = {
    "blind-guess": blind_guess,
    "recall": recall,
    "patience": last_epoch,
    "l2-price": lambda n: price([n["a"], -n["b"]], l2=n["l2"]),
    "l1-price": lambda n: price([n["a"], -n["b"], n["c"]], l1=n["l1"]),
}
