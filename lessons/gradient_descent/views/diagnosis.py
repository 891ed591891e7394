"""Explains a walk from its numbers: what it is doing, and the arithmetic of its last step."""

import numpy as np

from engine.arrays import Array
from engine.gradients.descent import LOOK_AHEAD, Descent, losses_ahead
from engine.parts.optimizers import AdaGrad, Adam, Momentum, RMSProp
from lessons.gradient_descent.state import DescentState
from lessons.gradient_descent.views.advice import ELSEWHERE, onward, safe_rate, smaller_rate
from lessons.gradient_descent.views.figures import decay_sum, last_rate, rate_limit
from lessons.kit.lab import Suggestion
from lessons.kit.text import counted, equals, figure, term

FLAT = 0.02  # a gradient shorter than this
NEAR = 1e-3  # losses closer than this count as the same
TAIL = 50  # the last steps, over which a noisy walk's loss is averaged
SIZES = {
    AdaGrad: "size = √(sum of gradient² so far)",
    RMSProp: f"size² = {RMSProp.DECAY:g} × old size² + {1 - RMSProp.DECAY:g} × gradient², from 0",
    Adam: "size = √(mean of gradient²). In both means, recent steps count more",
}


def rises(losses: Array) -> int:
    """Counts the steps that raised the loss by more than rounding could."""
    return int(np.sum(losses[1:] > losses[:-1] * (1 + 1e-9)))


def stall(losses: Array) -> float | None:
    """Gives the loss where its curve was most level, if it later fell five times as fast."""
    drops = -np.diff(losses)
    fastest_later = np.maximum.accumulate(drops[::-1])[::-1]
    speed_ups = fastest_later / (np.abs(drops) + 1e-12)
    return float(losses[speed_ups.argmax()]) if np.any(speed_ups > 5) else None


def late_loss(run: Descent) -> float:
    """Averages the loss over a walk's last steps."""
    return float(run.losses[-min(TAIL, run.steps) :].mean())


def is_in_hollow(state: DescentState, run: Descent) -> bool:
    """Tells whether a walk has come to rest in one of the four minima."""
    surface, point = state.terrain.surface, run.points[-1]
    return bool(
        state.surface == "minima"
        and np.hypot(*surface.gradient(*point)) < FLAT
        and np.linalg.eigvalsh(_bends(state, point))[0] > 0
        and np.ptp(losses_ahead(surface, run.optimizer)) < NEAR
    )


def _bends(state: DescentState, point: Array) -> Array:
    """Measures the curvature: how the gradient changes a little way along x and along y."""
    gradient = state.terrain.surface.gradient
    return (
        np.array([gradient(*point + nudge) - gradient(*point) for nudge in np.eye(2) / 1e4]) * 1e4
    )


def diagnose(state: DescentState, run: Descent) -> tuple[str, Suggestion]:
    """Says what the walk is doing and what to try next, by letting a copy walk on."""
    if run.diverged:
        return _divergence(state, run), safe_rate(state)
    terrain, limit, loss = state.terrain, state.rate_limit, run.losses[-1]
    if state.uses_batches:
        return (
            f"Each step saw only {state.batch} of the {terrain.surface.examples} examples, so its "
            f"gradient is a noisy guess. {counted(rises(run.losses), 'step')} went uphill."
            + _against_constant_rate(state, run),
            Suggestion("Compare the guesses with the true gradient.", "/inspect noise"),
        )
    ahead = losses_ahead(terrain.surface, run.optimizer)
    flat = np.hypot(*terrain.surface.gradient(*run.points[-1])) < FLAT
    if flat and loss - terrain.floor < NEAR:
        if np.ptp(ahead) < NEAR:
            return "It has reached the bottom, where the gradient is almost zero.", ELSEWHERE
        return "It is at the bottom just now, but it will swing out again.", onward(state, ahead)
    if limit and np.isclose(state.lr, limit, rtol=1e-9, atol=0) and ahead[-1] > NEAR:
        text = "This rate is right on the edge: the swings neither die out nor run away."
        return text, smaller_rate(state, ahead) or ELSEWHERE
    if flat and (stuck := _on_flat_ground(state, run, ahead)):
        return stuck
    return _motion(state, run, ahead), onward(state, ahead)


def _against_constant_rate(state: DescentState, run: Descent) -> str:
    if (twin := state.constant_twin()) is None:
        return ""
    if twin.diverged:
        return " With the same batches and a constant rate, it diverges."
    ours, theirs = figure(late_loss(run)), figure(late_loss(twin))
    return (
        f" Over the last {counted(min(TAIL, run.steps), 'step')}, the mean loss was {ours}. With "
        f"the same batches and a constant rate, it was {theirs}."
    )


def _motion(state: DescentState, run: Descent, ahead: Array) -> str:
    recent = run.losses[-max(2, min(20, run.steps // 2)) :]
    if rises(recent) or run.losses[-1] > run.losses[0]:
        if state.rate_limit:
            return "It overshoots and swings back, but at this rate the swings die out."
        return f"It overshoots, so some steps go uphill. In {LOOK_AHEAD} more, it won't run away."
    if ahead[len(ahead) // 2 :].max() >= ahead[0]:
        return f"It won't stay lower: within {LOOK_AHEAD} more steps, the loss is this high again."
    if run.steps and np.isclose(run.losses[-1], run.losses[0], rtol=1e-9, atol=0):
        return "It is as high as it began, and the coming steps take it lower."
    moves = np.diff(run.points[-3:], axis=0)
    slope = state.terrain.surface.gradient(*run.points[-1])
    if len(moves) == 2 and moves[0] @ moves[1] < 0 < moves[1] @ slope:
        return "It zigzags: the last step jumped over the low point, but landed lower."
    if not state.terrain.holds(run.points[-1]):
        return "It is off the map, and on its way downhill."
    return "It is on its way downhill."


def _on_flat_ground(
    state: DescentState, run: Descent, ahead: Array
) -> tuple[str, Suggestion] | None:
    """Describes a walk on a ridge, a saddle or a local minimum. Gives None if it is on none."""
    surface, point = state.terrain.surface, run.points[-1]
    curvatures, directions = np.linalg.eigh(_bends(state, point))
    if curvatures[0] < -0.1:
        if not directions[:, 0] @ surface.gradient(*point):
            return (
                "It is balanced exactly on the ridge. There is a way down on each side, but no "
                "slope towards either, so more steps won't get it off.",
                Suggestion("Start a hair to one side.", "/set start_x:0.001"),
            )
        text = "The ground is nearly flat here, so it crawls, but this is no minimum."
        return text, onward(state, ahead)
    if state.surface == "minima" and np.ptp(ahead) < NEAR:
        return (
            "It has settled in a **local minimum**: every way out is uphill, yet the deepest "
            f"hollow has a loss of {figure(state.terrain.floor)}.",
            Suggestion("Start somewhere else.", "/set start_x:-0.25 start_y:-0.2"),
        )
    return None


def _divergence(state: DescentState, run: Descent) -> str:
    text = "It **diverges**: the steps overshoot by more and more, so the loss grows without bound."
    if state.decay:
        text = "It **diverges**: the rate shrinks too slowly to keep the weights within a million."
    if run.escaped:
        text += f" I stopped it at step {run.steps:,} of the walk, before the numbers overflowed."
    elif run.losses[-1] < 2 * run.losses[0]:
        text += " That hardly shows yet, but more steps will show it."
    for limit in rate_limit(state):
        text += f" Here the rate must stay under {limit.shown}."
    return text


def last_update(state: DescentState, run: Descent) -> str:
    optimizer, gradient = run.optimizer, run.gradient
    lines = [f"gradient = ({figure(gradient[0])}, {figure(gradient[1])})"]
    rule, pushes = "gradient", gradient[:, None]  # each weight's numbers, to be divided in turn
    if isinstance(optimizer, Momentum):
        rule, pushes = "speed", optimizer.velocity[:, None]
        lines.append(f"speed = {optimizer.beta:g} × old speed + gradient")
        lines += [
            f"{name}: {figure(speed - slope)} + {term(slope)} {equals(speed, speed - slope, slope)}"
            for name, speed, slope in zip("xy", optimizer.velocity, gradient, strict=True)
        ]
    elif isinstance(optimizer, AdaGrad | RMSProp | Adam):
        tops, squares = gradient, optimizer.squares
        rule = "gradient ÷ size"
        lines.append(SIZES[type(optimizer)])
        if isinstance(optimizer, Adam):
            rule = "mean gradient ÷ size"
            tops = optimizer.mean / (1 - Adam.MEAN_DECAY**optimizer.steps)
            squares = squares / (1 - Adam.SQUARE_DECAY**optimizer.steps)
        sizes = np.sqrt(squares) + optimizer.EPSILON
        pushes = np.column_stack([tops, sizes])
    if state.decay:
        lines.append(f"rate = {decay_sum(state, run)}")
    lines.append(f"new = old − rate × {rule}")
    lines += [
        f"{name}: {figure(old)} − {last_rate(run)} × {' ÷ '.join(map(term, push))} "
        + equals(new, old, float(optimizer.rate), *push)
        for name, old, push, new in zip("xy", run.points[-2], pushes, run.points[-1], strict=True)
    ]
    return "\n".join(["The last update:", "```", *lines, "```"])
