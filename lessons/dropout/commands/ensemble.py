"""/ensemble: the thinned networks inside one network, their average, and the full network."""

import numpy as np

from engine.data.datasets import decode_classes
from lessons.dropout.charts.ensemble import ensemble_chart
from lessons.dropout.subjects import thinning_seconds
from lessons.dropout.thinning import THINNED, thinned_predictions, validation_loss
from lessons.kit.declaration import Options
from lessons.kit.lab import Outcome, Picture, Suggestion, Turn, command
from lessons.kit.text import number, percent
from lessons.mlp_lab.model import current_model
from lessons.mlp_lab.state import MlpState


def estimate(state: MlpState, options: Options) -> float:
    return thinning_seconds(state)


@command("ensemble", "See the crowd of thinned networks inside yours", estimate=estimate)
def ensemble(turn: Turn[MlpState], options: Options) -> Outcome:
    model = current_model(turn)
    data = model.data
    thinned = thinned_predictions(model, data.validation.x)
    average, full = thinned.mean(axis=0), model.predict(data.validation.x)
    losses = {
        "thinned": float(validation_loss(thinned, data).mean()),
        "average": float(validation_loss(average, data)),
        "full": model.loss(data.validation),
    }
    results = {f"{name}_loss": loss for name, loss in losses.items()}
    difference = float(np.abs(full - average).max(axis=-1).mean())
    if data.task == "regression":
        difference *= data.target_scale
        measured = f"Its answers are {number(difference)} away from their average, on average."
    else:
        agreement = float(np.mean(decode_classes(full) == decode_classes(average)))
        results["agreement"] = agreement
        measured = (
            f"It picks the same class as their average for {percent(agreement)} of the examples. "
            f"Its probabilities differ from that average by {number(difference)}, on average."
        )
    finding = (
        f"Alone, their mean validation loss is **{number(losses['thinned'])}**. It is "
        f"**{number(losses['average'])}** when their answers are averaged. "
        f"The full network gets **{number(losses['full'])}**."
    )
    return Outcome(
        text=f"**Each mask makes a thinned network. Here are {THINNED}.** {finding}\n{measured}",
        results=results | {"difference": difference, "thinned": THINNED},
        pictures=[
            Picture(
                f"{THINNED} thinned networks. {finding.replace('*', '')} {measured}",
                lambda: ensemble_chart(model, losses),
            )
        ],
        try_next=Suggestion("See where they disagree.", "/inspect uncertainty"),
    )
