"""Permutation importance: how much worse a model does when one column is shuffled."""

from collections.abc import Callable, Sequence

import numpy as np

from engine.arrays import Array


def permutation_importance(
    error: Callable[[Array], float],
    x: Array,
    columns: Sequence[slice],
    shuffles: int,
    rng: np.random.Generator,
) -> Array:
    """error(shuffled x) - error(x), shape (columns, shuffles).

    A column of categories fills several inputs. They move together, as one cell.
    """
    usual, shuffled = error(x), x.copy()
    rises = np.zeros((len(columns), shuffles))
    for place, inputs in enumerate(columns):
        for shuffle in range(shuffles):
            shuffled[:, inputs] = x[rng.permutation(len(x)), inputs]
            rises[place, shuffle] = error(shuffled) - usual
        shuffled[:, inputs] = x[:, inputs]
    return rises
