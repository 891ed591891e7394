"""Reads english.toml, and cuts text into words and stems."""

import re
import tomllib
from functools import lru_cache
from importlib.resources import files
from typing import Annotated

from pydantic import BaseModel, BeforeValidator
from snowballstemmer.english_stemmer import EnglishStemmer

WORD = re.compile(r"[^\W_]+(?:'[a-z]+)?")
SOURCE = (files(__package__) / "english.toml").read_text(encoding="utf-8")
TABLES = tomllib.loads(SOURCE)
SAME = {word: group.split()[0] for group in TABLES["same"] for word in group.split()}


def words_in(text: str) -> list[str]:
    return WORD.findall(text.casefold().replace("’", "'"))


@lru_cache(maxsize=16384)
def stem(word: str) -> str:
    word = word.replace("'", "")
    word = SAME.get(word) or SAME.get(word.removesuffix("s"), word)
    ize = re.fullmatch(r"(.{4,})i[sz](?:e|ed|er|ing|ation)s?", word)  # to normalize isn't normal
    return f"{ize[1]}iz" if ize else EnglishStemmer().stemWord(word)


Stems = Annotated[frozenset[str], BeforeValidator(lambda text: {*map(stem, text.split())})]
# Words that are taken as they are written, or with an s: "squared" is no square.
Group = Annotated[frozenset[str], BeforeValidator(str.split)]


class Looks(BaseModel):
    colours: list[Group]
    near_colours: list[Group]
    styles: list[Group]
    shapes: list[Group]
    vague_shapes: list[Group]


class ScreenWords(BaseModel):
    chart: Stems
    asking: Stems
    remarks: Stems
    articles: Group
    pointing: re.Pattern[str]
    drawn: re.Pattern[str]
    vague: re.Pattern[str]
    puzzled: re.Pattern[str]
    which: re.Pattern[str]
    variety: re.Pattern[str]
    why: re.Pattern[str]
    unseen: re.Pattern[str]
    judging: re.Pattern[str]
    general: re.Pattern[str]
    own_fact: re.Pattern[str]
    seen: re.Pattern[str]
    own: re.Pattern[str]
    supposing: re.Pattern[str]
    changed: list[re.Pattern[str]]
    within_a_run: re.Pattern[str]
    which_run: re.Pattern[str]
    lately: re.Pattern[str]
    moving: Group
    lost: Group
    around_lost: Group
    phrases: dict[str, str]
    places: dict[str, Group]
    looks: Looks
    asked: dict[str, tuple[str, ...]]


class Language(BaseModel):
    fillers: Stems
    everyday: Stems
    defining: list[re.Pattern[str]]
    scales: list[tuple[Group, Group]]
    sides: list[re.Pattern[str]]
    what_if: re.Pattern[str]
    quantities: Stems
    my_run: re.Pattern[str]
    letter_a: re.Pattern[str]
    ends_a_term: re.Pattern[str]
    short: dict[str, str]
    screen: ScreenWords


ENGLISH = Language.model_validate(TABLES)


def stems_in(text: str) -> frozenset[str]:
    return frozenset(map(stem, words_in(ENGLISH.letter_a.sub("aa", text)))) - ENGLISH.fillers
