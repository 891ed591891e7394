"""Each typed answer of #loss, from its lab or the engine."""

import numpy as np

from engine.parts.calibration import calibration_error, group_by_confidence
from engine.parts.losses import cross_entropy
from tests.support.bench import Bench


def result(line, name="loss"):
    return Bench(lesson="loss").do(line).results[name]


def best_guess(n):
    """Finds the bottom of the parabola through three of the lab's losses."""
    examples = f'examples:"{n["a"]} {n["b"]} {n["c"]}"'
    left, middle, right = (result(f"/guess {each} {examples}") for each in (-1, 0, 1))
    return (left - right) / (2 * (left - 2 * middle + right))


def even_guess(n):
    classes = int(n["classes"])
    return cross_entropy(np.zeros((1, classes)), np.eye(classes)[:1])


def wrong_when_calibrated(n):
    """Finds the number of wrong answers that leaves the smallest calibration error."""
    places = np.arange(int(n["count"]))
    sure = np.full(len(places), n["sure"] / 100)

    def error(wrong):
        return calibration_error(list(group_by_confidence(sure, places >= wrong, []).values()))

    return min(range(len(places) // 2), key=error)


ANSWERS = {
    "mean-square": lambda n: result(f'/guess {n["guess"]} examples:"{n["low"]} {n["high"]}"'),
    "best-guess": best_guess,
    "dry-day": lambda n: result(f"/chance {n['p']} right:no"),
    "even-guess": even_guess,
    "sigmoid": lambda n: result(f"/logits {n['logit']}", "first_chance"),
    "softmax-share": lambda n: result(f'/logits "{n["a"]} {n["b"]} {n["c"]}"', "first_chance"),
    "how-many-right": wrong_when_calibrated,
}
