"""A command's name and options, declared once.

Discord's slash command, the text parser, autocomplete, /help and the reference all come from it.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, get_type_hints

from pydantic import BaseModel, ConfigDict, Field, ValidationError
from pydantic_core import ErrorDetails

from lessons.kit.commands.answers import answer
from lessons.kit.commands.line import read_prose, read_words, split_words, write_line
from lessons.kit.commands.typed import BadValue
from lessons.kit.commands.values import Upload, Value
from lessons.kit.reply import Button, Refusal
from lessons.kit.text import listed, nearest, quoted


class Options(BaseModel):
    """A command's options. Each field is annotated with a kind from values.py."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    def given(self) -> dict[str, Any]:
        """Returns the options that the user filled in."""
        return {name: value for name, value in self if name in self.model_fields_set}


def option(description: str, default: Any = ..., *, label: str | None = None) -> Any:
    """Declares an option, which is required unless it has a default. Forms show its `label`."""
    return Field(default, description=description, title=label)


class Option(NamedTuple):
    name: str
    description: str
    required: bool
    value: Value
    label: str = ""


@dataclass(frozen=True, kw_only=True, eq=False)
class Declaration:
    name: str  # "train", or "class setup" for a subcommand
    summary: str
    model: type[Options]
    buttons_only: bool = False  # not in Discord's list, nor in /help
    is_tweak: bool = False  # after a tap, its reply takes the place of the tapped message

    @cached_property
    def options(self) -> dict[str, Option]:
        return {
            name: Option(
                name,
                field.description or "",
                field.is_required(),
                next(mark for mark in field.metadata if isinstance(mark, Value)),
                field.title or name.replace("_", " ").capitalize(),
            )
            for name, field in self.model.model_fields.items()
        }

    @property
    def usage(self) -> str:
        required = (each.name.upper() for each in self.options.values() if each.required)
        return " ".join([f"/{self.name}", *required])

    def bind(self, line: str) -> dict[str, str]:
        """The raw options of a typed line that starts with this command's name."""
        length, first = len(self.name.split()), next(iter(self.options.values()), None)
        if first and first.value.is_prose:
            return read_prose(first.name, "".join(line.split(maxsplit=length)[length:]))
        return read_words(self.name, self.options, split_words(line)[length:])

    def write(self, raw: Mapping[str, object]) -> str:
        """Writes the line as Discord takes it: only a required first option has no name."""
        named, first = dict(raw), next(iter(self.options.values()), None)
        main = [named.pop(first.name)] if first and first.required and first.name in named else []
        return write_line(self.name, *main, **named)

    def parse(self, raw: Mapping[str, object]) -> Options:
        for name in raw:
            if name not in self.options:
                known = listed([f"`{each}`" for each in self.options]) or "none"
                raise Refusal(
                    f"`/{self.name}` has no option {quoted(name)} in this lesson. It has {known}."
                )
        try:
            return self.model.model_validate(raw)
        except ValidationError as error:
            raise self._refusal(error.errors()[0], raw) from None

    def _refusal(self, problem: ErrorDetails, raw: Mapping[str, object]) -> Refusal:
        cause = problem.get("ctx", {}).get("error", problem["msg"])
        if not problem["loc"]:
            return Refusal(str(cause))
        name = str(problem["loc"][0])
        if problem["type"] == "missing":
            return Refusal(f"`/{self.name}` needs `{name}`. {self.options[name].description}.")
        text = f"`{name}`: {cause}" if len(raw) > 1 else str(cause)
        if not isinstance(cause, BadValue) or cause.meant is None:
            return Refusal(text)
        # Neither a file nor a buttons-only command can be shown as a line to type.
        if self.buttons_only or any(isinstance(value, Upload) for value in raw.values()):
            return Refusal(text, answer(cause.meant, **{name: cause.meant}))
        return Refusal(text, Button.typing(self.write({**raw, name: cause.meant}), primary=True))


def model_of(function: Callable[..., object]) -> type[Options]:
    """The type of a function's `options` parameter."""
    model: type[Options] = get_type_hints(function)["options"]
    return model


def command_name(line: str, known: Mapping[str, object]) -> str:
    """Which of the known commands a typed line starts with."""
    words = line.strip().removeprefix("/").casefold().split()[:2]
    for name in (" ".join(words), *words[:1]):
        if name in known:
            return name
    typed = words[0] if words else ""
    if group := [f"`/{name}`" for name in known if name.startswith(f"{typed} ")]:
        raise Refusal(f"`/{typed}` needs a second word: {listed(group, 'or')}.")
    shown = {name.split()[0] for name in known if not getattr(known[name], "buttons_only", False)}
    guess = f" Did you mean `/{meant}`?" if (meant := nearest(typed, sorted(shown))) else ""
    raise Refusal(f"There is no command {quoted('/' + typed)}.{guess}", Button.typing("/help"))
