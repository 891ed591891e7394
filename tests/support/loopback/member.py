"""Someone in a loopback server, who types commands as Discord's app would send them."""

from dataclasses import dataclass
from pathlib import Path

from tests.support.layouts import SELECT, choices_of, fields_of
from tests.support.loopback import payloads
from tests.support.loopback.message_box import SUBCOMMAND, read_line
from tests.support.loopback.server import LoopbackDiscord
from tests.support.processes import until

COMMAND, PRESS, AUTOCOMPLETE, SUBMISSION = 2, 3, 4, 5
WHOLE, USER, ATTACHMENT = 4, 6, 11
TEXT_FIELD, LABEL, FILE_FIELD = 4, 18, 19


@dataclass
class Member:
    discord: LoopbackDiscord
    id: int = 100
    channel: str = "dropout"
    server: int = 0
    teacher: bool = False
    fields: dict | None = None  # of each interaction, where they differ from the usual

    async def send(self, line):
        return await self._interact(COMMAND, self._command(line))

    async def type(self, *lines):
        """Waits for each answer, and returns the last."""
        for line in lines:
            message = await (await self.send(line)).answer()
        return message

    async def tap(self, message, label):
        data = {"component_type": 2, "custom_id": message.buttons[label]}
        return await self._interact(PRESS, data, message)

    async def press(self, message, label):
        return await (await self.tap(message, label)).answer()

    async def choose(self, message, label):
        """The app sends nothing for a choice that is still picked, so this waits for an edit."""
        menu, value = choices_of(message)[label]
        await until(lambda: message.picked.get((self.id, menu)) != value, seconds=15)
        message.picked[self.id, menu] = value
        data = {"component_type": SELECT, "custom_id": menu, "values": [value]}
        return await self._interact(PRESS, data, message)

    async def submit(self, opening, **values):
        """Sends the form that a conversation opened. Other fields stay as they were shown."""
        form = await opening.opened()
        data = {"custom_id": form["custom_id"], "components": [], "resolved": {"attachments": {}}}
        for name, field in fields_of(form).items():
            shown = [each["value"] for each in field.get("options", []) if each["default"]]
            chosen = [values.pop(name)] if name in values else shown
            if field["type"] == TEXT_FIELD:
                filled = {"value": chosen[0] if chosen else field.get("value", "")}
            elif field["type"] == FILE_FIELD:
                filled = {"values": [self._value(ATTACHMENT, path, data) for path in chosen]}
            else:
                filled = {"values": chosen}
            filled |= {"type": field["type"], "custom_id": name}
            data["components"].append({"type": LABEL, "component": filled})
        assert not values, f"The form has no {list(values)}"
        return await (await self._interact(SUBMISSION, data, opening.original)).answer()

    async def complete(self, line):
        data = self._command(line)
        data["options"][-1]["focused"] = True
        return await self._interact(AUTOCOMPLETE, data)

    async def _interact(self, kind, data, pressed=None):
        return await self.discord.interact(
            kind,
            data,
            user=self.id,
            server=self.discord.servers[self.server],
            channel=pressed.channel if pressed else self.channel,
            teacher=self.teacher,
            pressed=pressed,
            fields=self.fields,
        )

    def _command(self, line):
        """Only what the bot has registered can be sent."""
        (name, *inner), options, values = read_line(line, self.discord.commands)
        data = level = {"id": "1", "type": 1, "name": name, "resolved": {"attachments": {}}}
        if inner:
            level = {"type": SUBCOMMAND, "name": inner[0]}
            data["options"] = [level]
        assert all(key in values for key, each in options.items() if each["required"]), line
        level["options"] = [
            {
                "name": key,
                "type": (kind := options[key]["type"]),
                "value": self._value(kind, text, data),
            }
            for key, text in values.items()
        ]
        return data

    def _value(self, kind, text, data):
        if kind == USER:
            data["resolved"].setdefault("users", {})[text] = payloads.user(text)
        if kind != ATTACHMENT:
            return int(text) if kind == WHOLE else text
        file_id, path = self.discord.new_id(), Path(text)
        self.discord.uploads[file_id] = path.read_bytes()
        url = f"{self.discord.files_url}/uploads/{file_id}"
        data["resolved"]["attachments"][file_id] = payloads.attachment(file_id, path, url)
        return file_id
