"""Trains the spare networks that /inspect compares, and estimates what that costs."""

from collections.abc import Sequence

from lessons.dropout.probes import MOST_REMOVED, THINNED
from lessons.kit.commands.declaration import Options
from lessons.kit.cost import Cost
from lessons.kit.lab import Turn
from lessons.kit.reply import Button, Refusal
from lessons.mlp_lab.cost import pass_seconds, training_seconds
from lessons.mlp_lab.data import load_data
from lessons.mlp_lab.model import Model, trainer_for
from lessons.mlp_lab.recipe import Recipe
from lessons.mlp_lab.state import MlpState, usual_epochs

USUAL_RATE = 0.3
DIVERGED = "Training diverges with these settings, so there is nothing to measure. Lower `/lr`."


def _check_has_hidden(state: MlpState) -> None:
    if not state.layers:
        raise Refusal(
            "This needs hidden neurons, and your network has none.",
            Button.typing("/layers 8,8", primary=True),
        )


def with_hidden_dropout(state: MlpState) -> Recipe:
    """Puts one rate on every hidden layer: the learner's highest, if they have one."""
    _check_has_hidden(state)
    rate = max(state.hidden_rates) or USUAL_RATE
    return state.recipe.changed(dropout=rate, layer_dropout=(), input_dropout=0)


def thinning_cost(state: MlpState, options: Options) -> Cost:
    if not state.drops:
        _check_has_hidden(state)
        raise Refusal(
            "This needs a network that was trained with dropout. Switch it on, then train.",
            Button.typing(f"/dropout {USUAL_RATE}", primary=True),
        )
    if state.current_run is None:
        raise Refusal(
            "This needs a trained network. Train with your settings first.",
            Button.typing(f"/train {usual_epochs(state)}", primary=True),
        )
    if state.current_run.diverged_at is not None:
        raise Refusal(DIVERGED)
    return Cost(0.2 + THINNED * pass_seconds(state))


def twins_seconds(state: MlpState, count: int) -> float:
    recipe = with_hidden_dropout(state)
    training = training_seconds(recipe, usual_epochs(state))
    return count * (training + MOST_REMOVED * pass_seconds(recipe))


def train_twins(turn: Turn[MlpState], recipes: Sequence[Recipe]) -> list[tuple[Model, float]]:
    """Trains on the learner's data, and keeps no run. Gives each model's validation loss too."""
    data, epochs = load_data(turn.state, turn.arrays), usual_epochs(turn.state)
    twins = []
    for recipe in recipes:
        (result,) = trainer_for(recipe, data, epochs).train()
        if result.diverged_at is not None:
            raise Refusal(DIVERGED)
        model = Model(recipe, data, result.network)
        twins.append((model, float(result.val_loss[result.kept_epoch])))
        turn.report(len(twins) / len(recipes))
    return twins
