"""A few hundred words in groups, and flat maps of them made by t-SNE."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from engine.arrays import Array
from engine.embeddings.tsne import closeness, squared_distances, tsne
from lessons.embeddings_3d.vocabulary import Vocabulary
from lessons.kit.lab import LabState
from lessons.kit.reply import Refusal

# Only the charts and the scores use the groups. t-SNE sees the vectors alone.
GROUPS = {
    "animals": """cat horse dog cow pig sheep goat lion tiger bear wolf fox deer rabbit monkey
        elephant whale shark snake frog rat owl eagle duck spider turtle dolphin goose camel ant""",
    "foods": """bread apple cheese rice soup butter cake pizza meat beef pork potato tomato onion
        banana sugar honey milk pasta salad sandwich chocolate cookie bacon lemon garlic pie corn
        sauce sausage""",
    "countries": """france japan italy spain germany china india brazil canada mexico egypt russia
        poland sweden norway greece kenya nigeria peru chile argentina australia ireland portugal
        vietnam thailand iran finland cuba austria""",
    "jobs": """doctor farmer teacher nurse lawyer engineer pilot soldier dentist architect banker
        journalist scientist mechanic carpenter painter waiter librarian surgeon professor clerk
        manager detective sailor accountant editor secretary physician merchant technician""",
    "body": """hand knee arm leg foot finger elbow shoulder neck chest stomach nose ear eye mouth
        lip tongue chin cheek forehead wrist ankle thigh toe thumb throat hip jaw skull spine""",
    "feelings": """happy afraid sad angry proud nervous jealous lonely anxious excited calm bored
        ashamed grateful furious worried scared cheerful miserable annoyed delighted embarrassed
        hopeful frustrated terrified upset pleased guilty relieved disappointed""",
    "music": """piano jazz guitar violin flute trumpet drums cello saxophone clarinet harp banjo
        orchestra choir melody rhythm song opera symphony concert chord tune lyrics album sonata
        blues reggae ballad trombone chorus""",
    "numbers": """two fifty three four five six seven eight nine ten eleven twelve thirteen fourteen
        fifteen sixteen seventeen eighteen nineteen twenty thirty forty sixty seventy eighty ninety
        hundred thousand million billion""",
}
GROUP_OF = {word: name for name, words in GROUPS.items() for word in words.split()}
FEWEST_WORDS = 100


@dataclass(frozen=True)
class WordMap:
    words: Sequence[str]
    places: Array  # (words, 2), or the full vectors

    def rows_of(self, group: str) -> list[int]:
        return [row for row, word in enumerate(self.words) if GROUP_OF.get(word) == group]

    @property
    def centres(self) -> dict[str, Array]:
        rows = {name: self.rows_of(name) for name in GROUPS}
        return {name: self.places[each].mean(axis=0) for name, each in rows.items() if each}

    @property
    def neighbours(self) -> dict[str, str]:
        """Each word's nearest other word."""
        return _nearest(self.words, self.places)

    @property
    def neighbour_groups(self) -> dict[str, str]:
        centres = self.centres
        return _nearest(list(centres), np.array(list(centres.values())))

    @property
    def with_own_group(self) -> float:
        """The share of the grouped words whose nearest word is of their own group."""
        pairs = [pair for pair in self.neighbours.items() if pair[0] in GROUP_OF]
        return float(np.mean([GROUP_OF[word] == GROUP_OF.get(near) for word, near in pairs]))


def _nearest(names: Sequence[str], points: Array) -> dict[str, str]:
    far = squared_distances(points)
    np.fill_diagonal(far, np.inf)
    return {name: names[row] for name, row in zip(names, far.argmin(axis=1), strict=True)}


def maps_of(
    vocabulary: Vocabulary, own: Sequence[str], perplexity: int, state: LabState, count: int
) -> list[WordMap]:
    """Maps of the same words, each from another random start."""
    grouped = [word for word in GROUP_OF if word in vocabulary]
    if len(grouped) < FEWEST_WORDS:
        raise Refusal(
            "The map needs vectors for many common English words, and this bot lacks them."
        )
    words = list(dict.fromkeys([*grouped, *own]))
    wanted = closeness(vocabulary.vectors(words), perplexity)
    return [WordMap(words, tsne(wanted, state.rng("map", number))) for number in range(count)]
