"""Extra inputs, worked out from a point's position."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from engine.arrays import Array


class Feature(NamedTuple):
    names: tuple[str, ...]
    compute: Callable[[Array], Array]


FEATURES = {
    "squares": Feature(("x²", "y²"), np.square),
    "product": Feature(("x·y",), lambda points: points.prod(axis=-1, keepdims=True)),
    "sines": Feature(("sin 3x", "sin 3y"), lambda points: np.sin(3 * points)),
}


def add_features(points: Array, features: Sequence[str]) -> Array:
    """Appends the extra inputs. The position stays in the first columns."""
    extra = (feature.compute(points) for feature in _usable(features, points.shape[-1]))
    return np.concatenate([points, *extra], axis=-1)


def feature_names(features: Sequence[str], axes: int = 2) -> tuple[str, ...]:
    return tuple(name for feature in _usable(features, axes) for name in feature.names[:axes])


def _usable(features: Sequence[str], axes: int) -> list[Feature]:
    """Leaves out the product where there is only one coordinate."""
    return [FEATURES[name] for name in features if axes == 2 or name != "product"]
