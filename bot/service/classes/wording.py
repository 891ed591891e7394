"""Moments, members, roles and channels in a reply's text."""

from collections.abc import Sequence
from typing import Literal

from bot.service.venue import is_discord_id
from lessons.kit.text import listed, plain

MARKS = {"member": "@", "role": "@&", "channel": "#"}


def moment(seconds: float) -> str:
    """Each reader sees it in their own time zone."""
    return f"<t:{int(seconds)}:f> (<t:{int(seconds)}:R>)"


def mention(kind: Literal["member", "role", "channel"], which: str) -> str:
    """Discord shows its present name, and pings nobody. Elsewhere an id is a name."""
    if is_discord_id(which):
        return f"<{MARKS[kind]}{which}>"
    return f"**{'#' if kind == 'channel' else ''}{plain(which, 60)}**"


def some_of(items: Sequence[str], most: int) -> str:
    rest = [f"{len(items) - most:,} more"] if len(items) > most else []
    return listed([*items[:most], *rest])


def as_points(value: float) -> str:
    return f"{value:.2f}".rstrip("0").rstrip(".")
