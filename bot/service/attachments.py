"""Attachments are measured before they are fetched, and fetched only once a command is accepted."""

from bot.service.request import IncomingFile, RawOptions
from lessons.kit.commands.declaration import Declaration
from lessons.kit.commands.values import File, Upload
from lessons.kit.reply import Refusal
from lessons.kit.text import number, quoted

MEGABYTE = 2**20


def unfetched(declaration: Declaration, raw: RawOptions) -> dict[str, str | Upload]:
    """The options with each file still empty, which is enough for the quick checks."""
    options: dict[str, str | Upload] = {}
    for name, value in raw.items():
        if isinstance(value, IncomingFile):
            _check_size(declaration, name, value.name, value.size)
            options[name] = Upload(name=value.name, data=b"")
        else:
            options[name] = value
    return options


async def fetched(declaration: Declaration, raw: RawOptions) -> dict[str, str | Upload]:
    options: dict[str, str | Upload] = {}
    for name, value in raw.items():
        if isinstance(value, IncomingFile):
            data = await value.read()
            _check_size(declaration, name, value.name, len(data))
            options[name] = Upload(name=value.name, data=data)
        else:
            options[name] = value
    return options


def _check_size(declaration: Declaration, option: str, name: str, size: int) -> None:
    kind = declaration.options[option].value if option in declaration.options else None
    if not isinstance(kind, File):
        raise Refusal(f"`/{declaration.name}` takes no file as {quoted(option)} in this lesson.")
    if size == 0:
        raise Refusal(f"{quoted(name)} is empty.")
    if not kind.holds(size):
        raise Refusal(
            f"{quoted(name)} has {size / MEGABYTE:,.1f} MB, and the limit is "
            f"{number(kind.megabytes)} MB."
        )
