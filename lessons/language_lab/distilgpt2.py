"""The real model and its tokenizer. A command that uses them declares `download=DISTILGPT2`."""

import re
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path
from typing import Annotated

import numpy as np

from engine.arrays import Array
from engine.transformer.parameters import Transformer
from lessons.kit.commands.declaration import Options, option
from lessons.kit.commands.values import OwnText
from lessons.kit.lab import Host
from lessons.kit.reply import Refusal
from lessons.kit.words import check_decent, words_in
from lessons.language_lab.download import ARCHITECTURE, TOKENIZER, WEIGHTS, folder_of

PROMPT = OwnText(300)
MOST_TOKENS = 64
END_OF_TEXT = 50256
# Whole phrases, since no rule about capitals can tell a name from an insult.
HARMLESS = re.compile(
    r"\b(moby dick|philip k dick|dick van dyke|willy wonka|homo (sapiens|erectus|habilis)"
    r"|naked eye|cum laude|maine coons?)\b"
)

# The tokenizer spells a token with a letter for each byte: a visible byte stands for itself, and
# the others take the letters from 256 on.
VISIBLE = [byte for byte in range(256) if chr(byte).isprintable() and byte != ord(" ")]
BYTE_OF = {chr(byte): byte for byte in VISIBLE} | {
    chr(letter): byte for letter, byte in enumerate(sorted({*range(256)} - {*VISIBLE}), 256)
}


def words_to_check(text: str) -> list[str]:
    """Lists a text's words, without the harmless phrases that hold a listed one."""
    return HARMLESS.sub("", " ".join(words_in(text))).split()


class TextOptions(Options):
    text: Annotated[str, PROMPT] = option(f"Your text, of up to {MOST_TOKENS} tokens")


class LanguageModel:
    def __init__(self, folder: Path) -> None:
        from tokenizers import Tokenizer

        self._tokenizer = Tokenizer.from_file(str(folder / TOKENIZER))
        weights = np.asarray(np.memmap(folder / WEIGHTS, np.float32, mode="r"))
        self.transformer = Transformer(ARCHITECTURE, weights)

    def encode(self, text: str) -> list[int]:
        """Returns the text's token ids, with no start token."""
        return self._tokenizer.encode(text).ids

    def read(self, text: str, most: int = MOST_TOKENS) -> Array:
        """Encodes a learner's text. Refuses one that is too long, or has an offensive word."""
        for word in words_to_check(text):
            check_decent(word)
        if len(ids := self.encode(text)) > most:
            raise Refusal(
                f"That text has {len(ids)} tokens, and the limit here is {most}. Please shorten "
                "it. An English word is usually one token, and other scripts and emoji take more."
            )
        return np.array(ids)

    def piece(self, token: int) -> str:
        r"""One token with its leading space. Part of a character is shown as bytes, like \xf0."""
        return self._bytes([token]).decode(errors="backslashreplace")

    def pieces(self, ids: Iterable[int]) -> list[str]:
        return [self.piece(token) for token in ids]

    def decode(self, ids: Iterable[int]) -> str:
        return self._bytes(ids).decode(errors="replace")

    def _bytes(self, ids: Iterable[int]) -> bytes:
        spelled = "".join(self._tokenizer.id_to_token(int(token)) or "" for token in ids)
        return bytes(BYTE_OF[letter] for letter in spelled)


def language_model(host: Host) -> LanguageModel:
    return _load(folder_of(host))


@lru_cache(maxsize=1)
def _load(folder: Path) -> LanguageModel:
    return LanguageModel(folder)
