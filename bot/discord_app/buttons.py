"""Buttons that hold all they need in their id, so that they work after a restart."""

import re
from collections.abc import Sequence
from datetime import timedelta
from typing import Any, Self

import discord

from lessons.kit.reply import Button

NOBODY = 0  # the owner of a message that is everyone's: a press never changes it


class LineButton(
    discord.ui.DynamicItem[discord.ui.Button[Any]], template=r"(?s)(?P<owner>\d+)\|(?P<line>.+)"
):
    def __init__(self, owner: int, button: Button) -> None:
        style = discord.ButtonStyle.primary if button.primary else discord.ButtonStyle.secondary
        custom_id = f"{owner}|{button.line}"
        super().__init__(discord.ui.Button(label=button.label, style=style, custom_id=custom_id))
        self.owner, self.line = owner, button.line

    @classmethod
    async def from_custom_id(
        cls, interaction: discord.Interaction, item: discord.ui.Item[Any], match: re.Match[str], /
    ) -> Self:
        return cls(int(match["owner"]), Button(label="pressed", line=match["line"]))

    async def callback(self, interaction: discord.Interaction[Any]) -> None:
        await interaction.client.press(interaction, self.owner, self.line)


def view_of(buttons: Sequence[Button], owner: int) -> discord.ui.View:
    view = discord.ui.View(timeout=None)
    for button in buttons:
        view.add_item(LineButton(owner, button))
    # discord.py keeps every live view that it sends. Presses are routed by their id alone.
    view.stop()
    return view


def age_of_button(interaction: discord.Interaction) -> timedelta | None:
    """By Discord's clock at both ends, so it holds where the host's is wrong."""
    if (message := interaction.message) is None:
        return None
    return interaction.created_at - (message.edited_at or message.created_at)
