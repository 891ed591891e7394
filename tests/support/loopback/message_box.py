"""How Discord's message box reads a typed line. It knows nothing of the bot's own parser."""

import re

SUBCOMMAND = 1


def read_line(line, registered):
    """Returns the command's names, its options as registered, and the text that each one gets.

    A value runs up to the next option's name, quotes and all. Text without a name goes to a
    required option, and is dropped where none is free (discord-api-docs #2626).
    """
    names, rest, options = [], line.removeprefix("/"), _by_name(registered)
    while not names or any(each["type"] == SUBCOMMAND for each in options.values()):
        name, _, rest = rest.partition(" ")
        names.append(name)
        options = _by_name(options[name]["options"])
    unnamed, *named = re.split(rf"(?:^|\s)({'|'.join(options) or '(?!)'}):", rest)
    values = {name: text.strip() for name, text in zip(named[::2], named[1::2], strict=True)}
    free = [name for name, each in options.items() if each["required"] and name not in values]
    if unnamed.strip() and free:
        values = {free[0]: unnamed.strip()} | values
    return names, options, values


def _by_name(parts):
    return {part["name"]: part for part in parts}
