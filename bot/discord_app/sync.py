"""Keeps Discord's list of commands equal to the bot's. Another copy of the bot may overwrite it."""

import logging
from collections.abc import Iterable, Mapping
from typing import Any

from discord import app_commands

log = logging.getLogger(__name__)

DECLARED = (
    *("name", "description", "type", "contexts", "integration_types", "options"),
    *("required", "autocomplete", "choices", "min_value", "max_value"),
)


async def sync_if_changed(tree: app_commands.CommandTree[Any]) -> None:
    ours = [command.to_dict(tree) for command in tree.get_commands()]
    # fetch_commands() misreads `contexts` and `integration_types`, so the list is taken raw.
    theirs = await tree.client.http.get_global_commands(tree.client.application_id or 0)
    if _by_name(ours) != _by_name(theirs):
        await tree.sync()
        log.info("Sent Discord %d commands.", len(ours))


def _by_name(commands: Iterable[Mapping[str, Any]]) -> dict[str, Any]:
    return {command["name"]: _declared(command) for command in commands}


def _declared(part: Mapping[str, Any]) -> dict[str, Any]:
    """Discord adds fields of its own, and leaves out those that are empty or false."""
    fields = {**part, "options": [_declared(option) for option in part.get("options", [])]}
    return {
        name: value
        for name in DECLARED
        if (value := fields.get(name)) not in (None, []) and value is not False
    }
