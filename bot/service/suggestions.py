"""Autocomplete: which commands a caller can type here, and which values."""

from contextlib import suppress

from bot.service.context import Context, Resources, ServiceCommand
from lessons.kit.commands.declaration import Declaration
from lessons.kit.commands.typed import BadValue, tidy
from lessons.kit.commands.values import Number, Rate

LIMIT = 25
LENGTH_LIMIT = 100


def commands_here(context: Context) -> dict[str, Declaration]:
    """What this caller can type in this place: the lab's commands first."""
    lab = context.channel.lesson.commands.values() if context.channel.lesson else ()
    allowed = (
        each
        for each in context.resources.commands.values()
        if (context.channel.is_teacher or not each.teacher_only)
        and (context.caller.is_direct or each.name != "lesson")
    )
    declarations: list[Declaration] = [*lab, *allowed]
    return {each.name: each for each in declarations if not each.buttons_only}


def has_suggestions(resources: Resources, command: str, option: str) -> bool:
    """Tells whether the option has suggestions in any lesson."""
    own = resources.commands.get(command)
    declarations = [
        own,
        *(each.commands.get(command) for each in resources.catalog.lessons.values()),
    ]
    return bool(own and option in own.suggest) or any(
        each and option in each.options and each.options[option].value.suggestions
        for each in declarations
    )


async def suggest(context: Context, option: str, typed: str) -> list[str]:
    declaration = commands_here(context).get(context.command)
    if declaration is None or option not in declaration.options:
        return []
    kind = declaration.options[option].value
    offered = kind.suggestions
    if isinstance(declaration, ServiceCommand) and option in declaration.suggest:
        offered = await declaration.suggest[option](context)
    wanted = tidy(typed)
    matches = [each for each in offered if wanted in tidy(each)]
    matches.sort(key=lambda each: not tidy(each).startswith(wanted))
    # Enter takes the first suggestion, which must not turn a typed 0.1 into 0.15.
    if wanted and (not matches or isinstance(kind, Number | Rate) or wanted[0].isdigit()):
        with suppress(BadValue):
            kind.parse(typed)
            matches.insert(0, typed.strip())
    return [each for each in dict.fromkeys(matches) if len(each) <= LENGTH_LIMIT][:LIMIT]
