"""How much time and memory training will take, from counts of steps and arithmetic.

The constants are rough figures for one core. They only decide what is refused and what goes first.
"""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress

from engine.mlp.network import VALUES_AT_ONCE
from lessons.kit.cost import BUDGET_MEGABYTES, MEGABYTE, Cost
from lessons.kit.reply import Button, Refusal
from lessons.kit.script.perform import BUDGET_SECONDS
from lessons.mlp_lab.charts.boundary import CELLS
from lessons.mlp_lab.data import size_of
from lessons.mlp_lab.recipe import Recipe
from lessons.mlp_lab.repeats import MOST_SEEDS, stacks_for
from lessons.mlp_lab.state import MlpState, Stage
from lessons.tables.table import WIDE

SCREENING_SECONDS = 0.3  # to look for giveaways and groups, which is done on a sample
DRAWING_SECONDS = 0.05
SECONDS_A_LAYER_STEP = 30e-6
SECONDS_A_MULTIPLY = 0.05e-9
SECONDS_A_NEURON_VALUE = 15e-9
SECONDS_AN_EXPONENTIAL = 15e-9
SECONDS_A_PARAMETER_UPDATE = 8e-9
SECONDS_TO_SET_UP_A_PARAMETER = 50e-9
BYTES_TO_SET_UP_A_PARAMETER = 11

# How many of each are held at once. Parameters: the weights, their gradient, Adam's two means, the
# kept weights and the result, and the last run's on their way from the database.
PARAMETER_COPIES = 9
TRACE_COPIES = 5
LAYER_COPIES = 4
TABLE_COPIES = 6


def training_seconds(recipe: Recipe, epochs: int, runs: int = 1) -> float:
    size, parameters = size_of(recipe), _parameters(recipe)
    steps = math.ceil(size.train / recipe.batch)
    # A training example goes forward, backward (twice the work) and forward again to be measured.
    passes = 4 * size.train + size.validation
    calls = (steps + 1) * (len(recipe.layers) + 1) * (3 if recipe.batch_norm else 1)
    arithmetic = (
        passes * parameters * SECONDS_A_MULTIPLY
        + passes * sum(recipe.layers) * SECONDS_A_NEURON_VALUE / 2
        + steps * parameters * SECONDS_A_PARAMETER_UPDATE
    )
    if recipe.activation in ("sigmoid", "tanh"):  # in a narrow network, that is much of the time
        values = (2 * size.train + size.validation) * sum(recipe.layers)
        arithmetic += values * SECONDS_AN_EXPONENTIAL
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
    parameters = _parameters(recipe)
    an_example = parameters * SECONDS_A_MULTIPLY + sum(recipe.layers) * SECONDS_A_NEURON_VALUE / 4
    return rows * an_example


def scoring_seconds(recipe: Recipe) -> float:
    """Estimates measuring a run on all its examples, before it starts and after it ends."""
    size = size_of(recipe)
    return 3 * rows_seconds(recipe, size.train + size.validation)


def overhead(state: MlpState) -> Cost:
    """Estimates what any command may need: to draw the network, and to train the largest kept."""
    with suppress(Refusal):  # its table may be gone
        own, kept = holding_cost(state), [_holding_megabytes(run.recipe) for run in state.runs]
        return Cost(own.seconds, max([own.megabytes, *kept]))
    return Cost()


def holding_cost(recipe: Recipe) -> Cost:
    """Estimates setting a network up with its data and using it once, with room to train it."""
    seconds = _parameters(recipe) * SECONDS_TO_SET_UP_A_PARAMETER + pass_seconds(recipe)
    return Cost(seconds, _holding_megabytes(recipe))


def _holding_megabytes(recipe: Recipe) -> float:
    table = TABLE_COPIES * _table_numbers(recipe) * _number_bytes(recipe) / MEGABYTE
    return training_megabytes(recipe) + table


def training_megabytes(recipe: Recipe) -> float:
    size = size_of(recipe)
    traced = min(recipe.batch, size.train)
    if recipe.mistake == "drops-at-test":  # it draws a mask for every example at once
        traced = size.train + size.validation
    widest = max(recipe.layers, default=size.outputs)
    scored = min(widest * (size.train + size.validation + CELLS**2), 2 * VALUES_AT_ONCE)
    values = max(TRACE_COPIES * traced * sum(recipe.layers), LAYER_COPIES * scored)
    return (PARAMETER_COPIES * _parameters(recipe) + values) * _number_bytes(recipe) / MEGABYTE


def check_fits(recipe: Recipe) -> None:
    """Refuses a network that can't be trained in a job's memory, and offers what can."""
    if (needed := training_megabytes(recipe)) <= BUDGET_MEGABYTES:
        return
    fitting = (
        line for line, each in _smaller(recipe) if training_megabytes(each) <= BUDGET_MEGABYTES
    )
    line = next(fitting, "/layers 8,8")
    raise Refusal(
        f"Training that network would take about {needed:,.0f} MB of memory, and one command may "
        f"use {BUDGET_MEGABYTES}. It would fit after `{line}`.",
        Button.typing(line, primary=True),
    )


def _smaller(recipe: Recipe) -> Iterator[tuple[str, Recipe]]:
    """Yields commands that save memory, each with the resulting recipe, the mildest first."""
    for batch in (1024, 512, 256, 128, 64, 32):
        yield f"/tune batch:{batch}", recipe.with_setting("batch", batch)
    for depth in range(len(recipe.layers) - 1, 0, -1):
        layers = recipe.layers[:depth]
        typed = (
            f"{layers[0]} repeat:{depth}" if len(set(layers)) == 1 else ",".join(map(str, layers))
        )
        yield f"/layers {typed}", recipe.with_setting("layers", layers)


def _parameters(recipe: Recipe) -> int:
    size = size_of(recipe)
    return recipe.architecture(size.inputs, size.outputs).parameter_count


def _table_numbers(recipe: Recipe) -> int:
    size = size_of(recipe)
    rows = recipe.table.rows if recipe.table else size.train + 2 * size.validation
    return rows * size.inputs


def _number_bytes(recipe: Recipe) -> int:
    return 4 if not recipe.is_toy and _table_numbers(recipe) > WIDE else 8
