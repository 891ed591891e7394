"""Everything that /ask can say: the lessons' written answers, and their glossaries."""

import tomllib
from functools import cache, lru_cache
from importlib.resources import files
from typing import NamedTuple

from lessons.kit.ask.english import ENGLISH
from lessons.kit.script.conditions import ScriptPart
from lessons.kit.script.format import Faq, Script
from lessons.kit.script.lesson import Lesson

GENERAL = "general"  # stands for a lesson's name
SCREEN = "screen"  # as does this, for the questions that the learner's screen answers
GENERAL_FILES = "general.toml", "about_the_bot.toml", "beyond.toml"


class General(ScriptPart):
    beyond: list[str] = []
    faq: dict[str, Faq] = {}
    glossary: dict[str, str] = {}
    synonyms: dict[str, str] = {}


class Entry(NamedTuple):
    lesson: str
    name: str  # its id or, from a glossary, its term
    asked: tuple[str, ...]
    answer: str  # empty for the screen's, and for a topic that is beyond the course
    step: str | None = None
    line: str | None = None
    aliases: tuple[str, ...] = ()  # a term and its synonyms; a written answer has none
    only_here: bool = False

    @property
    def key(self) -> str:
        return f"term:{self.name}" if self.aliases else f"{self.lesson}/{self.name}"

    @property
    def title(self) -> str:
        return self.name if self.aliases else self.asked[0]


@lru_cache(maxsize=64)
def entries_of(lesson: Lesson) -> tuple[Entry, ...]:
    return _entries(lesson.name, lesson.script)


@cache
def general_entries() -> tuple[Entry, ...]:
    entries = list[Entry]()
    for name in GENERAL_FILES:
        source = (files(__package__) / name).read_text(encoding="utf-8")
        general = General.model_validate(tomllib.loads(source))
        entries += _entries(GENERAL, general)
        entries += (Entry(GENERAL, topic, (topic,), "") for topic in general.beyond)
    return (*entries, *(Entry(SCREEN, *each, "") for each in ENGLISH.screen.asked.items()))


def _entries(lesson: str, text: Script | General) -> tuple[Entry, ...]:
    entries = [
        Entry(
            lesson, name, tuple(each.asked), each.answer, each.step, each.line, (), each.only_here
        )
        for name, each in text.faq.items()
    ]
    steps = text.steps if isinstance(text, Script) else []
    for term, meaning in text.glossary.items():
        aliases = (term, *(other for other, meant in text.synonyms.items() if meant == term))
        bold = f"**{term.casefold()}"  # a step puts a term in bold where it brings it in
        shown = (step.id for step in steps if bold in f"{step.text} {step.explain}".casefold())
        asked = _asking_for(aliases)
        entries.append(Entry(lesson, term, asked, meaning, next(shown, None), aliases=aliases))
    return tuple(entries)


def _asking_for(terms: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(f"what does {each} mean" for each in terms)


class Course(NamedTuple):
    """The entries that one channel draws on."""

    built_in: tuple[Lesson, ...]
    here: Lesson | None

    @property
    def groups(self) -> list[tuple[Entry, ...]]:
        """The entries that are the same in every server, grouped by lesson."""
        return [*map(entries_of, self.built_in), general_entries()]

    @property
    def entries(self) -> list[Entry]:
        """All entries. This channel's come first and win on equal keys. Synonyms add up."""
        first: dict[str, Entry] = {}
        shared = ([each for each in group if not each.only_here] for group in self.groups)
        for group in (entries_of(self.here) if self.here else (), *shared):
            for entry in group:
                kept = first.setdefault(entry.key.casefold(), entry)
                if more := tuple(each for each in entry.aliases[1:] if each not in kept.aliases):
                    asked, aliases = kept.asked + _asking_for(more), kept.aliases + more
                    first[entry.key.casefold()] = kept._replace(asked=asked, aliases=aliases)
        return list(first.values())
