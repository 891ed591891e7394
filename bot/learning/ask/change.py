"""Says what differs between the newest reply and the last one like it. It names no cause."""

from collections.abc import Sequence

from lessons.kit.ask.seen import earlier_like
from lessons.kit.explained import HIDDEN, Screen
from lessons.kit.reply import Reply
from lessons.kit.text import plain, quoted

MOST_LISTED = 5


def _differences(old: dict[str, str], new: dict[str, str]) -> dict[str, list[str]]:
    return {name: [old[name], now] for name, now in new.items() if old.get(name, now) != now}


def _listing(heading: str, changes: dict[str, list[str]]) -> list[str]:
    rows = [
        f"- {plain(name)}: {plain(old or 'not set')} → {plain(new or 'not set')}"
        for name, (old, new) in changes.items()
    ]
    if left_out := len(rows[MOST_LISTED:]):
        rows[MOST_LISTED:] = [f"- and {left_out} more"]
    return [heading, *rows, ""] if rows else []


def _lines(lines: Sequence[str]) -> str:
    return ", ".join(map(quoted, lines[-MOST_LISTED:]))


def change_reply(screens: Sequence[Screen]) -> Reply | None:
    """Without an earlier reply of the same kind, it takes the one just before, if any."""
    screens = [each for each in screens if not each.origin.is_example]
    if not screens[1:]:
        return None
    now, like = screens[0], earlier_like(screens)
    age = like or 1
    shown = [{each.name: each.shown for each in screen.figures} for screen in screens]
    before = screens[age].origin
    is_other_subject = len({before.subject, now.origin.subject} - {None}) > 1
    figures = {} if is_other_subject else _differences(shown[age], shown[0])
    settings = _differences(dict(before.settings), dict(now.origin.settings))
    lines = [line for each in reversed(screens[:age]) for line in each.origin.lines]
    results = {"moved": figures, "settings": settings, "lines": lines}
    moved = {name: each for name, each in figures.items() if name not in settings}
    text = _listing("**These numbers moved**", moved)
    if is_other_subject:
        text.append("The data, formula or task has changed, so the numbers can't be compared.\n")
    elif like or not (settings or "/undo" in lines):
        for name, value, _ in now.figures[: 1 if like else 2]:
            if name not in figures:
                same = ", as it was before" if name in shown[age] else ""
                text.insert(0, f"**{plain(name)}:** {plain(value)}{same}.")
    text += _listing("**These settings changed**", settings)
    if before.lines:
        text.append(f"The earlier reply came from {_lines(before.lines)}.")
    if lines:
        text.append(f"Since then, you ran {_lines(lines)}.")
    if any(HIDDEN in line for line in lines):
        text.append(f"“{HIDDEN}” is your own text or file, which isn't kept here and may differ.")
    if "/undo" in lines:
        text.append("`/undo` took back the change or the run before it.")
    if len(settings) > 1:
        text.append("Several settings changed, so this doesn't show what each one did.")
    return Reply.model_validate({"text": "\n".join(text).strip(), "results": results})
