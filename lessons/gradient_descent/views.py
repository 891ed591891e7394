"""The reply that shows a state: its walk so far, in words, numbers and a picture."""

from dataclasses import replace

from engine.gradients.descent import Descent
from lessons.gradient_descent import captions
from lessons.gradient_descent.arithmetic import last_update
from lessons.gradient_descent.charts import layouts
from lessons.gradient_descent.state import DescentState
from lessons.kit.lab import Outcome, Picture, Suggestion, Turn
from lessons.kit.sums import figure


def title_of(state: DescentState) -> str:
    return f"{state.terrain.title}: {captions.method(state)}"


def results_of_walk(state: DescentState, run: Descent) -> dict[str, object]:
    return state.settings() | {
        "steps": run.steps,
        "loss": run.losses[-1],
        "start_loss": run.losses[0],
        "lowest_loss": state.terrain.floor,
        "diverged": run.diverged,
        "rate_limit": state.rate_limit,
        "uphill_steps": captions.rises(run),
        "x": run.points[-1, 0],
        "y": run.points[-1, 1],
    }


def alt_text(state: DescentState, run: Descent) -> str:
    x, y = map(figure, run.points[-1])
    finding = captions.headline(run) if run.steps else f"The loss is {figure(run.losses[0])}."
    fate = " It diverges." if run.diverged else ""
    return f"{title_of(state)}. The weights are at ({x}, {y}). {finding}{fate}"


def view(state: DescentState) -> Outcome:
    run = state.descend()
    picture = Picture(
        alt_text(state, run), lambda: layouts.overview(title_of(state), state.terrain, run).png()
    )
    x, y = map(figure, state.start)
    outcome = Outcome(
        text=f"You are at the start, ({x}, {y}), where the loss is {figure(run.losses[0])}. "
        f"You'll use {captions.method(state)}.",
        results=results_of_walk(state, run),
        pictures=[picture],
        try_next=Suggestion("Walk downhill.", "/step 20"),
    )
    if not run.steps:
        return outcome
    meaning, suggestion = captions.diagnose(state, run)
    text = f"**{captions.headline(run)}** {meaning}\n{last_update(run)}"
    return replace(outcome, text=text, try_next=suggestion)


def show(turn: Turn[DescentState]) -> Outcome:
    return view(turn.state)
