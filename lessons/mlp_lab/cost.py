"""How long training will take, from counts of steps and arithmetic.

The constants are rough figures for one core. They only decide what is refused and what goes first.
"""

import math
from collections.abc import Sequence

from lessons.kit.reply import Refusal
from lessons.kit.script.perform import BUDGET_SECONDS
from lessons.mlp_lab.charts.boundary import CELLS
from lessons.mlp_lab.data import size_of
from lessons.mlp_lab.recipe import Recipe
from lessons.mlp_lab.repeats import MOST_SEEDS, stacks_for
from lessons.mlp_lab.state import Stage

DRAWING_SECONDS = 0.05
SECONDS_A_LAYER_STEP = 30e-6
SECONDS_A_MULTIPLY = 0.05e-9
SECONDS_A_NEURON_VALUE = 15e-9
SECONDS_A_PARAMETER_UPDATE = 8e-9


def training_seconds(recipe: Recipe, epochs: int, runs: int = 1) -> float:
    size = size_of(recipe)
    architecture = recipe.architecture(size.inputs, size.outputs)
    parameters = architecture.parameter_count
    steps = math.ceil(size.train / recipe.batch)
    # A training example goes forward, backward (twice the work) and forward again to be measured.
    passes = 4 * size.train + size.validation
    calls = (steps + 1) * (len(recipe.layers) + 1) * (3 if recipe.batch_norm else 1)
    arithmetic = (
        passes * parameters * SECONDS_A_MULTIPLY
        + passes * sum(recipe.layers) * SECONDS_A_NEURON_VALUE / 2
        + steps * parameters * SECONDS_A_PARAMETER_UPDATE
    )
    return DRAWING_SECONDS + epochs * (calls * SECONDS_A_LAYER_STEP + runs * arithmetic)


def repeat_seconds(stages: Sequence[Stage], seeds: int) -> float:
    return sum(training_seconds(stage.recipe, stage.epochs, seeds) for stage in stages)


def stacked_seconds(stages: Sequence[Stage]) -> float:
    """Estimates training the stages in stacks, with nothing drawn."""
    stacks = [(stages[places[0]], len(places)) for places in stacks_for(stages)]
    return sum(
        training_seconds(stage.recipe, stage.epochs, runs) - DRAWING_SECONDS
        for stage, runs in stacks
    )


def seconds_within_budget(stages: Sequence[Stage], seeds: int) -> float:
    """Estimates the repeats. Where only fewer seeds would fit, refuses and says how many."""
    if 1 < (most := affordable_seeds(stages)) < seeds:
        raise Refusal(f"{seeds} seeds of this take too long for one command. Try `seeds:{most}`.")
    return repeat_seconds(stages, seeds)


def affordable_seeds(stages: Sequence[Stage]) -> int:
    """Returns the most seeds that fit in one command."""
    counts = range(MOST_SEEDS, 1, -1)
    return next((count for count in counts if repeat_seconds(stages, count) <= BUDGET_SECONDS), 1)


def pass_seconds(recipe: Recipe) -> float:
    """Bounds the time to send a chart's grid or all the examples through the network once."""
    size = size_of(recipe)
    return rows_seconds(recipe, max(size.train, size.validation + CELLS**2))


def rows_seconds(recipe: Recipe, rows: int) -> float:
    size = size_of(recipe)
    parameters = recipe.architecture(size.inputs, size.outputs).parameter_count
    an_example = parameters * SECONDS_A_MULTIPLY + sum(recipe.layers) * SECONDS_A_NEURON_VALUE / 4
    return rows * an_example
