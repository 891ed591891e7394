"""Words, lists and sums of words, read the way people type them."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from lessons.kit.reply import Button, Refusal
from lessons.kit.text import quoted
from lessons.kit.words import standard

MOST_WORDS = 20
MOST_TERMS = 7
EXAMPLE = '/analogy "king - man + woman"'

PUNCTUATION = "\"'“”‘’«»`*.?!()[]"
DASHES = str.maketrans(dict.fromkeys("−–—‐‑", "-"))
# As in "cat, dog and car", where "and" is none of the words.
LAST_CONJUNCTION = re.compile(r" (?:and|or|&) (?=[^\s,]+$)")
# "man is to king as woman is to ?" and "man : king :: woman : ?"
PROPORTION = re.compile(
    r"(\S+?)(?: is to | ?: ?)(\S+?),?(?: as | ?:: ?)([^\s:]+?)(?: is to(?: what)?| ?:)?"
)


def split_list(text: str) -> list[str]:
    text = standard(text)
    if "," in text:
        text = LAST_CONJUNCTION.sub(" ", text)
    bare = (each.strip(PUNCTUATION) for each in re.split(r"[\s,;、]+", text))
    return [word for word in bare if word]


def one_word(text: str) -> str:
    if len(words := split_list(text)) != 1:
        raise Refusal(f"{quoted(text)} isn't one word. Each word has a vector of its own.")
    return words[0]


def check_count(words: Sequence[str], fewest: int) -> None:
    if not fewest <= len(words) <= MOST_WORDS:
        raise Refusal(
            f"Give {fewest} to {MOST_WORDS} different words, with spaces or commas between them. "
            f"That was {len(words)}."
        )


class Sum(NamedTuple):
    words: Sequence[str]
    signs: Sequence[int]

    def __str__(self) -> str:
        terms = (
            f"{'+' if sign > 0 else '-'} {word}"
            for word, sign in zip(self.words, self.signs, strict=True)
        )
        return " ".join(terms).removeprefix("+ ")

    def with_sign(self, sign: int) -> list[str]:
        return [word for word, each in zip(self.words, self.signs, strict=True) if each == sign]


def read_sum(text: str) -> Sum:
    tidy = " ".join(standard(text).translate(DASHES).split()).strip(PUNCTUATION + " =")
    if proportion := PROPORTION.fullmatch(tidy):
        return Sum([proportion[2], proportion[1], proportion[3]], [1, -1, 1])
    tidy = re.sub(r"(?<=[^\s+-]) plus (?=[^+-])", "+", tidy)
    tidy = re.sub(r"(?<=[^\s+-]) minus (?=[^+-])", "-", tidy)
    _, *parts = re.split(r"\s*([+-])\s*", tidy if tidy.startswith(("+", "-")) else f"+{tidy}")
    found = Sum(parts[1::2], [1 if mark == "+" else -1 for mark in parts[::2]])
    single = all(re.fullmatch(r"[^\s,=()]+", word) for word in found.words)
    if not (single and 2 <= len(found.words) <= MOST_TERMS and found.with_sign(1)):
        raise Refusal(
            f"I can't read {quoted(text)}. Join 2 to {MOST_TERMS} words with + and -, as in "
            "`king - man + woman`, or write `man is to king as woman is to`.",
            Button.typing(EXAMPLE),
        )
    return found
