"""Controls that answer a command's question: they run it again, with some options changed.

The service fills in the rest of the line. It keeps the command's file for them, if its kind allows,
and otherwise leaves them out.
"""

from collections.abc import Sequence

from lessons.kit.commands.line import write_line
from lessons.kit.reply import LABEL_LIMIT, Button, Menu
from lessons.kit.text import one_line, shorten, told_apart

AGAIN = "again"
MENU_CHOICES, MENUS = 25, 3


def answer(label: str, /, **options: object) -> Button:
    shown = shorten(one_line(label), LABEL_LIMIT) or "(invisible)"
    return Button(label=shown, line=write_line(AGAIN, **options))


def typed_answer(label: str, *options: str) -> Button:
    return Button.asking(label, f"/{AGAIN}", *options)


def answer_menus(prompt: str, option: str, values: Sequence[str]) -> tuple[Menu, ...]:
    """Offers as many of the values as a reply's menus hold."""
    labelled = zip(told_apart(values, LABEL_LIMIT), values, strict=True)
    choices = [answer(label, **{option: value}) for label, value in labelled if value.strip()]
    starts = range(0, len(choices), MENU_CHOICES)[:MENUS]
    return tuple(
        Menu(
            prompt=f"{prompt} ({place} of {len(starts)})" if len(starts) > 1 else prompt,
            choices=tuple(choices[start : start + MENU_CHOICES]),
        )
        for place, start in enumerate(starts, 1)
    )
