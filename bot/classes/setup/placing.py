"""The name and the channel that an upload gets, and the class as a change would leave it."""

import hashlib
import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from itertools import count
from typing import NamedTuple

from bot.classes.teaching import Teaching
from bot.storage.classes import Binding, OwnLesson
from lessons.kit.reply import Refusal
from lessons.kit.script.lesson import Lesson
from lessons.kit.text import listed

MOST_LESSONS = 50


class Placement(NamedTuple):
    own: OwnLesson
    lesson: Lesson
    binding: Binding
    id: str  # changes with what it would put in place, and with what it would replace


def placed(
    teaching: Teaching, labs: Mapping[str, str], written: Lesson, source: str, channel: str
) -> Placement:
    """Places an upload in a channel. `labs` has the lab of each name ever uploaded here."""
    before = teaching.binding_of(channel)
    name = _name_for(teaching, labs, written, before)
    if name not in teaching.own and len(teaching.own) >= MOST_LESSONS:
        raise Refusal(
            f"A class can have {MOST_LESSONS} lessons of its own. Reuse a lesson's `name`, or "
            "make room with `/class remove`."
        )
    lesson = Lesson(written.script.model_copy(update={"name": name}), written.lab)
    own = OwnLesson(lesson=name, lab=lesson.lab.name, source=source, script=lesson.script_json)
    state = fingerprint(own, channel, before.lesson, teaching.own.get(name))
    return Placement(own, lesson, teaching_instead(before, lesson), state)


def teaching_instead(binding: Binding, lesson: Lesson | None) -> Binding:
    """The channel with another lesson, and those of its rules that still mean something."""
    if lesson is None:
        return binding.model_copy(update={"lesson": "", "locked": "", "role": None})
    locked = [name for name in binding.locked.split() if name in lesson.settings]
    return binding.model_copy(update={"lesson": lesson.name, "locked": " ".join(locked)})


def lifted_locks(before: Binding, after: Binding) -> list[str]:
    """A line for the reply, if a change of lesson has cost the channel any locks."""
    gone = [f"`{name}`" for name in before.locked.split() if name not in after.locked.split()]
    return [f"I unlocked {listed(gone)}: the lesson has no such setting."] if gone else []


def with_changes(
    teaching: Teaching, bindings: Iterable[Binding], own: dict[str, OwnLesson] | None = None
) -> Teaching:
    changed = {each.channel: each for each in bindings}
    return replace(
        teaching,
        own=teaching.own if own is None else own,
        bindings=teaching.bindings | changed,
        bound={*teaching.bound, *changed},
    )


def fingerprint(*asked_about: object) -> str:
    """Hashes what a button asked about, so that it does nothing once that has changed."""
    return hashlib.sha256(repr(asked_about).encode()).hexdigest()[:12]


def _name_for(
    teaching: Teaching, labs: Mapping[str, str], written: Lesson, binding: Binding
) -> str:
    """Picks an upload's name, without changing what only other channels teach.

    Saved experiments go by a lesson's name, so a name must keep its lab for good.
    """

    def is_free(name: str) -> bool:
        if name not in teaching.names:
            return labs.get(name, written.lab.name) == written.lab.name
        ours = name == binding.lesson or (name == written.name and not teaching.channels_of(name))
        return ours and teaching.lesson(name).lab is written.lab

    stem = written.name[:26]
    if is_free(written.name):
        return written.name
    if re.fullmatch(rf"{re.escape(stem)}-\d+", binding.lesson) and is_free(binding.lesson):
        return binding.lesson
    return next(name for number in count(2) if is_free(name := f"{stem}-{number}"))
