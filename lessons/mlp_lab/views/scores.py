"""The replies of /baseline and /test: what a score has to beat, and the last look."""

from collections.abc import Callable

import numpy as np

from engine.data.datasets import Dataset, decode_classes, mean_absolute_error
from lessons.kit.lab import Outcome, Picture, Turn
from lessons.kit.text import counted, number, percent, quoted
from lessons.mlp_lab.charts.layouts import blind_guesses, class_shares, three_splits
from lessons.mlp_lab.data import load_data
from lessons.mlp_lab.model import baseline_score, commonest_class, score_name
from lessons.mlp_lab.state import MlpState, Run
from lessons.mlp_lab.views.pictures import train_next
from lessons.mlp_lab.views.runs import WHY, against_baseline

SPLITS = {"train": "training", "val": "validation", "test": "test"}


def baseline_outcome(turn: Turn[MlpState]) -> Outcome:
    state = turn.state
    data = load_data(state, turn.arrays)
    text, results, picture = (_commonest if data.class_names else _middle)(data)
    try_next = train_next(state)._replace(text="See whether a network can beat that.")
    if (run := state.current_run) and run.diverged_at is None:
        try_next = WHY
        text += f"\n**Run {run.number}:** {against_baseline(run.scores, data)}"
    return Outcome(
        text=text,
        results=state.settings() | results,
        pictures=[picture],
        try_next=try_next,
    )


def _commonest(data: Dataset) -> tuple[str, dict[str, object], Picture]:
    score, name = baseline_score(data), data.class_names[commonest_class(data)]
    text = (
        f"**Baseline: {percent(score)} right.** Ignore the inputs and always answer "
        f"{quoted(name)}, the commonest class in training: that is your score on the validation "
        "examples. A network is only of use if it does better."
    )
    counts = np.bincount(decode_classes(data.validation.y))
    alt = f"Bars for the classes. The largest has {counts.max()} of {counts.sum()} examples."
    results = {"baseline_accuracy": score, "commonest": name}
    return text, results, Picture(alt, lambda: class_shares(data))


def _middle(data: Dataset) -> tuple[str, dict[str, object], Picture]:
    middle = np.median(data.train.y, axis=0)
    mean, median = data.in_target_units(np.array([data.train.y.mean(), middle[0]])).tolist()
    mean_mae = baseline_score(data)
    median_mae = float(mean_absolute_error(middle, data.validation.y)) * data.target_scale
    text = (
        f"**Baseline: off by {number(mean_mae)} on average.** Ignore the inputs and always answer "
        f"{number(mean)}, the training mean: that is your mean absolute error (MAE) on the "
        f"validation examples. Always answering the median, {number(median)}, is off by "
        f"{number(median_mae)}. A network is only of use if it does better."
    )
    guesses = {"mean": mean, "median": median}
    alt = f"The target's spread, with its mean, {number(mean)}, and median, {number(median)}."
    results: dict[str, object] = {"baseline_mae": mean_mae, "median_mae": median_mae, **guesses}
    return text, results, Picture(alt, lambda: blind_guesses(data, guesses))


def last_look_outcome(run: Run, data: Dataset, scores: dict[str, float], looks: int) -> Outcome:
    name = score_name(data)
    written = percent if data.class_names else number
    measure = "Accuracy" if data.class_names else "Average error"

    def row(key: str, write: Callable[[float], str] = number) -> str:
        return ", ".join(
            f"{word} {write(scores[f'{each}_{key}'])}" for each, word in SPLITS.items()
        )

    findings = (
        f"Loss: {row('loss')}.\n{measure}: {row(name, written)}. "
        f"Guessing blindly gives {written(scores[f'test_baseline_{name}'])} on the test."
    )
    return Outcome(
        text=f"**Run {run.number} on {counted(len(data.test.x), 'test example')},** which played "
        f"no part in training or in choosing settings.\n{findings}\n{_about_looks(looks)}",
        results=run.recipe.settings() | scores | {"run": run.number, "looks": looks},
        pictures=[Picture(findings, lambda: three_splits(run.number, scores))],
    )


def _about_looks(looks: int) -> str:
    if looks == 1:
        return (
            "You have used `/test` **once** on this data, so this is the score to report. "
            "Make any further choices by the validation loss."
        )
    return (
        f"You have used `/test` **{looks} times** on this data. If you pick settings by these "
        "scores, the best of them owes something to luck, and new data will do worse."
    )
