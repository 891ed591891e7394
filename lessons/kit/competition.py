"""A competition's metrics, and how much of a difference between two scores may be luck."""

from collections.abc import Callable, Sequence
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from engine.arrays import Array
from lessons.kit.class_table import Predicted
from lessons.kit.text import figure

BOARD_SHARE = 1 / 3  # of the held-back rows. The rest decides
FEWEST_TO_RANK = 200
FALSE_ALARMS = 0.05
SUREST = 1e-7  # one row that is sure and wrong mustn't make a log loss infinite


class Score(NamedTuple):
    value: float
    influences: Sequence[float]  # how far each row moves the value, times the number of rows


def _mean(of_rows: Array) -> Score:
    return Score(float(of_rows.mean()), (of_rows - of_rows.mean()).tolist())


def _by_class(of_rows: Array, truth: Array) -> tuple[Array, Array]:
    """Returns each class's mean, and each row's influence on the sum of those means."""
    _, groups, counts = np.unique(truth, return_inverse=True, return_counts=True)
    means = np.bincount(groups, of_rows) / counts
    return means, (of_rows - means[groups]) * len(truth) / counts[groups]


def _accuracy(truth: Array, answers: Array) -> Score:
    return _mean((answers.argmax(axis=1) == truth).astype(float))


def _balanced_accuracy(truth: Array, answers: Array) -> Score:
    means, influences = _by_class((answers.argmax(axis=1) == truth).astype(float), truth)
    return Score(float(means.mean()), (influences / len(means)).tolist())


def _auc(truth: Array, answers: Array) -> Score:
    """Computes AUC from DeLong's placements: the share of the other class ranked rightly."""
    chance, placed = answers[:, 1], np.full(len(truth), 0.5)
    for label in (0, 1):
        own, others = truth == label, np.sort(chance[truth != label])
        if len(others):
            below = others.searchsorted(chance[own]) + others.searchsorted(chance[own], "right")
            share = below / (2 * len(others))
            placed[own] = share if label else 1 - share
    means, influences = _by_class(placed, truth)
    return Score(float(means[0]), influences.tolist())


def _log_loss(truth: Array, answers: Array) -> Score:
    return _mean(-np.log(np.maximum(answers[np.arange(len(truth)), truth], SUREST)))


def _mae(truth: Array, answers: Array) -> Score:
    return _mean(np.abs(answers - truth))


def _rmse(truth: Array, answers: Array) -> Score:
    squared = _mean((answers - truth) ** 2)
    root = squared.value**0.5
    return Score(root, (np.array(squared.influences) / (2 * root or 1)).tolist())


class Metric(NamedTuple):
    title: str
    meaning: str
    measure: Callable[[Array, Array], Score]
    sign: int  # 1 where higher is better, or -1
    suits: Callable[[int], bool]  # given the number of classes, which is 0 for an amount
    is_share: bool = False

    def written(self, value: float) -> str:
        return f"{value:.1%}" if self.is_share else figure(value)

    @property
    def explained(self) -> str:
        better = "Higher" if self.sign > 0 else "Lower"
        return f"The score is **{self.title}**: {self.meaning}. {better} is better."

    @np.errstate(all="ignore")
    def scores(self, predicted: Predicted) -> tuple[Score, Score]:
        """Returns the score on the board's rows, and that on the final rows."""
        truth, answers, decisions, groups = predicted
        if self.is_share and decisions is not None:
            answers = decisions
        cut = board_rows(len(truth), groups)
        board, final = (
            _by_group(self.measure(truth[rows], answers[rows]), groups, rows)
            for rows in (slice(cut), slice(cut, None))
        )
        return board, final


def _by_group(score: Score, groups: Array | None, rows: slice) -> Score:
    """Spreads each group's squared influence evenly, since related rows are lucky together."""
    if groups is None:
        return score
    _, codes, sizes = np.unique(groups[rows], return_inverse=True, return_counts=True)
    return Score(
        score.value, (np.bincount(codes, score.influences) / np.sqrt(sizes))[codes].tolist()
    )


METRICS = {
    "accuracy": Metric("accuracy", "the share of rows that are right", _accuracy, 1, bool, True),
    "balanced-accuracy": Metric(
        "balanced accuracy",
        "the share that is right in each class, averaged over the classes",
        _balanced_accuracy,
        1,
        bool,
        True,
    ),
    "auc": Metric(
        "AUC",
        "how often two rows of different classes are put in the right order",
        _auc,
        1,
        lambda classes: classes == 2,
    ),
    "log-loss": Metric("log loss", "it punishes being sure and wrong", _log_loss, -1, bool),
    "mae": Metric(
        "mean absolute error", "how far off you are on average", _mae, -1, lambda n: not n
    ),
    "rmse": Metric(
        "RMSE", "how far off you are, with large misses weighing more", _rmse, -1, lambda n: not n
    ),
}


def board_rows(held: int, groups: Array | None = None) -> int:
    """Counts the first hidden rows, which are the board's. It never splits a group."""
    usual = round(held * BOARD_SHARE)
    if groups is None or not len(ends := np.flatnonzero(np.diff(groups)) + 1):
        return usual
    return int(ends[np.abs(ends - usual).argmin()])


def within_luck(one: Score, other: Score, rivals: int = 1) -> bool:
    """Tells whether the choice of rows alone could well make that gap.

    Where `other` is the best of several rivals, it has had luck, so the margin is wider.
    """
    gaps = np.subtract(one.influences, other.influences)
    standard_errors = NormalDist().inv_cdf(1 - FALSE_ALARMS / 2 / rivals)
    margin = standard_errors * gaps.std(ddof=1) / np.sqrt(len(gaps))
    return bool(abs(one.value - other.value) <= margin)


def is_too_small(held: int) -> bool:
    return held - board_rows(held) < FEWEST_TO_RANK


def size_note(held: int, board: int) -> str:
    text = f"The public board uses {board:,} hidden rows, and another {held - board:,} decide."
    if is_too_small(held):
        text += (
            f" ⚠️ **This table is too small to rank on:** with under {FEWEST_TO_RANK} deciding "
            "rows, the order of good entries is mostly luck."
        )
    return text
