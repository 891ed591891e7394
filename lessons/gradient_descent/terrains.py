"""The surfaces on offer, each with the part of it that is drawn and a place to start."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np

from engine.arrays import Array
from engine.data.shapes import SHAPES, make_points
from engine.gradients.surfaces import (
    FourMinima,
    LineFit,
    LossSurface,
    NetworkSlice,
    Quadratic,
    Rosenbrock,
    Saddle,
)

EXAMPLES = 64


@dataclass(frozen=True, eq=False)
class Terrain:
    title: str
    about: str
    build: Callable[[], LossSurface]
    x: tuple[float, float]
    y: tuple[float, float]
    start: tuple[float, float]
    rate: float  # one that suits plain descent
    lowest: float | None = 0  # None where `floor` must search for it

    @cached_property
    def surface(self) -> LossSurface:
        return self.build()

    @cached_property
    def heights(self) -> Array:
        """The loss all over the map, with the first row at the top."""
        cells = 61 if self.surface.examples else 181  # a bare formula is cheap
        return self.surface.loss(*self._grid(np.array([self.x, self.y]), cells))

    @cached_property
    def floor(self) -> float:
        """The lowest loss on the map, found by zooming in on the lowest point of a grid."""
        if self.lowest is not None:
            return self.lowest
        ranges = np.array([self.x, self.y])
        for _ in range(6):
            x, y = self._grid(ranges, 21)
            losses = self.surface.loss(x, y)
            best = np.array([[x.flat[losses.argmin()]], [y.flat[losses.argmin()]]])
            ranges = best + np.diff(ranges) / 10 * (-1, 1)
        return float(losses.min())

    def holds(self, points: Array) -> Array:
        """Tells which of the points are on the map."""
        low, high = np.transpose([self.x, self.y])
        return np.asarray(((low <= points) & (points <= high)).all(axis=-1))

    @staticmethod
    def _grid(ranges: Array, cells: int) -> tuple[Array, ...]:
        across, up = np.linspace(ranges[:, 0], ranges[:, 1], cells).T
        return np.meshgrid(across, up[::-1])


def _network() -> NetworkSlice:
    """Builds the network surface. It is the same for everyone, whatever their seed."""
    rng = np.random.default_rng(3)
    return NetworkSlice(rng, make_points(SHAPES["moons"], [rng] * 3, EXAMPLES, 0.25).train)


@lru_cache(maxsize=8)
def own_valley(a: float, b: float) -> Terrain:
    """Builds the surface of an exercise, a x² + b y², on the ravine's map."""
    return replace(
        TERRAINS["ravine"],
        title="Your valley",
        about=f"loss = {a:g}x² + {b:g}y².",
        build=lambda: Quadratic(a, b),
        rate=0.5 / max(a, b),
    )


TERRAINS = {
    "bowl": Terrain(
        "Bowl",
        "loss = x² + y². It is equally steep on all sides.",
        lambda: Quadratic(1, 1),
        x=(-6, 6),
        y=(-3.5, 3.5),
        start=(-4, 2),
        rate=0.1,
    ),
    "ravine": Terrain(
        "Ravine",
        "loss = 0.1x² + 5y². Its walls are steep, and its floor is nearly flat.",
        lambda: Quadratic(0.1, 5),
        x=(-6, 6),
        y=(-3.5, 3.5),
        start=(-5, 1.5),
        rate=0.15,
    ),
    "saddle": Terrain(
        "Saddle",
        "loss = (x² − 1)² ÷ 4 + y². Its middle is a mountain pass: flat, but not the bottom.",
        Saddle,
        x=(-1.9, 1.9),
        y=(-1.1, 1.1),
        start=(0.001, 0.9),
        rate=0.1,
    ),
    "minima": Terrain(
        "Four minima",
        "loss = (x² − 1)² + (y² − 1)² + 0.3x + 0.2y + 0.6. The bottom left hollow is deepest.",
        FourMinima,
        x=(-1.6, 1.6),
        y=(-1.6, 1.6),
        start=(0.25, 0.2),
        rate=0.05,
        lowest=None,
    ),
    "rosenbrock": Terrain(
        "Rosenbrock's valley",
        "loss = (1 − x)² + 100(y − x²)². A narrow valley bends round to the bottom at (1, 1).",
        Rosenbrock,
        x=(-2, 2),
        y=(-1, 3),
        start=(-1.2, 2),
        rate=0.001,
    ),
    "line": Terrain(
        "Fitting a line",
        f"The loss is a line's squared error on {EXAMPLES} noisy examples. x is the line's slope, "
        "and y its height at 0.",
        lambda: LineFit(np.random.default_rng(0), EXAMPLES),
        x=(-3, 4),
        y=(-1.5, 2.5),
        start=(-2.4, 2),
        rate=0.1,
        lowest=None,
    ),
    "network": Terrain(
        "Slice of a network",
        f"The loss of a real 2-4-1 network, trained on {EXAMPLES} examples. x and y are two of "
        f"its {NetworkSlice.SHAPE.parameter_count} weights and biases. The others are held still.",
        _network,
        x=(-7, 7),
        y=(-2.5, 5.5),
        start=(3.5, -0.5),
        rate=1,
        lowest=None,
    ),
}
