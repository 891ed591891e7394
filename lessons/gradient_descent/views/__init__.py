"""Shows a walk so far in words, numbers and a picture, and what a new setting means for it."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from engine.gradients.descent import Descent
from lessons.gradient_descent.charts import maps
from lessons.gradient_descent.state import NAMES, DescentState
from lessons.gradient_descent.views import figures
from lessons.gradient_descent.views.advice import suited_rate
from lessons.gradient_descent.views.diagnosis import (
    diagnose,
    is_in_hollow,
    last_update,
    late_loss,
    rises,
    stall,
)
from lessons.kit.explained import Figure
from lessons.kit.lab import Outcome, Picture, Suggestion, Turn
from lessons.kit.text import counted, figure, listed

RULES = {
    "sgd": "**Plain descent (SGD).** Each step is the gradient times the rate, downhill.",
    "momentum": "**Momentum.** It keeps a share of its last speed, like a rolling ball.",
    "adagrad": "**AdaGrad.** Each weight slows down as its gradients add up.",
    "rmsprop": "**RMSProp.** Each weight's step is divided by the size of its recent gradients.",
    "adam": "**Adam.** It joins momentum's memory to RMSProp's sizing of each weight's step.",
}


def method(state: DescentState) -> str:
    rule = {"sgd": "plain descent", "momentum": f"momentum {state.momentum:g}"}
    decay = f", decay {state.decay:g}" if state.decay else ""
    batch = f", batch {state.batch}" if state.uses_batches else ""
    return f"{rule.get(state.optimizer, NAMES[state.optimizer])}, rate {state.lr:g}{decay}{batch}"


def headline(run: Descent) -> str:
    first, last = figure(run.losses[0]), figure(run.losses[-1])
    if first == last:
        return f"After {counted(run.steps, 'step')}, the loss is still {last}."
    verb = "fell" if run.losses[-1] < run.losses[0] else "rose"
    return f"In {counted(run.steps, 'step')}, the loss {verb} from {first} to {last}."


def title_of(state: DescentState) -> str:
    title = f"{state.terrain.title}: {method(state)}"
    return title.replace("plain descent", NAMES["sgd"]) if state.decay else title  # to fit


def results_of_walk(state: DescentState, run: Descent) -> dict[str, object]:
    strides = np.hypot(*np.diff(run.points, axis=0).T) if run.steps else np.zeros(1)
    above_floor = run.losses - state.terrain.floor
    twin = state.constant_twin() if state.decay else run
    late, constant = late_loss(run), late_loss(twin) if twin else None
    return state.settings() | {
        "steps": run.steps,
        "loss": run.losses[-1],
        "start_loss": run.losses[0],
        "lowest_loss": state.terrain.floor,
        "diverged": run.diverged,
        "rate_limit": state.rate_limit,
        "uphill_steps": rises(run.losses),
        "first_stride": strides[0],
        "longest_stride": strides.max(),
        "last_stride": strides[-1],
        "stride_share": strides[-1] / strides.max() if strides.any() else 1,
        "is_slowing": strides[-1] < max(strides.max() / 2, (1 - 1e-6) * strides[-3:].max()),
        "recent_loss": run.losses[-np.clip(run.steps // 3, 3, 10) :].max(),
        "way_left": above_floor[-1] / above_floor[0] if above_floor[0] > 0 else 1,
        "last_rate": run.optimizer.rate,
        "late_loss": late,
        "constant_late_loss": constant,
        "late_excess": late - state.terrain.floor,
        "constant_late_excess": None if constant is None else constant - state.terrain.floor,
        "constant_diverged": twin.diverged if twin else None,
        "stall_loss": stall(run.losses),
        "in_hollow": is_in_hollow(state, run),
        "on_ridge": not run.points[-1, 0],
        "x": run.points[-1, 0],
        "y": run.points[-1, 1],
    }


def alt_text(state: DescentState, run: Descent) -> str:
    x, y = map(figure, run.points[-1])
    finding = headline(run) if run.steps else f"The loss is {figure(run.losses[0])}."
    return f"{title_of(state)}. The weights are at ({x}, {y}). {finding}"


def view(state: DescentState) -> Outcome:
    run = state.descend()
    picture = Picture(
        alt_text(state, run),
        lambda: maps.overview(title_of(state), state.terrain, run, state.constant_twin()).png(),
    )
    x, y = map(figure, state.start)
    outcome = Outcome(
        text=f"You are at the start, ({x}, {y}), where the loss is {figure(run.losses[0])}. "
        f"You'll use {method(state)}.",
        results=results_of_walk(state, run),
        figures=figures.of_walk(state, run),
        pictures=[picture],
        try_next=Suggestion("Walk downhill.", "/step 20"),
    )
    if not run.steps:
        return outcome
    meaning, suggestion = diagnose(state, run)
    text = f"**{headline(run)}** {meaning}\n{last_update(state, run)}"
    return replace(outcome, text=text, try_next=suggestion)


def show(turn: Turn[DescentState]) -> Outcome:
    return view(turn.state)


def _restarted(state: DescentState, lead: str, advice: Suggestion | None = None) -> Outcome:
    outcome = view(state)
    text = f"{lead}\n{outcome.text}"
    return replace(outcome, state=state, text=text, try_next=advice or outcome.try_next)


def surface_set(state: DescentState) -> Outcome:
    terrain = state.terrain
    lead = f"**{terrain.title}.** {terrain.about}"
    if not (curvatures := terrain.surface.curvatures):
        return _restarted(state, lead, suited_rate(state))
    largest = figure(max(curvatures))
    lead += f" Its largest curvature (how fast the slope changes) is {largest}."
    how = f"Move by 1 in the direction that curves most, and the slope changes by {largest}."
    outcome = _restarted(state, lead, suited_rate(state))
    return replace(outcome, figures=[*outcome.figures, Figure("Curvature", largest, how)])


def rate_set(state: DescentState) -> Outcome:
    lead = f"**Learning rate {state.lr:g}.** Small steps are slow. Large ones can overshoot."
    return _restarted(state, lead)


def optimizer_set(state: DescentState) -> Outcome:
    return _restarted(state, RULES[state.optimizer])


def numbers_set(state: DescentState, settings: Mapping[str, float]) -> Outcome:
    lead = f"**Set {listed([f'`{name}` to {value:g}' for name, value in settings.items()])}.**"
    if settings.get("decay"):
        lead += f" Each step's rate is {state.lr:g} ÷ (1 + {state.decay:g} × earlier steps)."
    advice = None
    if "dropout" in settings:
        advice = Suggestion("See its penalty.", "/inspect dropout")
    elif "momentum" in settings and state.optimizer != "momentum":
        advice = Suggestion("Only the momentum optimizer uses that.", "/optimizer momentum")
    return _restarted(state, lead, advice)
