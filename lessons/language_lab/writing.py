"""Keeps offensive words out of a model's text, labels it, and disarms its markdown."""

from collections.abc import Sequence
from itertools import islice

import numpy as np

from engine.arrays import Array
from engine.parts.losses import softmax
from engine.transformer.generation import Sampling, generate
from lessons.kit.text import one_line, quoted
from lessons.kit.words import is_offensive
from lessons.language_lab.distilgpt2 import END_OF_TEXT, LanguageModel, words_to_check

HIDDEN = "(hidden)"
ENOUGH_TOKENS = 12  # after these, writing stops with the sentence
SENTENCE_ENDS = (".", "!", "?", '."', ".”")


def is_decent(text: str) -> bool:
    return not any(map(is_offensive, words_to_check(text)))


def may_follow(model: LanguageModel, ids: Sequence[int], token: int) -> bool:
    """Tells whether the text stays decent with this token. A word may span several tokens."""
    return is_decent(model.decode([*ids, token])) and is_decent(model.piece(token))


def candidate(model: LanguageModel, ids: Sequence[int], token: int) -> str:
    """Returns the token's text, or HIDDEN where it would make an offensive word."""
    return model.piece(token) if may_follow(model, ids, token) else HIDDEN


def go_on(
    model: LanguageModel,
    prompt: Sequence[int],
    sampling: Sampling,
    rng: np.random.Generator,
    most: int,
) -> list[tuple[int, float]]:
    """Draws up to `most` tokens, each with the model's own chance for it.

    A token that would make an offensive word is drawn again.
    """
    ids, chances = list(prompt), []

    def choose(scores: Array) -> int:
        own, token = softmax(scores), sampling.draw(scores, rng)
        # What it writes is also shown apart from the prompt.
        while not all(may_follow(model, text, token) for text in (ids, ids[len(prompt) :])):
            scores[token] = -np.inf
            token = sampling.draw(scores, rng)
        chances.append(float(own[token]))
        return token

    for token in islice(generate(model.transformer, prompt, choose), most):
        if token == END_OF_TEXT:
            break
        ids.append(token)
        if len(chances) >= ENOUGH_TOKENS and model.piece(token).endswith(SENTENCE_ENDS):
            break
    return list(zip(ids[len(prompt) :], chances, strict=False))


def visible(piece: str) -> str:
    """A token with its spaces and line breaks as signs, for a chart or a reply."""
    signs = piece.replace(" ", "␣").replace("\n", "↵")
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in signs)


def shown(piece: str) -> str:
    """Quotes a token for a reply."""
    return quoted(visible(piece))


def as_written_by(author: str, text: str) -> str:
    """Labels a model's text, and puts it in a block where markdown, links and pings do nothing."""
    safe = one_line(text.replace("\n", " ↵ ")).replace("`", "'").replace("@", "＠")
    return f"🤖 **Written by {author}, not by a person:**\n```\n{safe or ' '}\n```"
