"""A few of the random states behind the figures in docs/measurements.md."""

import pytest

from scripts.first_verdicts import audit


@pytest.mark.parametrize(
    ("lab", "count", "kinds"),
    [("neuron", 12, 2), ("gradient-descent", 12, 5), ("backpropagation", 40, 3)],
)
def test_verdicts_hold_and_advice_helps(lab, count, kinds):
    held = audit(lab, count)
    assert len(held) >= kinds
    assert [verdict for verdict, each in held.items() if not all(each)] == []
