"""Commands as text: what scripts hold, what buttons store, and what `chalknet play` reads."""

import re
from collections.abc import Mapping, Sequence

from lessons.kit.reply import Refusal
from lessons.kit.text import listed, quoted

LINE_LIMIT = 4000

# Backslashes stay as they are, for Windows paths. Inside quotes, "" is one quotation mark.
WORD = re.compile(r'(?:"(?:[^"]|"")*"|[^\s"])+')
QUOTED = re.compile(r'"((?:[^"]|"")*)"')
NAMED = re.compile(r"([A-Za-z][\w-]+):(.*)", re.DOTALL)


def split_words(line: str) -> list[str]:
    """The words of a line, with their quotes still on."""
    if len(line) > LINE_LIMIT:
        raise Refusal(f"A command can have up to {LINE_LIMIT:,} characters.")
    if '"' not in line:
        line = line.replace("“", '"').replace("”", '"')
    if line.count('"') % 2:
        raise Refusal("A double quote is opened and never closed.")
    return WORD.findall(line)


def bind_words(command: str, names: Sequence[str], words: Sequence[str]) -> dict[str, str]:
    """Give each word to an option: by name where it has one, otherwise in order."""
    given: dict[str, str] = {}
    unnamed = []
    remaining = iter(words)
    for word in remaining:
        if not (named := NAMED.fullmatch(word)):
            unnamed.append(_unquote(word))
            continue
        name = named[1].casefold().replace("-", "_")
        if name in given:
            raise Refusal(f"{quoted(name)} is given twice.")
        # Discord copies a command as "name: value".
        given[name] = _unquote(named[2] or next(remaining, ""))
    free = [name for name in names if name not in given]
    if len(unnamed) > len(free):
        takes = listed([f"`{name}`" for name in names]) or "no options"
        raise Refusal(
            f"{quoted(unnamed[len(free)])} is one value too many: `/{command}` takes {takes}. "
            "Put double quotes around a value that has spaces."
        )
    return given | dict(zip(free, unnamed, strict=False))


def write_line(command: str, /, *values: object, **named: object) -> str:
    """The line that gives these values back. Use it for buttons that hold a user's text."""
    return " ".join([f"/{command}", *map(_quote, values), *_named_words(named)])


def _named_words(options: Mapping[str, object]) -> list[str]:
    return [f"{name}:{_quote(value)}" for name, value in options.items()]


def _quote(value: object) -> str:
    text = str(value)
    return text if re.fullmatch(r'[^\s":“”]+', text) else '"' + text.replace('"', '""') + '"'


def _unquote(word: str) -> str:
    return QUOTED.sub(lambda match: match[1].replace('""', '"'), word)
