"""Someone in a loopback server, who types commands as Discord's app would send them."""

from dataclasses import dataclass
from pathlib import Path

from lessons.kit.commands.line import bind_words, split_words
from tests.support.loopback.server import LoopbackDiscord

COMMAND, PRESS, AUTOCOMPLETE = 2, 3, 4
SUBCOMMAND, WHOLE, YES_NO, ATTACHMENT = 1, 4, 5, 11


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
        name, *words = split_words(line.removeprefix("/"))
        declared = _by_name(self.discord.commands)[name]
        data = level = {"id": "1", "type": 1, "name": name, "resolved": {"attachments": {}}}
        if any(option["type"] == SUBCOMMAND for option in declared["options"]):
            declared = _by_name(declared["options"])[words.pop(0)]
            level = {"type": SUBCOMMAND, "name": declared["name"]}
            data["options"] = [level]
        options = _by_name(declared["options"])
        level["options"] = [
            {
                "name": key,
                "type": (kind := options[key]["type"]),
                "value": self._value(kind, text, data),
            }
            for key, text in bind_words(name, list(options), words).items()
        ]
        return data

    def _value(self, kind, text, data):
        if kind != ATTACHMENT:
            return (
                int(text) if kind == WHOLE else text in ("yes", "true") if kind == YES_NO else text
            )
        file_id, path = self.discord.new_id(), Path(text)
        self.discord.uploads[file_id] = path.read_bytes()
        url = f"{self.discord.url}/uploads/{file_id}"
        described = {"filename": path.name, "size": path.stat().st_size}
        data["resolved"]["attachments"][file_id] = described | {
            "id": file_id,
            "url": url,
            "proxy_url": url,
        }
        return file_id


def _by_name(parts):
    return {part["name"]: part for part in parts}
