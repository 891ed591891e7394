"""Forms, made from a command's declaration. A filled one is that command's line.

A form is the first answer to a press or none, so nothing here may wait.
"""

from collections.abc import Mapping, Sequence

from bot.service.request import RawOptions
from lessons.kit.commands.declaration import Declaration, Option
from lessons.kit.commands.values import Choice, Text
from lessons.kit.reply import FORM_FIELDS, Button, Form, FormField, Refusal, Reply
from lessons.kit.text import listed

LONG_TEXT = 150
TITLE_LIMIT = 45


def form_for(
    command: Declaration, values: Mapping[str, str], names: Sequence[str], line: str
) -> Reply:
    """Asks for the named options, or else the first five. `line` is that of the pressed button."""
    known = [name for name in names or command.options if name in command.options][:FORM_FIELDS]
    if not known:
        raise Refusal("That form is out of date.", Button.typing("/help"))
    fields = tuple(_field(command.options[name], values.get(name, "")) for name in known)
    title = command.summary if len(command.summary) <= TITLE_LIMIT else f"/{command.name}"
    return Reply(
        text=f"`/{command.name}` takes {listed([f'`{name}`' for name in known])}.",
        form=Form(title=title, line=line, fields=fields),
        separate=True,
    )


def _field(option: Option, value: str) -> FormField:
    kind = option.value
    return FormField(
        name=option.name,
        label=option.label,
        description=option.description,
        input=kind.input,
        required=option.required,
        value="" if kind.input == "file" else value,
        choices=kind.names if isinstance(kind, Choice) and len(kind.names) <= 25 else (),
        is_long="\n" in value or (isinstance(kind, Text) and kind.limit > LONG_TEXT),
    )


def reopening(command: Declaration, raw: RawOptions, names: Sequence[str]) -> Button:
    """Makes a button for a refusal that opens the same form again, with what was typed."""
    typed = {name: value for name, value in raw.items() if isinstance(value, str)}
    return Button.asking("Change it", command.write(typed), *names)
