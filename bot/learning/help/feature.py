"""/help lists a channel's commands, or explains one."""

from collections.abc import Iterable
from typing import Annotated

from bot.learning.controls.feature import TOOLS
from bot.learning.help.glossary import glossary
from bot.learning.home.feature import HOME, home_card, way_in
from bot.service.context import Context, Feature, service_command
from bot.service.suggestions import commands_here
from lessons.kit.commands.declaration import Declaration, Options, command_name, option
from lessons.kit.commands.values import Text
from lessons.kit.reply import Reply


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


FEATURE = Feature((show_help, glossary))
