"""/inspect uncertainty: keep dropout on at test time, and see where the answers disagree."""

import numpy as np

from engine.data.datasets import decode_classes
from lessons.dropout.charts.uncertainty import uncertainty_chart
from lessons.dropout.thinning import THINNED, disagreement, thinned_predictions
from lessons.kit.lab import Outcome, Picture, Suggestion, Turn
from lessons.kit.text import number, percent
from lessons.mlp_lab.model import current_model
from lessons.mlp_lab.state import MlpState


def show(turn: Turn[MlpState]) -> Outcome:
    model = current_model(turn)
    data, regression = model.data, model.data.task == "regression"
    thinned = thinned_predictions(model, data.validation.x)
    average, doubts = thinned.mean(axis=0), disagreement(thinned, data)
    if regression:
        errors = np.abs(average - data.validation.y)[:, 0] * data.target_scale
    else:
        errors = decode_classes(average) != decode_classes(data.validation.y)
    # Ties are broken at random, because a table may be sorted by class.
    order = np.lexsort([turn.state.rng("ties").random(len(doubts)), doubts])
    groups = np.split(order, [len(order) * 4 // 5])
    sure, unsure = (float(errors[group].mean()) for group in groups)

    written, verb = (number, "is off by") if regression else (percent, "misses")
    finding = (
        f"Where they disagree most (a fifth of the validation examples), their average {verb} "
        f"**{written(unsure)}**. Elsewhere it {verb} **{written(sure)}**."
    )
    verdict = "So disagreement warns of mistakes, though they can also all be wrong together."
    if unsure <= sure:
        verdict = "So here their disagreement gives no warning. It is only a rough guide."
    title = "Average error" if regression else "Wrong answers"
    bars = {"where they disagree most": unsure, "elsewhere": sure}
    return Outcome(
        text=(
            f"**Dropout stays on, on purpose, so each example gets {THINNED} answers.** "
            f"{finding} {verdict}"
        ),
        results={"sure_error": sure, "unsure_error": unsure, "disagreement": doubts.mean()},
        pictures=[
            Picture(
                f"Where {THINNED} thinned networks disagree. {finding.replace('*', '')}",
                lambda: uncertainty_chart(model, title, bars, written),
            )
        ],
        try_next=Suggestion("See how much it leans on single neurons.", "/inspect co-adaptation"),
    )
