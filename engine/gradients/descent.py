"""Walks an optimizer down a surface, and tells whether the walk runs away."""

from collections.abc import Iterator
from copy import deepcopy
from itertools import islice
from typing import NamedTuple

import numpy as np

from engine.arrays import Array
from engine.gradients.surfaces import LossSurface
from engine.parts.optimizers import SGD, Momentum, Optimizer

# No bounded walk gets this far out, and one more step from here still can't overflow.
ESCAPE = 1e6
LOOK_AHEAD = 500


class Descent(NamedTuple):
    points: Array  # (steps + 1, 2), from the start on
    losses: Array  # at each point, over all the examples
    gradient: Array  # the one that the last step used
    optimizer: Optimizer  # as the last step left it
    diverged: bool  # the loss grows without bound, however small it still is

    @property
    def steps(self) -> int:
        return len(self.points) - 1

    @property
    def escaped(self) -> bool:
        return has_escaped(self.points[-1])


def has_escaped(point: Array) -> bool:
    return bool(max(abs(point[0]), abs(point[1])) > ESCAPE)


def mini_batches(rng: np.random.Generator, examples: int, size: int) -> Iterator[Array]:
    """Yields a new random batch of examples for each step."""
    while True:
        yield rng.permutation(examples)[:size]


def walk(
    surface: LossSurface, optimizer: Optimizer, batches: Iterator[Array] | None
) -> Iterator[tuple[Array, Array]]:
    """Yields each step's gradient and the point that it led to, until the walk escapes."""
    point = optimizer.parameters
    while not has_escaped(point):
        gradient = surface.gradient(point[0], point[1], next(batches) if batches else None)
        optimizer.follow_schedule()
        optimizer.step(gradient)
        yield gradient, point.copy()


def losses_ahead(surface: LossSurface, optimizer: Optimizer) -> Array:
    """Returns the loss now and after each of the next LOOK_AHEAD steps, taken on a copy."""
    ahead = islice(walk(surface, deepcopy(optimizer), None), LOOK_AHEAD)
    return surface.loss(*np.array([optimizer.parameters, *(point for _, point in ahead)]).T)


def descend(
    surface: LossSurface, optimizer: Optimizer, steps: int, batches: Iterator[Array] | None = None
) -> Descent:
    """Takes some steps from the optimizer's parameters, and judges whether they diverge.

    A rising loss doesn't prove divergence, as momentum overshoots and comes back. A falling one
    doesn't rule it out, as a small swing can grow unseen. So we use the exact rule where there is
    one, and elsewhere let a copy walk on to see what becomes of it.
    """
    start = optimizer.parameters.copy()
    taken = list(islice(walk(surface, optimizer, batches), steps))
    points = np.array([start, *(point for _, point in taken)])
    if not taken or surface.has_ceiling:
        diverged = False
    elif batches is None and (limits := rate_limits(surface, optimizer)) is not None:
        # A weight that starts with no gradient never moves, so it can't swing.
        swings = surface.gradient(*start) != 0
        too_fast = optimizer.rate > limits * (1 + 1e-12)
        diverged = bool(np.any(swings & too_fast))
    else:
        scout = deepcopy(optimizer)
        for _ in islice(walk(surface, scout, batches), LOOK_AHEAD):
            pass
        diverged = has_escaped(scout.parameters)
    gradient = taken[-1][0] if taken else np.zeros(2)
    return Descent(points, surface.loss(*points.T), gradient, optimizer, diverged)


def rate_limits(surface: LossSurface, optimizer: Optimizer) -> Array | None:
    """For x and for y, the rate above which its swings grow: (2 + 2 momentum) / curvature.

    A plain step multiplies the distance from the bottom by 1 - rate * curvature, which passes -1
    when rate * curvature passes 2. A schedule has no such limit: swings may grow, and then die out.
    """
    if (
        surface.curvatures is None
        or optimizer.schedule
        or not isinstance(optimizer, SGD | Momentum)
    ):
        return None
    momentum = optimizer.beta if isinstance(optimizer, Momentum) else 0
    return (2 + 2 * momentum) / np.array(surface.curvatures)
