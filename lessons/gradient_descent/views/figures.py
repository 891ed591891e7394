"""The numbers of a walk, each with how it came about."""

from engine.arrays import Array
from engine.gradients.descent import Descent
from engine.gradients.surfaces import Quadratic
from lessons.gradient_descent.state import NAMES, DescentState
from lessons.kit.explained import Figure
from lessons.kit.text import equals, figure, term

SLOPE = "Nudge {name} a tiny bit, and divide the loss's move by the nudge: that is its slope."


def loss_at(state: DescentState, point: Array, loss: float, name: str = "Loss") -> Figure:
    x, y = point
    how = f"The height of the ground at x = {figure(x)} and y = {figure(y)}"
    if isinstance(surface := state.terrain.surface, Quadratic):
        a, b = ("" if each == 1 else f"{each:g} × " for each in (surface.a, surface.b))
        how += f": {a}{term(x)}² + {b}{term(y)}² {equals(loss, x, y)}"
    return Figure(name, figure(loss), f"{how}. Lower is better.")


def losses(state: DescentState, run: Descent) -> list[Figure]:
    now = loss_at(state, run.points[-1], run.losses[-1])
    first = loss_at(state, run.points[0], run.losses[0], "Loss at the start")
    return [now] if now.shown == first.shown else [now, first]


def last_rate(run: Descent) -> str:
    """Writes the rate of the last update: as it was set, or rounded where a schedule made it."""
    rate = float(run.optimizer.rate)
    return term(rate) if run.optimizer.schedule else f"{rate:g}"


def decay_sum(state: DescentState, run: Descent) -> str:
    """Works out the rate of the last update from the first rate."""
    result = equals(float(run.optimizer.rate))
    return f"{state.lr:g} ÷ (1 + {state.decay:g} × {run.steps - 1}) {result}"


def of_walk(state: DescentState, run: Descent) -> list[Figure]:
    how = "A setting, which you can choose. It scales every step of descent."
    if state.decay:
        how = "A setting, which you can choose. The first step uses it, and then it shrinks."
    found = [*losses(state, run), Figure("Learning rate", f"{state.lr:g}", how)]
    if not run.steps:
        return found
    rate = float(run.optimizer.rate)
    if state.decay:
        how = f"The first rate ÷ (1 + decay × earlier steps): {decay_sum(state, run)}."
        found.append(Figure("Rate of the last update", figure(rate), how))
    for name, old, slope, new in zip(
        "xy", run.points[-2], run.gradient, run.points[-1], strict=True
    ):
        how = f"{SLOPE.format(name=name)} The last update used the one at {name} = {figure(old)}."
        if state.uses_batches:
            how += f" It came from only {state.batch} of the examples."
        moved = f"{NAMES[state.optimizer]} moved it here from {figure(old)} in the last update."
        if state.optimizer == "sgd":
            moved = (
                "Its old value, minus the learning rate times its gradient: "
                f"{figure(old)} − {last_rate(run)} × {term(slope)} {equals(new, old, rate, slope)}."
            )
        found += [
            Figure(f"Gradient of {name} before the step", figure(slope), how),
            Figure(f"Weight {name}", figure(new), moved),
        ]
    return [*found, *rate_limit(state)] if run.diverged else found


def rate_limit(state: DescentState) -> list[Figure]:
    """Gives the limit where it may be told. In an exercise's valley, it is for the learner."""
    if not (limit := state.rate_limit) or state.valley:
        return []
    top = f"(2 + 2 × {state.momentum:g})" if state.optimizer == "momentum" else "2"
    curvature = max(state.terrain.surface.curvatures or ())
    how = (
        "Above this learning rate, the swings grow. It depends on the largest curvature, which is "
        f"how fast the slope changes: {top} ÷ {figure(curvature)} {equals(limit, curvature)}."
    )
    return [Figure("Limit of the learning rate", figure(limit), how)]
