"""Checks of refusals and buttons that don't read their words."""

from contextlib import contextmanager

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
