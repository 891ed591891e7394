"""Forms in a terminal, where one is filled in by typing its command."""

from typing import NamedTuple

from bot.service.buttons import unpack_line
from bot.service.channels import find_channel
from bot.service.context import Resources
from bot.service.request import Caller
from lessons.kit.commands.declaration import command_name
from lessons.kit.reply import Button, Form, Reply


class OpenForm(NamedTuple):
    channel: str
    form: Form
    command: str
    typed: str  # the line that sends it as it stands
    activity_mark: str

    def is_filled_by(self, channel: str, line: str) -> bool:
        name = self.command.split()
        words = line.removeprefix("/").casefold().split()
        return channel == self.channel and words[: len(name)] == name

    def sending(self, line: str) -> str:
        """Marks a typed line as this form's, so that a refusal offers the form again."""
        line = Button.asking(self.form.title, line, *(each.name for each in self.form.fields)).line
        return f"^{self.activity_mark} {line}" if self.activity_mark else line

    def shown_in(self, reply: Reply) -> Reply:
        how = f"To send this form, type `/{self.command}` with your values, each as `name:value`."
        form = self.form.model_copy(update={"line": self.typed})
        return reply.changed(text=f"{reply.text}\n{how}", form=form)


async def open_form(resources: Resources, caller: Caller, form: Form) -> OpenForm:
    """Works out the command line that holds the form's values, and those that it hides."""
    pressed = await unpack_line(resources, caller, form.line)
    line = pressed.line
    lesson = (await find_channel(resources.database, resources.catalog, caller)).lesson
    commands = {**(lesson.commands if lesson else {}), **resources.commands}
    command = commands[command_name(line, commands)]
    values = command.bind(line) | {each.name: each.value for each in form.fields if each.value}
    return OpenForm(
        caller.channel, form, command.name, command.write(values), pressed.activity_mark
    )
