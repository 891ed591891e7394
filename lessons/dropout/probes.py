"""Measures a trained network: its insides, and what it answers while dropout is still on."""

import math
from statistics import fmean

import numpy as np

from engine.arrays import Array
from engine.data.datasets import Dataset, decode_classes
from engine.mlp.network import forward, raw_outputs
from engine.parts.losses import LOSSES
from lessons.kit.reply import Refusal
from lessons.mlp_lab.model import Model

MASKS_FOR_A_MEAN = 2000
MOST_EXAMPLES = 300
MOST_REMOVED = 32
THINNED = 100
# Keeps the logarithm finite where a network is certain and wrong.
LEAST_CHANCE = 1e-12


def mean_outputs(model: Model) -> tuple[float, float]:
    """Measures the first hidden layer's mean absolute output: in training, and at test time."""
    x, rngs = model.data.validation.x[:MOST_EXAMPLES], [model.recipe.rng("mean output")]

    def passed_on(*, dropping: bool) -> float:
        gates = model.gates.for_testing()
        if dropping:
            gates = model.gates.for_training(len(x), rngs, rngs)
        return float(np.abs(forward(model.network, x, gates)[1].inputs).mean(dtype=float))

    passes = range(math.ceil(MASKS_FOR_A_MEAN / len(x)))
    training, testing = (
        fmean(passed_on(dropping=dropping) for _ in passes)
        for dropping in (True, model.recipe.mistake == "drops-at-test")
    )
    return training, testing


@np.errstate(all="ignore")
def removal_costs(model: Model) -> Array:
    """Measures the rise in training loss without each hidden neuron, or an even sample of them."""
    widths, (x, y) = model.recipe.layers, model.data.train
    usual = model.gates.for_testing()

    def loss_with(kept: Array) -> float:
        masks = np.split(kept, np.cumsum(widths)[:-1])
        hidden = [m if gate is None else m * gate for m, gate in zip(masks, usual[1:], strict=True)]
        outputs = raw_outputs(model.network, x, [usual[0], *hidden])
        return float(LOSSES[model.data.task].value(outputs, y)[0])

    neurons = np.arange(sum(widths))
    chosen = np.linspace(0, len(neurons) - 1, min(len(neurons), MOST_REMOVED)).round()
    whole = loss_with(neurons >= 0)
    return np.array([loss_with(neurons != removed) - whole for removed in chosen])


@np.errstate(all="ignore")
def thinned_predictions(model: Model, x: Array, count: int = THINNED) -> Array:
    """Predicts (count, examples, outputs). Each thinned network keeps one mask for all of x."""
    rngs = [model.recipe.rng("thinned inputs")], [model.recipe.rng("thinned neurons")]
    gates = model.gates.for_training(count, *rngs)
    outputs = model.data.train.y.shape[1]
    # Many classes need the room, and a lone probability needs the digits for 1 - p.
    predictions = np.empty((count, len(x), outputs), float if outputs == 1 else np.float32)
    for row in range(count):
        one_mask = [None if gate is None else gate[:, row : row + 1] for gate in gates]
        raw = raw_outputs(model.network, x, one_mask)[0].astype(float)
        predictions[row] = LOSSES[model.data.task].predict(raw)
    if not np.isfinite(predictions).all():
        raise Refusal("The thinned networks' numbers overflow. Try `/tune init:he`, and train.")
    return predictions


def validation_loss(predictions: Array, data: Dataset) -> Array:
    """Returns the loss of predictions. An average has no raw outputs for the engine's losses."""
    y = data.validation.y
    if data.task == "regression":
        return np.square(predictions - y).mean(axis=(-2, -1))
    if data.task == "two-class":
        chance = np.where(y == 1, predictions, 1 - predictions)[..., 0]
    else:
        chance = predictions[..., np.arange(len(y)), decode_classes(y)]
    return -np.log(np.maximum(chance, LEAST_CHANCE)).mean(axis=-1)


def disagreement(predictions: Array, data: Dataset) -> Array:
    """Returns each example's share of votes against the winner or, for amounts, their spread."""
    if data.task == "regression":
        return predictions[..., 0].std(axis=0) * data.target_scale
    votes = decode_classes(predictions)
    return 1 - np.max([(votes == label).mean(axis=0) for label in np.unique(votes)], axis=0)
