"""Measurements inside a trained network."""

import math
from statistics import fmean

import numpy as np

from engine.arrays import Array
from engine.mlp.network import forward, raw_outputs
from engine.parts.losses import LOSSES
from lessons.mlp_lab.model import Model

MASKS_FOR_A_MEAN = 2000
MOST_EXAMPLES = 300
MOST_REMOVED = 32


def mean_outputs(model: Model) -> tuple[float, float]:
    """What the first hidden layer passes on, ignoring signs: in training, and at test time."""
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
    """The rise in training loss without each hidden neuron, or without an even sample of them."""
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
