"""What to look at in place of a cutoff, where the target is an amount or has many classes."""

import numpy as np

from lessons.kit.lab import Outcome
from lessons.kit.text import number, percent, quoted
from lessons.mlp_lab.charts.understanding import mistakes_chart
from lessons.mlp_lab.predictor import Predictor
from lessons.mlp_lab.views.pictures import picture_of

COVERED = 0.9


def without_cutoff(predictor: Predictor) -> Outcome:
    finding, results = (_hardest_class if predictor.data.class_names else _margin)(predictor)
    return Outcome(
        text=finding,
        results=results | {"has_cutoff": False},
        pictures=[picture_of(finding, lambda: mistakes_chart(predictor.model, None))],
    )


def _margin(predictor: Predictor) -> tuple[str, dict[str, object]]:
    x, y = predictor.data.validation
    errors = np.abs(predictor.model.predict(x) - y) * predictor.data.target_scale
    median, margin = np.quantile(errors, [0.5, COVERED], method="higher")
    return (
        "**Amounts have no cutoff.** Give a margin with each prediction instead: on the validation "
        f"rows, half are within {number(median)} of the truth, and {percent(COVERED)} are within "
        f"**{number(margin)}**.",
        {"median_error": median, "margin": margin},
    )


def _hardest_class(predictor: Predictor) -> tuple[str, dict[str, object]]:
    counts, names = predictor.model.confusion(predictor.data.validation), predictor.data.class_names
    found, totals = counts.diagonal(), counts.sum(axis=1)
    recalls = {names[each]: found[each] / totals[each] for each in np.flatnonzero(totals)}
    hardest = min(recalls, key=recalls.__getitem__)
    finding = (
        f"On the validation rows it is lowest for {quoted(hardest, 30)}: "
        f"**{percent(recalls[hardest])}**."
        if recalls[hardest] < 1
        else "On the validation rows, it finds all of every class."
    )
    return (
        f"**With {len(names)} classes there is no cutoff:** the likeliest class is the answer. "
        f"Check each class's **recall** instead, the share of it that is found. {finding}",
        {"recalls": recalls},
    )
