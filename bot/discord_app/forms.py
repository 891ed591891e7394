"""Forms as Discord's modals.

A modal's id is OPENED|OWN|LINE: the interaction that opened it, in hexadecimal, and 1 where that
was a press on the learner's own reply. So each opening has an id of its own, and nothing is kept.
"""

from contextlib import suppress
from typing import Any, cast

import discord
from discord import ui

from bot.discord_app.callers import raw_value
from bot.discord_app.controls import NOBODY, Press
from bot.service.guild import is_discord_id
from bot.service.request import IncomingFile
from lessons.kit.commands.typed import BadValue
from lessons.kit.commands.values import YesNo
from lessons.kit.reply import TEXT_LIMIT, Form, FormField


def modal_of(form: Form, opened_by: int, *, own_message: bool) -> ui.Modal:
    modal = ui.Modal(title=form.title, custom_id=f"{opened_by:x}|{own_message:d}|{form.line}")
    for field in form.fields:
        description = field.description or None
        modal.add_item(ui.Label(text=field.label, description=description, component=_input(field)))
    modal.stop()  # or discord.py would keep it until it is sent, which may be never
    return modal


def _input(field: FormField) -> ui.Item[Any]:
    named: dict[str, Any] = {"custom_id": field.name, "required": field.required}
    one: dict[str, Any] = named | {"min_values": 1 if field.required else 0, "max_values": 1}
    if field.input == "file":
        return ui.FileUpload(**one)
    if field.input in ("member", "role"):
        chosen = [discord.Object(field.value)] if is_discord_id(field.value) else []
        select = ui.UserSelect if field.input == "member" else ui.RoleSelect
        return select(**one, default_values=chosen)
    if field.input == "yes-no":
        # A checkbox can't be left blank, so it would say no to an option that nobody touched.
        return ui.Select(**one, options=_options(("yes", "no"), _yes_or_no(field.value)))
    if field.choices:
        return ui.Select(**one, options=_options(field.choices, field.value))
    style = discord.TextStyle.paragraph if field.is_long else discord.TextStyle.short
    return ui.TextInput(**named, style=style, default=field.value[:TEXT_LIMIT] or None)


def _options(choices: tuple[str, ...], chosen: str) -> list[discord.SelectOption]:
    return [discord.SelectOption(label=each, default=each == chosen) for each in choices]


def _yes_or_no(value: str) -> str:
    with suppress(BadValue):
        return "yes" if YesNo().parse(value) else "no"
    return ""


def submission_of(interaction: discord.Interaction) -> Press:
    data = cast(dict[str, Any], interaction.data)
    opened_by, own, line = data["custom_id"].split("|", 2)
    files = data.get("resolved", {}).get("attachments", {})

    def value_of(field: dict[str, Any]) -> str | IncomingFile:
        value = field.get("value") or next(iter(field.get("values") or ()), "")
        if value and field["type"] == discord.ComponentType.file_upload.value:
            return raw_value(discord.Attachment(data=files[value], state=interaction._state))
        return raw_value(value.strip())

    fields = [label["component"] for label in data["components"]]
    return Press(
        interaction.user.id if int(own) else NOBODY,
        line,
        filled={field["custom_id"]: value_of(field) for field in fields},
        opened_at=discord.utils.snowflake_time(int(opened_by, 16)),
    )
