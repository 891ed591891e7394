"""The commands that #activation adds to the network lab, or extends."""

from dataclasses import replace

from lessons.activation.measuring import measure_layers
from lessons.activation.state import ActivationState
from lessons.activation.views.gradients import gradients_outcome, with_cause
from lessons.activation.views.parts import show_dead, show_functions, show_line, with_function
from lessons.kit.commands.declaration import Options
from lessons.kit.commands.shared import Part, inspect_command, setting_command, shared_command
from lessons.kit.cost import Cost
from lessons.kit.lab import Outcome, Turn, command
from lessons.kit.reply import Button, Refusal
from lessons.mlp_lab.commands import looks
from lessons.mlp_lab.commands.runs import TrainOptions, train, train_cost
from lessons.mlp_lab.commands.settings import change_settings
from lessons.mlp_lab.cost import training_seconds
from lessons.mlp_lab.model import current_model
from lessons.mlp_lab.recipe import ACTIVATION
from lessons.mlp_lab.state import MlpState


@setting_command("activation", ACTIVATION)
def set_activation(turn: Turn[MlpState], name: str) -> Outcome:
    return with_function(change_settings(turn, activation=name), name)


@shared_command("train", estimate=train_cost)
def train_and_explain(turn: Turn[MlpState], options: TrainOptions) -> Outcome:
    return with_cause(train.run(turn, options), turn.arrays)


def one_pass_cost(state: MlpState, options: Options) -> Cost:
    if not state.layers:
        raise Refusal(
            "This network has no hidden layers to look into.", Button.typing("/layers 16,16")
        )
    return Cost(0.1 + training_seconds(state, 1))


@command("gradients", "Measure how strong the gradient is in each layer", estimate=one_pass_cost)
def gradients(turn: Turn[ActivationState], options: Options) -> Outcome:
    state, model = turn.state, current_model(turn)
    measurement = measure_layers(model)
    if (run := state.current_run) and run.kept_epoch:
        label = f"{measurement.label}, run {run.number}"
        measurement = measurement.model_copy(update={"label": label})
    outcome = gradients_outcome(state, model, measurement)
    return replace(outcome, state=state.changed(last_flow=measurement))


def line_cost(state: MlpState, options: Options) -> Cost:
    if state.layers and state.activation != "linear":
        raise Refusal(
            f"Only linear layers can be merged into one, and {state.activation} bends yours.",
            Button.typing("/activation linear"),
        )
    return one_pass_cost(state, options)


PARTS = {
    "functions": Part(show_functions),
    "line": Part(show_line, line_cost),
    "dead": Part(show_dead, one_pass_cost),
}

COMMANDS = (set_activation, train_and_explain, gradients, inspect_command(PARTS | looks.PARTS))
