"""Checks of refusals and buttons that don't read their words."""

from contextlib import contextmanager
from itertools import combinations

import pytest

from lessons.kit.reply import Refusal
from tests.support.refusals import REASONS


def reason_of(reply):
    """Why it was refused, or None: see support/refusals.py."""
    return REASONS.get(reply.text)


@contextmanager
def refused_by(reason):
    """As `pytest.raises(Refusal)`, and the refusal must have this reason."""
    REASONS.clear()
    with pytest.raises(Refusal) as raised:
        yield raised
    found = reason_of(raised.value)
    assert found == reason, f"refused by {found}: {raised.value.text}"


def button_lines(reply):
    return [button.line for button in reply.buttons]


def button_commands(reply):
    """Such as `/share`. A line that was too long for Discord is stored, and gives None."""
    return [
        next((word for word in line.split() if word.startswith("/")), None)
        for line in button_lines(reply)
    ]


def flaws_of(sheet):
    """Lists text that is cut off or that overlaps other text."""
    edge = sheet.box
    cut = [
        f"{text!r} is cut off"
        for text, box in sheet.labels
        if min(box.left, box.top, edge.right - box.right, edge.bottom - box.bottom) < 0
    ]
    return cut + [
        f"{first!r} overlaps {second!r}"
        for (first, a), (second, b) in combinations(sheet.labels, 2)
        if min(a.right, b.right) - max(a.left, b.left) > 1
        and min(a.bottom, b.bottom) - max(a.top, b.top) > 3
    ]
