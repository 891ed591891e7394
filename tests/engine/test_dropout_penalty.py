from itertools import product

import numpy as np
import pytest

from engine.parts.dropout import penalty, plain_loss, sampled_losses


@pytest.mark.parametrize("p", [0, 0.2, 0.7])
def test_the_formula_is_the_exact_mean_over_every_mask(p):
    rng = np.random.default_rng(0)
    x, y, weights = rng.normal(1, 2, (9, 4)), rng.normal(size=9), rng.normal(size=4)
    exact = sum(
        np.prod(np.where(mask, 1 - p, p)) * np.mean((x * mask / (1 - p) @ weights - y) ** 2)
        for mask in product((0, 1), repeat=4)
    )
    assert plain_loss(x, y, weights) + penalty(x, weights, p) == pytest.approx(exact)
    assert sampled_losses(rng, x, y, weights, p, 20_000).mean() == pytest.approx(exact, rel=0.02)
