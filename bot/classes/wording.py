"""Moments, points and lists in a class's replies, and options that pick a member or a role."""

import re
from collections.abc import Sequence
from typing import Any

from lessons.kit.commands.typed import BadValue, tidy
from lessons.kit.commands.values import Number, Text
from lessons.kit.text import listed, quoted


def moment(seconds: float) -> str:
    """Writes a time that each reader sees in their own time zone."""
    return f"<t:{int(seconds)}:f> (<t:{int(seconds)}:R>)"


def some_of(items: Sequence[str], most: int) -> str:
    rest = [f"{len(items) - most:,} more"] if len(items) > most else []
    return listed([*items[:most], *rest])


def as_points(value: float) -> str:
    return f"{value:.2f}".rstrip("0").rstrip(".")


class Points(Number):
    """Refuses 8/10 and 80%, which mean 8 points to a teacher and 0.8 as numbers."""

    def parse(self, raw: Any) -> float:
        if re.search("[/%÷\u2044]", tidy(raw)):
            raise BadValue(
                f"{quoted(raw)} is a share. Type the points themselves, from "
                f"{as_points(self.low)} to {as_points(self.high)}."
            )
        return super().parse(raw)


class _Picked(Text):
    def parse(self, raw: Any) -> str:
        """Drops a leading @, which people type where an id is a name."""
        return super().parse(super().parse(raw).removeprefix("@"))


class Member(_Picked):
    input = "member"


class Role(_Picked):
    input = "role"
