"""Tells the buttons of a server's present class from those of one that has ended.

Once a class has ended in a server, each button's line there starts with `~NUMBER `: that erasure's
number, in hexadecimal. Buttons of a server's first class have no mark.
"""

import re

from bot.storage.database import Transaction
from bot.storage.erasure import last_erasure
from lessons.kit.reply import Reply

MARKED = re.compile(r"(~[0-9a-f]+ )(.+)", re.DOTALL)


def class_mark(transaction: Transaction, server: str) -> str:
    ended = last_erasure(transaction, server, None)
    return f"~{ended.number:x} " if ended else ""


def marked(message: Reply, mark: str) -> Reply:
    return message.with_lines(mark + each.line for each in message.controls) if mark else message


def split_mark(line: str) -> tuple[str, str]:
    """Returns the line's mark, which may be empty, and the rest."""
    found = MARKED.fullmatch(line)
    return (found[1], found[2]) if found else ("", line)
