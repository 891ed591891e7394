"""Finds columns by the names that someone typed."""

import re
from collections.abc import Sequence

from lessons.kit.reply import Refusal
from lessons.kit.text import told_apart
from lessons.tables.doubts import NO_GROUP
from lessons.tables.files.body import same_name
from lessons.tables.rows import column_names


class NoSuchColumn(Exception):
    def __init__(self, name: str) -> None:
        self.name = name


def columns_named(typed: str | None, header: Sequence[str], *, strict: bool = True) -> set[int]:
    """Takes names whole or as a reply shortens them, with commas between. One may have commas."""
    names = column_names(list(header))
    spellings = (header, told_apart(names), names)
    places = {same_name(name): at for each in spellings for at, name in enumerate(each) if name}
    found, rest = set[int](), typed or ""
    while rest := rest.lstrip(",; "):
        ends = [comma.start() for comma in re.finditer("[,;]|$", rest)]
        if not (end := max((at for at in ends if same_name(rest[:at]) in places), default=0)):
            if strict:
                raise NoSuchColumn(rest[: ends[0]])
            break
        name = rest[:end].strip()
        found.add(names.index(name) if name in names else places[same_name(name)])
        rest = rest[end:]
    return found


def group_named(typed: str, header: Sequence[str]) -> int | None:
    if same_name(typed) == NO_GROUP:
        return None
    if len(places := columns_named(typed, header)) != 1:
        raise Refusal(f"`group` takes the name of one column, or `{NO_GROUP}`.")
    return places.pop()
