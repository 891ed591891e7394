"""Looking things up: /help and autocomplete."""

from collections.abc import Iterable
from contextlib import suppress
from typing import Annotated

from bot.service.context import Context, Resources, ServiceCommand, service_command
from bot.service.home import HOME, home_card, way_in
from bot.service.lab_path import TOOLS
from lessons.kit.commands.declaration import Declaration, Options, command_name, option
from lessons.kit.commands.typed import BadValue, tidy
from lessons.kit.commands.values import Number, Rate, Text
from lessons.kit.reply import Reply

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


async def _command_names(context: Context) -> list[str]:
    return list(commands_here(context))


class HelpOptions(Options):
    command: Annotated[str | None, Text(40)] = option("One command to explain", None)


@service_command(
    "help",
    "List this channel's commands",
    ordered=False,
    open_to_watchers=True,
    suggest={"command": _command_names},
)
async def show_help(context: Context, options: HelpOptions) -> Reply:
    here, lesson = commands_here(context), context.channel.lesson
    if options.command:
        return _explain(here[command_name(options.command, here)])
    if lesson is None:
        return await home_card(context)
    lab = [each for each in here.values() if each.name in lesson.commands]
    general = [each for each in here.values() if each not in lab and " " not in each.name]
    groups = dict.fromkeys(f"`/{name.split()[0]}`" for name in here if " " in name)
    text = (
        f"## {lesson.script.title}\n`/start` leads you step by step. "
        "**Tools** has the experiments below, with no typing.\n\n"
        f"**Find your way**\n{_listing(general)}\n\n**Experiment**\n{_listing(lab)}\n\n"
        + (f"Also {', '.join(groups)}: type one to see its parts.\n" if groups else "")
        + f"`/help command:{lab[0].name}` explains one command's options."
    )
    buttons = (await way_in(context), TOOLS, HOME)
    return Reply(text=text, results={"commands": list(here)}, buttons=buttons)


def _listing(declarations: Iterable[Declaration]) -> str:
    return "\n".join(f"`{each.usage}` {each.summary}" for each in declarations)


def _explain(declaration: Declaration) -> Reply:
    lines = [f"**`{declaration.usage}`** {declaration.summary}."]
    for each in declaration.options.values():
        examples = ", ".join(f"`{value}`" for value in each.value.suggestions[:12])
        lines.append(
            f"- `{each.name}`{'' if each.required else ' (optional)'}: {each.description}."
            + (f" Try {examples}." if examples else "")
        )
    return Reply(text="\n".join(lines))


COMMANDS = (show_help,)


def has_suggestions(resources: Resources, command: str, option: str) -> bool:
    """Whether it has any in some lesson."""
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
