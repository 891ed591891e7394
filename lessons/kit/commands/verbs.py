"""Slash commands are global, so all lessons' commands of one name are registered as one verb."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

from lessons.kit.commands.declaration import Declaration, Option
from lessons.kit.commands.values import Whole

NAME = re.compile(r"[a-z0-9_-]{2,32}")  # in a typed line, one letter and a colon is a Windows drive
DESCRIPTION_LIMIT = 100
OPTION_LIMIT = 25


class VerbConflict(Exception):
    """Declarations that Discord can't show as one command."""


@dataclass(frozen=True)
class Verb:
    name: str
    summary: str
    options: tuple[Option, ...]  # required ones first, each with its widest bounds


def merge_verbs(declarations: Iterable[Declaration]) -> dict[str, Verb]:
    by_name = defaultdict(list)
    for declaration in declarations:
        if not declaration.buttons_only:
            by_name[declaration.name].append(declaration)
    return {name: _checked(_merge(name, alike)) for name, alike in by_name.items()}


def _merge(name: str, alike: list[Declaration]) -> Verb:
    if len({each.summary for each in alike}) > 1:
        raise VerbConflict(f"/{name} has different summaries")
    if len({tuple(o.name for o in each.options.values() if o.required) for each in alike}) > 1:
        raise VerbConflict(f"/{name} has different required options")
    merged: dict[str, Option] = {}
    for option in (option for each in alike for option in each.options.values()):
        known = merged.setdefault(option.name, option)
        if known.value.input != option.value.input:
            raise VerbConflict(f"/{name} takes different kinds of value for {option.name}")
        if known.description != option.description:
            raise VerbConflict(
                f"/{name} describes {option.name} as {known.description!r} and as "
                f"{option.description!r}. Discord shows one description in every channel"
            )
        if isinstance(known.value, Whole) and isinstance(option.value, Whole):
            low = min(known.value.low, option.value.low)
            high = max(known.value.high, option.value.high)
            merged[option.name] = known._replace(value=Whole(low, high))
    options = sorted(merged.values(), key=lambda option: not option.required)
    return Verb(name, alike[0].summary, tuple(options))


def with_places(verb: Verb, lessons: Mapping[str, Mapping[str, Declaration]]) -> Verb:
    """Says where an option works, if only some of the lessons with this verb have it."""
    declared = {name: each[verb.name] for name, each in lessons.items() if verb.name in each}

    def placed(option: Option) -> Option:
        inside = [name for name, each in declared.items() if option.name in each.options]
        outside = [name for name in lessons if name not in inside]
        if len(inside) == len(declared):
            return option
        where = min(f"In #{', #'.join(inside)}", f"Not in #{', #'.join(outside)}", key=len)
        if len(f"{where}: {option.description}") > DESCRIPTION_LIMIT:
            where = f"In #{inside[0]} and {len(inside) - 1} more"
        return option._replace(description=f"{where}: {option.description}")

    return _checked(replace(verb, options=tuple(map(placed, verb.options))))


def _checked(verb: Verb) -> Verb:
    """Checks Discord's limits, since discord.py passes on what Discord would reject."""
    if len(verb.options) > OPTION_LIMIT:
        raise VerbConflict(f"/{verb.name} has more than {OPTION_LIMIT} options")
    for name in (*verb.name.split(), *(option.name for option in verb.options)):
        if not NAME.fullmatch(name):
            raise VerbConflict(f"/{verb.name}: {name!r} can't be a name")
    for text in (verb.summary, *(option.description for option in verb.options)):
        if not 0 < len(text) <= DESCRIPTION_LIMIT:
            raise VerbConflict(f"/{verb.name}: {text!r} needs 1 to {DESCRIPTION_LIMIT} characters")
    return verb
