"""Tells whether work is made only of what the project ships, so that learners may share it.

A lab lists its fields in `LabState.shareable`.
"""

from contextlib import suppress
from functools import cache

from lessons.catalog import built_in
from lessons.kit.commands.values import Value
from lessons.kit.lab import Call, LabState
from lessons.kit.reply import Refusal
from lessons.kit.script.lesson import Lesson


def is_shareable(lesson: Lesson, state: LabState, call: Call) -> bool:
    """Tells whether neither the state nor the call holds anyone's file, table or own text."""
    texts = _taught_texts(lesson.lab.name)
    return (
        all(_is_shareable_state(each, texts) for each in (state, lesson.fresh))
        and not call.command.confidential(call.options)
        and all(
            _is_shareable_option(call.command.options[name].value, value, texts)
            for name, value in call.options.given().items()
        )
    )


def _is_shareable_state(state: LabState, texts: frozenset[str]) -> bool:
    fields, shareable = type(state).model_fields, state.shareable
    return bool(shareable) and all(
        name in shareable
        or value == fields[name].get_default(call_default_factory=True)
        or _as_text(value) in texts
        for name, value in state
    )


def _as_text(value: object) -> str | None:
    words = value if isinstance(value, tuple) else (value,)
    return " ".join(words) if all(isinstance(word, str) for word in words) else None


def _is_shareable_option(kind: Value, value: object, texts: frozenset[str]) -> bool:
    if kind.personal:
        return False
    if isinstance(value, tuple):
        return all(_is_shareable_option(kind, each, texts) for each in value)
    if isinstance(value, str):
        return value in kind.suggestions or value in texts
    return isinstance(value, int | float)


@cache
def _taught_texts(lab: str) -> frozenset[str]:
    """Collects the text that the built-in lessons' own buttons send to this lab."""
    texts = set()
    for lesson in built_in().lessons.values():
        for step in lesson.script.steps if lesson.lab.name == lab else ():
            texts.add(step.id)
            for line in step.do:
                with suppress(Refusal):
                    given = lesson.read(line).options.given().values()
                    texts |= {value for value in given if isinstance(value, str)}
    return frozenset(texts)
