"""Builds Discord's slash commands from the service's verbs, and sends them when they differ."""

import inspect
import logging
from collections.abc import Awaitable, Callable, Iterable, Mapping
from typing import Any

import discord
from discord import AppCommandOptionType as Kind
from discord import app_commands

from bot.discord_app.callers import caller_of, raw_value
from bot.service.request import Slash
from bot.service.service import Service
from bot.service.suggestions import has_suggestions
from lessons.kit.commands.declaration import Option
from lessons.kit.commands.values import Whole
from lessons.kit.commands.verbs import Verb
from lessons.kit.reply import Input

Answer = Callable[[discord.Interaction, Slash], Awaitable[None]]
Command = app_commands.Command[Any, ..., None]

KINDS: dict[Input, Kind] = {
    "text": Kind.string,
    "whole": Kind.integer,
    "yes-no": Kind.string,  # Discord's own kind takes only True and False, and we write yes and on
    "file": Kind.attachment,
    "member": Kind.user,
    "role": Kind.role,
}
log = logging.getLogger(__name__)

ENTRY_POINT = 4  # the type of a command that Discord adds when Activities are switched on
DECLARED = (
    *("name", "description", "type", "contexts", "integration_types", "options"),
    *("required", "autocomplete", "choices", "min_value", "max_value"),
)


class AsDeclared(app_commands.Transformer):
    """Tells Discord what to ask for, and leaves judging the value to the service."""

    def __init__(self, option: Option) -> None:
        self.kind = option.value

    @property
    def type(self) -> Kind:
        return KINDS[self.kind.input]

    @property
    def min_value(self) -> int | None:
        return self.kind.low if isinstance(self.kind, Whole) else None

    @property
    def max_value(self) -> int | None:
        return self.kind.high if isinstance(self.kind, Whole) else None

    def transform(self, interaction: discord.Interaction, value: Any, /) -> Any:
        return raw_value(value)


def build_commands(service: Service, answer: Answer) -> list[Command | app_commands.Group]:
    built: dict[str, Command | app_commands.Group] = {}
    for verb in service.verbs.values():
        command = _command(service, verb, answer)
        parent, _, child = verb.name.partition(" ")
        if not child:
            built[parent] = command
            continue
        # Discord lists the subcommands, and never shows their group's description.
        group = built.setdefault(parent, app_commands.Group(name=parent, description=parent))
        if not isinstance(group, app_commands.Group):
            raise TypeError(f"/{parent} can't be a command and have subcommands too")
        group.add_command(command)
    return list(built.values())


def _command(service: Service, verb: Verb, answer: Answer) -> Command:
    async def callback(interaction: discord.Interaction, **values: Any) -> None:
        given = {name: value for name, value in values.items() if value is not None}
        await answer(interaction, Slash(verb.name, given))

    parameters = [
        inspect.Parameter(
            option.name,
            inspect.Parameter.KEYWORD_ONLY,
            annotation=AsDeclared(option),
            default=inspect.Parameter.empty if option.required else None,
        )
        for option in verb.options
    ]
    first = inspect.Parameter("interaction", inspect.Parameter.POSITIONAL_ONLY)
    callback.__signature__ = inspect.Signature([first, *parameters])  # type: ignore[attr-defined]
    app_commands.describe(**{option.name: option.description for option in verb.options})(callback)
    command: Command = app_commands.Command(
        name=verb.name.split()[-1], description=verb.summary, callback=callback
    )
    for option in verb.options:
        if KINDS[option.value.input] is Kind.string and has_suggestions(
            service.resources, verb.name, option.name
        ):
            command.autocomplete(option.name)(_completer(service, verb.name, option.name))
    return command


def _completer(service: Service, verb: str, option: str) -> Any:
    async def complete(
        interaction: discord.Interaction, typed: str
    ) -> list[app_commands.Choice[str]]:
        offered = await service.suggest(caller_of(interaction), verb, option, typed)
        return [app_commands.Choice(name=each, value=each) for each in offered]

    return complete


async def sync_if_changed(tree: app_commands.CommandTree[Any]) -> dict[str, int]:
    """Sends the commands if they differ, from the first shard only. Returns their ids."""
    http, application = tree.client.http, tree.client.application_id or 0
    ours: list[Any] = [command.to_dict(tree) for command in tree.get_commands()]
    # fetch_commands() misreads `contexts` and `integration_types`, so the list is taken raw.
    theirs = await http.get_global_commands(application)
    if not tree.client.shard_id and _by_name(ours) != _by_name(theirs):
        # Discord refuses a list that leaves its own command out.
        kept = [command for command in theirs if int(command["type"]) == ENTRY_POINT]
        theirs = await http.bulk_upsert_global_commands(application, ours + kept)
        log.info("Sent Discord %d commands.", len(ours))
    return {command["name"]: int(command["id"]) for command in _slash_commands(theirs)}


def _slash_commands(commands: Iterable[Mapping[str, Any]]) -> list[Mapping[str, Any]]:
    return [command for command in commands if command["type"] != ENTRY_POINT]


def _by_name(commands: Iterable[Mapping[str, Any]]) -> dict[str, Any]:
    return {command["name"]: _declared(command) for command in _slash_commands(commands)}


def _declared(part: Mapping[str, Any]) -> dict[str, Any]:
    """Keeps the fields that we declare. Discord adds others, and drops empty or false ones."""
    fields = {**part, "options": [_declared(option) for option in part.get("options", [])]}
    return {
        name: value
        for name in DECLARED
        if (value := fields.get(name)) not in (None, []) and value is not False
    }
