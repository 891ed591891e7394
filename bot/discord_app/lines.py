"""Writes the command lines that a reply shows in the way that Discord can take them.

Lessons write `/step 20 update`, as scripts do. Discord's message box gives text without a name only
to a required option, so there the line reads `/step 20 phase:update`.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from contextlib import suppress

from lessons.kit.commands.declaration import Declaration, command_name
from lessons.kit.reply import LABEL_LIMIT, TEXT_LIMIT, Button, Refusal, Reply
from lessons.kit.text import shorten

# A block of code is matched too, so that the lines inside it are passed over.
CODE = re.compile(r"```.*?```|`([^`\n]+)`", re.DOTALL)


class Lines:
    def __init__(self, declarations: Iterable[Declaration]) -> None:
        self._declared: dict[str, list[Declaration]] = defaultdict(list)
        for declaration in declarations:
            if not declaration.buttons_only:
                self._declared[declaration.name].append(declaration)
        self.ids: Mapping[str, int] = {}  # Discord's, of each command or group, once it has them

    def for_discord(self, reply: Reply) -> Reply:
        """Makes its lines typeable, and each bare command a mention that a tap types."""
        text = CODE.sub(
            lambda code: f"`{self.typeable(code[1])}`" if code[1] else code[0], reply.text
        )
        mentioning = CODE.sub(self._mention, text)
        return reply.changed(
            text=mentioning if len(mentioning) <= TEXT_LIMIT else text,
            buttons=self._relabelled(reply.buttons),
            menus=tuple(
                menu.model_copy(update={"choices": self._relabelled(menu.choices)})
                for menu in reply.menus
            ),
        )

    def typeable(self, line: str) -> str:
        """Names the values that need a name. Text without one clear meaning stays as it is."""
        readings = self._readings(line)
        valid = [reading for reading in readings if _accepts(*reading)]
        written = {_named(line, *reading) for reading in valid or readings}
        return written.pop() if len(written) == 1 else line

    def _readings(self, line: str) -> list[tuple[Declaration, dict[str, str]]]:
        """Returns the line's options in each lesson that has its command."""
        readings = []
        with suppress(Refusal):
            alike = self._declared[command_name(line, self._declared)] if line[0] == "/" else []
            for command in alike:
                with suppress(Refusal):
                    readings.append((command, command.bind(line)))
        return readings

    def _mention(self, code: re.Match[str]) -> str:
        slash, name = (code[1] or " ")[0], (code[1] or "")[1:]
        if slash == "/" and name in self._declared and (known := self.ids.get(name.split()[0])):
            return f"</{name}:{known}>"
        return code[0]

    def _relabelled(self, buttons: tuple[Button, ...]) -> tuple[Button, ...]:
        return tuple(
            each.model_copy(update={"label": shorten(self.typeable(each.label), LABEL_LIMIT)})
            for each in buttons
        )


def _accepts(command: Declaration, values: Mapping[str, str]) -> bool:
    try:
        command.parse(values)
    except Refusal:
        return False
    return True


def _named(line: str, command: Declaration, values: Mapping[str, str]) -> str:
    first = next(iter(command.options.values()), None)
    main = first.name if first and first.required else None
    if all(name == main or f" {name}:" in line for name in values):
        return line
    in_order = {name: values[name] for name in command.options if name in values}
    return command.write(in_order | dict(values))
