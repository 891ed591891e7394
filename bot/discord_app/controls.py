"""Buttons and menus that hold all they need in their ids, so that they work after a restart.

A button's id is OWNER|LINE. A menu's is OWNER|NUMBER, and each choice's value is its line.
"""

import math
from datetime import datetime, timedelta
from typing import Any, NamedTuple, cast

import discord
from discord import ui

from bot.service.request import RawOptions
from lessons.kit.reply import BUTTONS_IN_A_ROW, Button, Menu, Reply

NOBODY = 0  # the owner of a message that is everyone's: a press never changes it


class Press(NamedTuple):
    """A tap on a button, a choice from a menu, or a form that was sent."""

    owner: int  # whose reply the control is on
    line: str
    filled: RawOptions | None = None
    opened_at: datetime | None = None  # of a form


def rows_of(reply: Reply, owner: int) -> list[ui.ActionRow[Any]]:
    """Returns a row for each menu, and then the buttons' rows."""
    menus = [[_select(menu, f"{owner}|{number}")] for number, menu in enumerate(reply.menus)]
    buttons = [_button(each, owner) for each in reply.buttons]
    # A phone wraps each row by itself, so even rows leave fewer buttons alone on a line.
    rows = math.ceil(len(buttons) / BUTTONS_IN_A_ROW)
    chunks = discord.utils.as_chunks(buttons, math.ceil(len(buttons) / rows)) if rows else ()
    return [ui.ActionRow(*row) for row in (*menus, *chunks)]


def _button(button: Button, owner: int) -> ui.Item[Any]:
    style = discord.ButtonStyle.primary if button.primary else discord.ButtonStyle.secondary
    return ui.Button(label=button.label, style=style, custom_id=f"{owner}|{button.line}")


def _select(menu: Menu, custom_id: str) -> ui.Item[Any]:
    options = [discord.SelectOption(label=each.label, value=each.line) for each in menu.choices]
    return ui.Select(custom_id=custom_id, placeholder=menu.prompt, options=options)


def press_of(interaction: discord.Interaction) -> Press:
    data = cast(dict[str, Any], interaction.data)
    owner, _, line = data["custom_id"].partition("|")
    return Press(int(owner), data["values"][0] if data.get("values") else line)


def is_choice(interaction: discord.Interaction) -> bool:
    data = cast(dict[str, Any], interaction.data or {})
    return data.get("component_type") == discord.ComponentType.select.value


def age_of(press: Press, interaction: discord.Interaction) -> timedelta | None:
    """Returns how long ago the control was shown, by Discord's clock: the host's may be wrong."""
    shown = (press.opened_at, interaction.message and _shown_at(interaction.message))
    return max((interaction.created_at - moment for moment in shown if moment), default=None)


def _shown_at(message: discord.Message) -> datetime:
    """Returns when the controls were shown. An edit that only clears a menu doesn't count."""
    rows = [row for row in message.components if isinstance(row, discord.ActionRow)]
    has_menu = any(isinstance(each, discord.SelectMenu) for row in rows for each in row.children)
    return message.created_at if has_menu else message.edited_at or message.created_at
