"""Finds what to try next on a walk, by trying each suggestion first."""

from collections.abc import Iterable

import numpy as np

from engine.arrays import Array
from engine.gradients.descent import LOOK_AHEAD
from lessons.gradient_descent.state import MAX_STEPS, DescentState
from lessons.kit.lab import Suggestion

ELSEWHERE = Suggestion("See how other rules do here.", "/race")
TRIAL_STEPS = 4 * LOOK_AHEAD  # the most that one reply tries
FIRST_STEPS = 50
GAIN = 0.9  # a better rate leaves at most this share of the way down
SHRUNK = 20  # how many times smaller a decay must have made the rate, to be blamed


def level_of(losses: Array) -> float:
    """Returns the median of the last losses, since a walk that swings has no single last one."""
    return float(np.median(losses[-20:]))


def level_after(state: DescentState, steps: int) -> float:
    run = state.changed(steps=steps).descend()
    return np.inf if run.diverged else level_of(run.losses)


def better_rate(
    state: DescentState, text: str, rates: Iterable[float], level: float, steps: int = LOOK_AHEAD
) -> Suggestion | None:
    """Suggests the first of the rates whose walk from the start ends clearly below the level."""
    floor = state.terrain.floor
    for rate in (float(f"{np.clip(each, 1e-6, 100):.3g}") for each in rates):
        if level_after(state.changed(lr=rate), steps) - floor < GAIN * (level - floor) - 1e-9:
            return Suggestion(text, f"/lr {rate:g}")
    return None


def suited_rate(state: DescentState) -> Suggestion | None:
    """Suggests the surface's own rate, where a first walk goes better with it."""
    if state.optimizer not in ("sgd", "momentum") or 0.2 < state.lr / state.terrain.rate < 2:
        return None
    text, level = "This surface suits another learning rate.", level_after(state, FIRST_STEPS)
    return better_rate(state, text, [state.terrain.rate], level, FIRST_STEPS)


def safe_rate(state: DescentState) -> Suggestion:
    """Suggests a rate that doesn't diverge."""
    first = 0.9 * limit if (limit := state.rate_limit) else min(state.lr / 3, state.terrain.rate)
    rates = [first, first / 4, first / 20]
    return better_rate(state, "Lower the learning rate.", rates, np.inf) or ELSEWHERE


def smaller_rate(state: DescentState, ahead: Array) -> Suggestion | None:
    rates = [state.lr / 2, state.lr / 10, state.lr / 100]
    return better_rate(state, "Try smaller steps.", rates, level_of(ahead))


def onward(state: DescentState, ahead: Array) -> Suggestion:
    """Suggests more steps if they lower the loss, or else a rate that does."""
    way_down, room = ahead[0] - state.terrain.floor, MAX_STEPS - state.steps
    has_shrunk = state.decay * state.steps >= SHRUNK
    for text, count in (("Keep going.", FIRST_STEPS), ("Give it time.", LOOK_AHEAD)):
        if count <= room and ahead[count] < ahead[0] - (1 - GAIN) * abs(way_down):
            return Suggestion(text, f"/step {count}")
        if has_shrunk:
            less = state.decay / 10 if state.decay >= 0.01 else 0
            return Suggestion("The decay has left only tiny steps.", f"/set decay:{less:g}")
    if np.any(np.diff(ahead) > 1e-9):
        return smaller_rate(state, ahead) or ELSEWHERE
    rates = [10 * state.lr, 3 * state.lr, state.terrain.rate]
    return better_rate(state, "Try larger steps.", rates, level_of(ahead)) or ELSEWHERE
