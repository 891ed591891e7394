"""The network lab's /activation and /train, with what this lesson has to say about them."""

from dataclasses import replace

from lessons.activation.charts.functions import one_function
from lessons.activation.functions import FACTS
from lessons.activation.measuring import check_health, judge, measure_flow
from lessons.activation.state import ActivationState
from lessons.activation.wording import cure
from lessons.kit.lab import Outcome, Picture, Suggestion, Turn
from lessons.mlp_lab.commands import settings
from lessons.mlp_lab.commands.runs import TrainOptions, train
from lessons.mlp_lab.data import load_data
from lessons.mlp_lab.model import Model, baseline_loss
from lessons.mlp_lab.views.runs import UNDERFIT_SHARE, smaller_steps


def _set_activation(turn: Turn[ActivationState], options: settings.ActivationOptions) -> Outcome:
    facts = FACTS[options.name]
    text = f"**{facts.title}** {facts.does}. Its slope is {facts.slope}."
    picture = Picture(text.replace("**", ""), lambda: one_function(options.name))
    outcome = settings.set_activation.run(turn, options)
    return replace(outcome, text=f"{text} Every hidden neuron now uses it.", pictures=[picture])


def _train(turn: Turn[ActivationState], options: TrainOptions) -> Outcome:
    """Where a run fails, more epochs are seldom the cure here, so look for the cause."""
    outcome = train.run(turn, options)
    state = outcome.state
    if not isinstance(state, ActivationState) or not state.layers or not (run := state.last_run):
        return outcome
    data = load_data(state, turn.arrays)
    if run.diverged_at is None and run.scores["train_loss"] <= UNDERFIT_SHARE * baseline_loss(data):
        return outcome
    flow = measure_flow(Model.untrained(state, data))
    if (verdict := judge(flow)) != "healthy":
        cause, remedy = f"Its gradients were {verdict} from the start.", cure(state, flow)
    elif state.activation == "linear" and run.diverged_at is None:
        cause = "With no bend between its layers, it can only learn straight lines."
        remedy = Suggestion("See why.", "/inspect line")
    elif any(layer.all() for layer in check_health(Model.saved(run, data, turn.arrays)).dead):
        cause = "Training killed a whole layer, so nothing gets through it."
        remedy = smaller_steps(state, at_most=0.01)
    else:
        return outcome
    return replace(outcome, text=f"{outcome.text}\n{cause}", try_next=remedy)


set_activation = replace(settings.set_activation, run=_set_activation)
train = replace(train, run=_train)
