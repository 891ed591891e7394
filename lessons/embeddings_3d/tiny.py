"""A tiny text, and the vectors that are learned from it."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import islice

import numpy as np

from engine.arrays import Array
from engine.embeddings.vectors import cosines, count_pairs, learn_vectors
from lessons.embeddings_3d.state import WordsState
from lessons.kit.words import words_in

WINDOW, SIZE, RATE = 2, 8, 0.03

# No two words of a group share a sentence, so only their company can bring them together.
TEXT = """
The cat runs fast. We feed the cat. My cat sleeps outside. A furry cat hides.
The dog runs outside. We feed my dog. A furry dog sleeps. The dog jumps fast.
The horse runs fast. We feed a horse. My horse jumps outside. The horse sleeps.
A furry rabbit jumps. The rabbit hides outside. We feed my rabbit. The rabbit runs.
We eat warm bread. Fresh bread tastes good. They buy some bread. The bread smells good.
We eat some cheese. The cheese tastes salty. They buy fresh cheese. Warm cheese smells.
They cook some rice. We eat warm rice. The rice tastes good. We buy rice.
We cook fresh soup. Warm soup smells good. They eat some soup. The soup tastes salty.
They drive a car. The old car stops here. We park the car. A red car turns left.
We drive the bus. A red bus stops here. The old bus turns right. They park a bus.
They drive an old truck. The truck turns left. We park a red truck. The truck stops.
We drive a red van. The van stops there. They park the old van. A van turns right.
"""
GROUPS = {
    "animals": ("cat", "dog", "horse", "rabbit"),
    "foods": ("bread", "cheese", "rice", "soup"),
    "vehicles": ("car", "bus", "truck", "van"),
}
GROUP_OF = {word: name for name, words in GROUPS.items() for word in words}


def sentences_in(text: str) -> list[list[str]]:
    return [words for part in re.split(r"[.!?;\n。]", text) if (words := words_in(part))]


@dataclass(frozen=True)
class TinyRun:
    words: list[str]
    new_words: list[str]  # those that only the learner's sentences have, the most used first
    losses: list[float]  # before the first epoch, and after each
    history: list[Array]  # the vectors at the same moments

    def vectors(self, words: list[str], epoch: int = -1) -> Array:
        return self.history[epoch][[self.words.index(word) for word in words]]

    def ranked(self, word: str, epoch: int = -1) -> list[str]:
        """The other grouped words, from the one that is most like this one."""
        others = [each for each in GROUP_OF if each != word]
        scores = cosines(self.vectors([word], epoch), self.vectors(others, epoch))
        return [others[place] for place in np.argsort(-scores.ravel(), kind="stable")]

    def closest(self, word: str, epoch: int = -1) -> str:
        return self.ranked(word, epoch)[0]

    def sorted_words(self, epoch: int = -1) -> int:
        """How many of the grouped words are closest to one of their own group."""
        return sum(GROUP_OF[self.closest(word, epoch)] == GROUP_OF[word] for word in GROUP_OF)


def train_tiny(state: WordsState) -> TinyRun:
    given, added = sentences_in(TEXT), sentences_in(state.sentences)
    old = list(dict.fromkeys(word for sentence in given for word in sentence))
    uses = Counter(word for sentence in added for word in sentence if word not in old)
    new = [word for word, _ in uses.most_common()]
    rows = {word: row for row, word in enumerate([*old, *uses])}
    numbered = [[rows[word] for word in sentence] for sentence in given + added]
    learning = learn_vectors(
        count_pairs(numbered, len(rows), WINDOW), SIZE, RATE, state.rng("tiny")
    )
    losses, history = zip(*islice(learning, state.epochs + 1), strict=True)
    return TinyRun(list(rows), new, list(losses), list(history))
