"""/train."""

from dataclasses import replace
from typing import Annotated

from lessons.kit.common_commands import SHARED_SUMMARIES
from lessons.kit.declaration import Options, option
from lessons.kit.lab import Outcome, Turn, command
from lessons.kit.reply import Refusal
from lessons.kit.text import listed, number
from lessons.kit.values import YesNo
from lessons.mlp_lab import values
from lessons.mlp_lab.cost import training_seconds
from lessons.mlp_lab.data import load_data
from lessons.mlp_lab.recipe import DATA_SETTINGS
from lessons.mlp_lab.runs import train_run
from lessons.mlp_lab.state import MlpState, Run
from lessons.mlp_lab.views import run_outcome
from lessons.mlp_lab.wording import name_of

MOST_LEGS = 20
# Weights belong to one network and one dataset.
FIXED_FOR_A_RUN = (*DATA_SETTINGS, "features", "layers", "activation", "batch_norm", "init")


class TrainOptions(Options):
    epochs: Annotated[int, values.EPOCHS] = option(
        "How many times to go through the examples, such as 60"
    )
    resume: Annotated[bool, YesNo()] = option(
        "Go on from the last weights instead of the first", False
    )
    batch_loss: Annotated[bool, YesNo()] = option(
        "Also draw the training loss with dropout on", False
    )


def run_to_resume(state: MlpState) -> Run:
    run = state.last_run
    if run is None:
        raise Refusal("There is no run to go on from yet. Leave `resume` out.")
    if changed := [
        name_of(name) for name in state.differences(run.recipe) if name in FIXED_FOR_A_RUN
    ]:
        raise Refusal(
            f"You changed {listed(changed)}, so the last weights don't fit. Leave `resume` out."
        )
    if len(run.legs) >= MOST_LEGS:
        raise Refusal(f"A run can be resumed {MOST_LEGS - 1} times. Train afresh with more epochs.")
    return run


def estimate(state: MlpState, options: TrainOptions) -> float:
    if options.resume:
        run_to_resume(state)
    return training_seconds(state, options.epochs)


@command("train", SHARED_SUMMARIES["train"], estimate=estimate)
def train(turn: Turn[MlpState], options: TrainOptions) -> Outcome:
    state = turn.state
    after = run_to_resume(state) if options.resume else None
    data = load_data(state, turn.arrays)
    run = train_run(state, options.epochs, data, turn.arrays, after, turn.report)
    # Counting every /train keeps a number from coming back after its run was undone or dropped.
    run = run.model_copy(update={"number": max(run.number, turn.uses.get("train", 0) + 1)})
    trained = replace(turn, state=state.changed(runs=state.runs_with(run)))
    outcome = run_outcome(trained, run, batch_loss=options.batch_loss)
    if not options.batch_loss or run.diverged_at is not None:
        return outcome
    note = (
        f"The dotted line ends at {number(run.scores['batch_loss'])}. It is the training loss as "
        "measured during training, with any dropout on."
    )
    return replace(outcome, text=f"{outcome.text}\n{note}")
