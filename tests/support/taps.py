"""Taps, choices and forms on simcord."""

from tests.bot.classes.helpers import shown
from tests.support.layouts import choices_of, fields_of


async def tap(person, message, label):
    return shown(await person.click(message, label=label))


async def choose(person, message, label):
    """Returns the result, which has a message or a form."""
    menu, value = choices_of(message)[label]
    return await person.select(message, [value], custom_id=menu)


async def fill(person, opened, **values):
    """Fields that aren't named are sent as they were shown, as Discord's app does."""
    as_shown = {
        name: field.get("value") or [o["value"] for o in field.get("options", []) if o["default"]]
        for name, field in fields_of(opened.modal).items()
    }
    kept = {name: value for name, value in as_shown.items() if value}
    return shown(await person.submit_modal(opened, kept | values))
