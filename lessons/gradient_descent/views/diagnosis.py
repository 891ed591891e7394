"""Explains a walk from its numbers: what it is doing, and the arithmetic of its last step."""

import numpy as np

from engine.gradients.descent import Descent
from engine.parts.optimizers import AdaGrad, Adam, Momentum, RMSProp
from lessons.gradient_descent.state import DescentState
from lessons.kit.lab import Suggestion
from lessons.kit.text import counted, figure, term

ONWARD = Suggestion("Keep going.", "/step 50")
FLAT = 0.02  # a gradient shorter than this


def rises(run: Descent) -> int:
    """Counts the steps that raised the loss by more than rounding could."""
    return int(np.sum(run.losses[1:] > run.losses[:-1] * (1 + 1e-9)))


def diagnose(state: DescentState, run: Descent) -> tuple[str, Suggestion]:
    """Says what the walk is doing, and what to try next."""
    if run.diverged:
        return _divergence(state, run)
    terrain, limit, loss = state.terrain, state.rate_limit, run.losses[-1]
    slower = Suggestion("Try smaller steps.", f"/lr {max(state.lr / 2, 1e-6):.3g}")
    elsewhere = Suggestion("See how other rules do here.", "/race")
    recent = run.losses[-max(2, min(20, run.steps // 2)) :]
    bouncing = bool(np.any(recent[1:] > recent[:-1] * (1 + 1e-9)))
    if state.uses_batches:
        return (
            f"Each step saw only {state.batch} of the {terrain.surface.examples} examples, so its "
            f"gradient is a noisy guess. {counted(rises(run), 'step')} went uphill.",
            Suggestion("Compare the guesses with the true gradient.", "/inspect noise"),
        )
    flat = np.hypot(*terrain.surface.gradient(*run.points[-1])) < FLAT
    if flat and loss - terrain.floor < 1e-3:
        return "It has reached the bottom, where the gradient is almost zero.", elsewhere
    if limit and np.isclose(state.lr, limit, rtol=1e-9, atol=0):
        return "This rate is right on the edge: the swings neither die out nor run away.", slower
    if not terrain.holds(run.points[-1]):
        return "It has overshot the map, but it isn't growing without bound.", slower
    if flat and not bouncing:
        return _flat_ground(state, run)
    if bouncing and limit:
        return "It overshoots and swings back, but at this rate the swings die out.", ONWARD
    if bouncing or loss >= run.losses[0]:
        return "It overshoots, so some steps go uphill. It isn't running away.", slower
    moves = np.diff(run.points[-3:], axis=0)
    if len(moves) == 2 and moves[0] @ moves[1] < 0:
        return "It zigzags: each step jumps over the low point, but lands lower.", ONWARD
    return "It is on its way downhill.", ONWARD


def _flat_ground(state: DescentState, run: Descent) -> tuple[str, Suggestion]:
    surface, point = state.terrain.surface, run.points[-1]
    # How the gradient changes a little way along x and along y: the curvature.
    bends = [
        surface.gradient(*point + nudge) - surface.gradient(*point) for nudge in np.eye(2) / 1e4
    ]
    curvatures, directions = np.linalg.eigh(np.array(bends) * 1e4)
    if curvatures[0] < -0.1:
        if not directions[:, 0] @ surface.gradient(*point):
            return (
                "It is balanced exactly on the ridge. There is a way down on each side, but no "
                "slope towards either, so more steps won't get it off.",
                Suggestion("Start a hair to one side.", "/set start_x:0.001"),
            )
        return "The ground is nearly flat here, so it crawls, but this is no minimum.", ONWARD
    if state.surface == "minima":
        return (
            "It has settled in a **local minimum**: every way out is uphill, yet the deepest "
            f"hollow has a loss of {figure(state.terrain.floor)}.",
            Suggestion("Start somewhere else.", "/set start_x:-0.25 start_y:-0.2"),
        )
    return "The slope is slight here, so progress is slow.", Suggestion(
        "Give it time.", "/step 500"
    )


def _divergence(state: DescentState, run: Descent) -> tuple[str, Suggestion]:
    text = "It **diverges**: the steps overshoot by more and more, so the loss grows without bound."
    if run.escaped:
        text += f" I stopped it at step {run.steps:,}, before the numbers overflowed."
    elif run.losses[-1] < 2 * run.losses[0]:
        text += " That hardly shows yet, but more steps will show it."
    safer = min(state.lr / 3, state.terrain.rate)
    if limit := state.rate_limit:
        top = f"(2 + 2 × {state.momentum:g})" if state.optimizer == "momentum" else "2"
        curvature = figure(max(state.terrain.surface.curvatures or ()))
        text += f" The rate must stay under {top} ÷ curvature {curvature} = {figure(limit)}."
        safer = 0.9 * limit
    return text, Suggestion("Lower the learning rate.", f"/lr {max(safer, 1e-6):.3g}")


def last_update(run: Descent) -> str:
    optimizer, gradient = run.optimizer, run.gradient
    lines = [f"gradient = ({figure(gradient[0])}, {figure(gradient[1])})"]
    rule, pushes = "gradient", [term(each) for each in gradient]
    if isinstance(optimizer, Momentum):
        rule, pushes = "speed", [term(each) for each in optimizer.velocity]
        lines.append(f"speed = {optimizer.beta:g} × old speed + gradient")
        lines += [
            f"{name}: {figure(speed - slope)} + {term(slope)} = {figure(speed)}"
            for name, speed, slope in zip("xy", optimizer.velocity, gradient, strict=True)
        ]
    elif isinstance(optimizer, AdaGrad | RMSProp | Adam):
        tops, squares = gradient, optimizer.squares
        rule = "gradient ÷ size"
        lines.append(
            f"size = √({'sum' if isinstance(optimizer, AdaGrad) else 'mean'} of gradient²)"
        )
        if isinstance(optimizer, Adam):
            rule = "mean gradient ÷ size"
            tops = optimizer.mean / (1 - Adam.MEAN_DECAY**optimizer.steps)
            squares = squares / (1 - Adam.SQUARE_DECAY**optimizer.steps)
        sizes = np.sqrt(squares) + optimizer.EPSILON
        pushes = [f"{term(top)} ÷ {term(size)}" for top, size in zip(tops, sizes, strict=True)]
    lines.append(f"new = old − rate × {rule}")
    lines += [
        f"{name}: {figure(old)} − {optimizer.rate:g} × {push} = {figure(new)}"
        for name, old, push, new in zip("xy", run.points[-2], pushes, run.points[-1], strict=True)
    ]
    return "\n".join([f"Step {run.steps:,} in numbers:", "```", *lines, "```"])
