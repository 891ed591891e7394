"""/inspect and /animate: closer looks that change nothing."""

from dataclasses import replace
from typing import Annotated

import numpy as np

from engine.mlp.parameters import Network
from lessons.kit.charts.pictures import encode_gif
from lessons.kit.common_commands import SHARED_SUMMARIES
from lessons.kit.declaration import Options, option
from lessons.kit.lab import Outcome, Picture, Suggestion, Turn, command
from lessons.kit.reply import Button, Refusal
from lessons.kit.values import Choice
from lessons.neuron import wording
from lessons.neuron.charts import layouts
from lessons.neuron.commands.train import ENOUGH_EPOCHS, require_puzzle
from lessons.neuron.learning import learn, trainable, with_weights
from lessons.neuron.puzzles import CASES
from lessons.neuron.state import NeuronState
from lessons.neuron.views import outcome_of

# Most happens early, so the frames are closest there.
FRAME_EPOCHS = set((ENOUGH_EPOCHS * np.linspace(0, 1, 18) ** 2).round().astype(int))


class InspectOptions(Options):
    part: Annotated[str, Choice("cases", "hidden")] = option("Which part")


@command("inspect", SHARED_SUMMARIES["inspect"])
def inspect(turn: Turn[NeuronState], options: InspectOptions) -> Outcome:
    require_puzzle(turn.state)
    return _cases(turn.state) if options.part == "cases" else _hidden(turn.state)


def _cases(state: NeuronState) -> Outcome:
    lines = [f"**The {'output ' if state.hidden else ''}neuron's sum for each case.**"]
    for case, right in zip(CASES, state.marks, strict=True):
        last = state.work(case)[-1]
        answer = f"{wording.yes_no(last.says_yes)} {'✓' if right else '✗'}"
        lines.append(f"{wording.pair(case)}: `{wording.sum_of(last)}` → {answer}")
    return replace(outcome_of(state, *lines), state=None)


def _hidden(state: NeuronState) -> Outcome:
    if state.hidden != 2:
        raise Refusal(
            f"This picture needs exactly two hidden neurons, and you have {state.hidden}.",
            Button.typing("/layers 2"),
        )
    moved = state.work(CASES)[-1].inputs
    moves = ", ".join(
        f"{wording.pair(case)} → {wording.pair(to)}" for case, to in zip(CASES, moved, strict=True)
    )
    verdict = "splits them" if state.marks.all() else "doesn't split them yet"
    text = (
        f"**The output neuron sees only what A and B give it.** They move the four cases: {moves}. "
        f"Its one straight line {verdict}."
    )
    return Outcome(
        text=text,
        results=state.results() | {"moved": moved},
        pictures=[Picture(text.replace("**", ""), lambda: layouts.hidden_view(state))],
        try_next=Suggestion("Watch training look for its own way.", "/animate"),
    )


def estimate(state: NeuronState, options: Options) -> float:
    require_puzzle(state)
    return 1.2


@command("animate", SHARED_SUMMARIES["animate"], estimate=estimate)
def animate(turn: Turn[NeuronState], options: Options) -> Outcome:
    start, frames = trainable(turn.state), {}

    def watch(epoch: int, network: Network) -> None:
        if epoch in FRAME_EPOCHS and np.isfinite(network.flat).all():
            frames[epoch] = with_weights(start, network)

    (run,) = learn(start, ENOUGH_EPOCHS, watch=watch)
    epochs = len(run.losses) - 1
    shown = {epoch: state for epoch, state in frames.items() if epoch < epochs} | {
        epochs: run.state
    }

    def draw() -> bytes:
        sheets = (layouts.overview(state, f"Epoch {epoch}") for epoch, state in shown.items())
        return encode_gif((sheet.finish() for sheet in sheets), 350)

    story = (
        f"From random weights, it goes from {frames[0].correct} to {run.state.correct} of the 4 "
        f"cases of {start.dataset} right in {epochs} epochs."
    )
    if run.diverged_at is not None:
        story += f" Then it diverged: the learning rate, {start.lr:g}, is too high."
    return Outcome(
        text=f"**Learning, epoch by epoch.** {story} Your own weights stay as they are.",
        results={"epochs": epochs, "correct": run.state.correct, "train_loss": run.losses[-1]},
        pictures=[Picture(story, draw, "learning.gif")],
        try_next=Suggestion("Do this run for real, and keep it.", f"/train {ENOUGH_EPOCHS}"),
    )
