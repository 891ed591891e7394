"""/inspect: what each neuron responds to, what luck does to a run, and the parts in use.py."""

from typing import Annotated

from lessons.kit.commands.declaration import Options, option
from lessons.kit.commands.shared import Part, inspect_command
from lessons.kit.commands.values import Whole
from lessons.kit.cost import Cost
from lessons.kit.lab import Outcome, Turn
from lessons.kit.reply import Refusal
from lessons.kit.text import counted
from lessons.mlp_lab.commands import use
from lessons.mlp_lab.cost import DRAWING_SECONDS, affordable_seeds, pass_seconds, repeat_seconds
from lessons.mlp_lab.model import current_model
from lessons.mlp_lab.recipe import MAX_DEPTH
from lessons.mlp_lab.state import MlpState, Stage, usual_epochs
from lessons.mlp_lab.views.looks import neurons_outcome, seeds_outcome

USUAL_SEEDS = 8


class NeuronsOptions(Options):
    layer: Annotated[int, Whole(1, MAX_DEPTH)] = option("The first hidden layer to draw", 1)


def neurons_cost(state: MlpState, options: NeuronsOptions) -> Cost:
    if options.layer > max(1, depth := len(state.layers)):
        raise Refusal(f"Your network has only {counted(depth, 'hidden layer')}.")
    return Cost(DRAWING_SECONDS + pass_seconds(state))


def planned_repeats(state: MlpState) -> tuple[Stage, int]:
    """Returns what to train, and on how many seeds."""
    stage = Stage(recipe=state.recipe, epochs=usual_epochs(state))
    return stage, min(max(affordable_seeds([stage]), 2), USUAL_SEEDS)


def seeds_cost(state: MlpState, options: Options) -> Cost:
    stage, seeds = planned_repeats(state)
    return Cost(repeat_seconds([stage], seeds))


def show_neurons(turn: Turn[MlpState], options: NeuronsOptions) -> Outcome:
    return neurons_outcome(turn.state, current_model(turn), options.layer)


PARTS = {
    "neurons": Part(show_neurons, neurons_cost, NeuronsOptions),
    "seeds": Part(lambda turn: seeds_outcome(turn, *planned_repeats(turn.state)), seeds_cost),
} | use.PARTS
inspect = inspect_command(PARTS)
