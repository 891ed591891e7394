"""Trains the lesson's network with a bug, and runs three checks that don't know which."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from engine.arrays import Array
from engine.mlp.training import Result
from lessons.dropout.probes import mean_outputs
from lessons.kit.array_store import ArrayStore
from lessons.mlp_lab.data import load_data
from lessons.mlp_lab.model import Model, hyperparameters_for, trainer_for
from lessons.mlp_lab.planted_bugs import TRAINERS
from lessons.mlp_lab.recipe import Recipe

BUGS = {
    "no-scale": {"scaling": "none"},
    "redrawn-mask": {"mistake": "redrawn-mask"},
    "drops-at-test": {"mistake": "drops-at-test"},
}
RATE = 0.4
EPOCHS = 30
TIMES_ASKED = 5
NUDGE = 1e-6


@dataclass(frozen=True, eq=False)
class Symptoms:
    result: Result
    repeated_losses: Array  # of the same weights on the same examples
    training_mean: float
    testing_mean: float
    nudged_slopes: Array  # of the loss for each first-layer weight, by finite differences
    backward_slopes: Array  # the same, as the backward pass has them

    @property
    def slope_error(self) -> float:
        size = np.linalg.norm(self.nudged_slopes) or 1
        return float(np.linalg.norm(self.backward_slopes - self.nudged_slopes) / size)

    @property
    def suspects(self) -> list[str]:
        """The bugs whose check fails."""
        signs = {
            "no-scale": self.training_mean < (1 - RATE / 2) * self.testing_mean,
            "redrawn-mask": self.slope_error > 0.05,
            "drops-at-test": np.ptp(self.repeated_losses) > 0,
        }
        return [bug for bug, seen in signs.items() if seen]


def bug_of(seed: int, case: int) -> str:
    """Picks a case's bug. Each round of three cases has all three bugs, in a random order."""
    round_, place = divmod(case - 1, len(BUGS))
    return list(BUGS)[Recipe(seed=seed).rng("bugs", round_).permutation(len(BUGS))[place]]


def examine(seed: int, case: int, bug: str | None) -> Symptoms:
    case_seed = int(Recipe(seed=seed).rng("case", case).integers(2**31))
    recipe = Recipe(seed=case_seed, dropout=RATE).changed(**BUGS[bug] if bug else {})
    data = load_data(recipe, ArrayStore())
    trainer = trainer_for(recipe, data, EPOCHS)
    (result,) = trainer.train()
    repeated = np.concatenate([trainer.measure(data.validation) for _ in range(TIMES_ASKED)])
    model = Model(recipe, data, result.network)
    return Symptoms(result, repeated, *mean_outputs(model), *_slopes(model))


def _slopes(model: Model) -> Sequence[Array]:
    """Returns the first layer's gradients twice: by finite differences, and by the backward pass.

    It takes one training step on copies that draw the same masks, each with one weight nudged.
    """
    weights = model.network.layers[0].weights.size
    copies = model.network.select([0] * (1 + weights))
    copies.flat[1:, :weights] += NUDGE * np.eye(weights)
    recipe, data = model.recipe, model.data
    one_batch = replace(hyperparameters_for(recipe, data, 1), batch_size=len(data.train.x))
    streams = [recipe.streams() for _ in copies.flat]
    trainer = TRAINERS[recipe.mistake]([one_batch] * len(streams), streams, data, copies)
    losses = trainer.run_epoch()
    return (losses[1:] - losses[0]) / NUDGE, trainer.gradient[0, :weights]
