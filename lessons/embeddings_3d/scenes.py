"""Words as points in three dimensions, ready to draw."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from engine.arrays import Array
from engine.embeddings.vectors import principal_components, signed_sum, unit
from lessons.embeddings_3d.reading import MOST_WORDS, Sum
from lessons.embeddings_3d.tiny import GROUP_OF, TinyRun
from lessons.embeddings_3d.vocabulary import Vocabulary
from lessons.kit.text import with_minus

YOURS, TYPED, ANSWER, SUM = "yours", "your words", "answer", "the sum"


@dataclass(frozen=True)
class Scene:
    title: str
    labels: Sequence[str]  # a point that is no word has an empty one
    kinds: Sequence[str]  # each kind has its own marker, and an entry in the legend
    points: Array  # (labels, 3)
    kept: float  # the share of the variance that the three dimensions hold
    arrows: Sequence[tuple[int, int]] = ()
    gap: tuple[int, int] | None = None  # from the sum to its nearest word


def _projected(title: str, labels: Sequence[str], kinds: Sequence[str], vectors: Array) -> Scene:
    # Fitted to these points alone, which keeps far more than one fit to the whole vocabulary.
    projection = principal_components(vectors, 3)
    kept = min(1.0, float(projection.shares.sum()))
    return Scene(title, labels, kinds, projection.apply(vectors), kept)


def words_scene(vocabulary: Vocabulary, words: Sequence[str]) -> Scene:
    kinds = [TYPED] * len(words)
    return _projected(f"{len(words)} words in 3D", words, kinds, vocabulary.vectors(words))


def main_step(terms: Sum) -> tuple[str, str, str] | None:
    """Returns (a, b, c) for a sum of the form a - b + c, and None for any other."""
    added, taken = terms.with_sign(1), terms.with_sign(-1)
    return (added[0], taken[0], added[1]) if (len(added), len(taken)) == (2, 1) else None


def analogy_scene(vocabulary: Vocabulary, terms: Sum, answer: str) -> Scene:
    typed = list(dict.fromkeys(terms.words))
    total = signed_sum(vocabulary.vectors(terms.words), np.array(terms.signs))
    scene = _projected(
        with_minus(str(terms)),
        [*typed, answer, ""],
        [*[TYPED] * len(typed), ANSWER, SUM],
        np.vstack([vocabulary.vectors([*typed, answer]), total]),
    )
    end = len(typed) + 1
    arrows = [(typed.index(terms.with_sign(1)[0]), end)]
    if step := main_step(terms):
        arrows.append((typed.index(step[1]), typed.index(step[2])))
    return replace(scene, arrows=arrows, gap=(end, end - 1))


def tiny_scenes(run: TinyRun, epochs: Sequence[int]) -> list[Scene]:
    """Makes a scene for each epoch, all projected as suits the last vectors."""
    words = [*GROUP_OF, *run.new_words][:MOST_WORDS]
    kinds = [GROUP_OF.get(word, YOURS) for word in words]
    projection = principal_components(unit(run.vectors(words)), 3)
    scenes = []
    for epoch in epochs:
        vectors = unit(run.vectors(words, epoch))
        points = projection.apply(vectors)
        kept = float(points.var(axis=0).sum() / vectors.var(axis=0).sum())
        title = f"Epoch {epoch:,}: loss {run.losses[epoch]:.2f}"
        scenes.append(Scene(title, words, kinds, points, kept))
    return scenes
