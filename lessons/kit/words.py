"""What counts as a word, its one standard spelling, and which words are kept out."""

import re
import unicodedata
from functools import cache
from importlib.resources import files
from itertools import groupby

from lessons.kit.reply import Refusal

LONGEST_WORD = 30
DRAWN_OUT = re.compile(r"(.)\1{2,}")


def standard(text: str) -> str:
    return unicodedata.normalize("NFKC", text).lower()


def _is_letter(char: str) -> bool:
    # Accents, and the vowels of many scripts, are marks.
    return unicodedata.category(char)[0] in "LM"


def is_word(text: str) -> bool:
    return 0 < len(text) <= LONGEST_WORD and all(map(_is_letter, text))


def words_in(text: str) -> list[str]:
    return ["".join(run) for letters, run in groupby(standard(text), _is_letter) if letters]


def without_accents(word: str) -> str:
    parts = unicodedata.normalize("NFD", word)
    return "".join(char for char in parts if not unicodedata.combining(char))


@cache
def _offensive_words() -> frozenset[str]:
    listing = files("lessons.kit.data") / "offensive_words.txt"
    return frozenset(listing.read_text("utf-8").split())


def is_offensive(word: str) -> bool:
    """Tells whether the whole word or its singular is listed, so "cocktail" passes."""
    bare = without_accents(word)
    forms = {bare, DRAWN_OUT.sub(r"\1", bare), DRAWN_OUT.sub(r"\1\1", bare)}
    forms |= {form.removesuffix("s") for form in forms if not form.endswith("ss")}
    return not forms.isdisjoint(_offensive_words())


def check_decent(word: str) -> None:
    """Refuses an offensive word, since a reply can be shared with the class."""
    if is_offensive(word):
        raise Refusal("I leave out words that are often rude or hurtful. Please try another.")
