"""The sums that a learner does by hand, and how their numbers are written."""

import math
from typing import NamedTuple

import numpy as np

from engine.arrays import Array
from lessons.kit.text import equals, figure, number, percent

# A share nearer than this to 0 or 1 is written as a bound.
TINY = 1e-6


class Judged(NamedTuple):
    """Both losses of one yes-or-no forecast."""

    given: float  # the chance that it gave to the right answer

    @classmethod
    def of(cls, chance_of_yes: float, answer: str) -> "Judged":
        return cls(chance_of_yes if answer == "yes" else 1 - chance_of_yes)

    @property
    def squared_error(self) -> float:
        return (1 - self.given) ** 2

    @property
    def cross_entropy(self) -> float:
        return 0.0 - math.log(self.given) if self.given else math.inf


def losses_by_class(logits: tuple[float, ...]) -> Array:
    """Gives the loss if each class is the right one. A lone logit is yes, against 0 for no."""
    scores = np.array(logits if len(logits) > 1 else (*logits, 0.0))
    # Each less its own logit first, so that a tiny loss isn't rounded to 0.
    return np.asarray(np.logaddexp.reduce(scores - scores[:, None], axis=1))


def share(chance: float) -> str:
    """Writes a percentage that is 0% or 100% only where the chance is exactly that."""
    nearest_end = min(chance, 1 - chance)
    if nearest_end == 0 or nearest_end > 0.0099:
        return percent(chance)
    if nearest_end < TINY:
        return "<0.0001%" if chance < 0.5 else ">99.9999%"
    decimals = 1 + math.ceil(-math.log10(100 * nearest_end))
    return f"{100 * chance:.{decimals}f}".rstrip("0").rstrip(".") + "%"


def softmax_share(loss: float) -> str:
    """Writes the chance behind a loss. Softmax never gives 100%, though a float may round to it."""
    return share(min(math.exp(-loss), 1 - TINY / 2))


def cost(loss: float) -> str:
    """Writes a loss, with two decimals at everyday sizes: 0.69 and 2.30."""
    if math.isinf(loss):
        return "infinite"
    if 0.1 <= loss < 100:
        return f"{loss:.2f}"
    return figure(loss, 2) if loss < 0.1 else number(loss)


def minus_ln(loss: float) -> str:
    """Writes the sum behind a cross-entropy, with enough digits to tell its chance from 1."""
    if not (rest := -math.expm1(-loss)) or math.isinf(loss):
        return f"`−ln({1 - rest:g})` = **{cost(loss)}**"
    chance = figure(math.exp(-loss), 3 - math.floor(math.log10(rest)))
    return f"`−ln({f'1 − {figure(rest, 3)}' if rest < TINY else chance})` ≈ **{cost(loss)}**"


def comes_to(value: float, *operands: float) -> str:
    """Writes a sum's result in bold, after = or ≈."""
    sign, written = equals(value, *operands).split()
    return f"{sign} **{written}**"
