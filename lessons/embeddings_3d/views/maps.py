"""The t-SNE map of a few hundred words, and two such maps side by side."""

from collections.abc import Sequence

from lessons.embeddings_3d.charts import maps as charts
from lessons.embeddings_3d.state import WordsState
from lessons.embeddings_3d.vocabulary import Vocabulary
from lessons.embeddings_3d.word_map import GROUPS, WordMap, maps_of
from lessons.kit.lab import Outcome, Picture, Suggestion
from lessons.kit.text import listed, percent

SAMPLES = [word for words in GROUPS.values() for word in words.split()[:2]]
NAMED = 4


def one_map(
    vocabulary: Vocabulary, state: WordsState, own: Sequence[str], perplexity: int
) -> Outcome:
    [flat] = maps_of(vocabulary, own, perplexity, state, 1)
    finding = f"{percent(flat.with_own_group)} of the words land next to one of their own group."
    lines = [
        f"**{len(flat.words)} words on a flat map,** made by t-SNE. It tries to keep each word "
        f"near about {perplexity} neighbours, a setting called the **perplexity**. {finding}"
    ]
    on_map, true = flat.neighbours, WordMap(flat.words, vocabulary.vectors(flat.words)).neighbours
    for word in own[:NAMED]:
        line = f"**{word}** lands next to {on_map[word]}"
        if on_map[word] == true[word]:
            lines.append(f"{line}, the one that it is most like.")
        else:
            lines.append(f"{line}, but of these words it is most like {true[word]}.")
    alt = f"A map of {listed(list(flat.centres))}. {finding}"
    return Outcome(
        text="\n".join(lines),
        results={"mapped": len(flat.words), "perplexity": perplexity}
        | {"with_own_group": flat.with_own_group}
        | {"next_to": {word: on_map[word] for word in own}},
        pictures=[Picture(alt, lambda: charts.one(flat, own or SAMPLES))],
        try_next=Suggestion("See which parts of it are luck.", "/inspect two-maps"),
    )


def two_maps(vocabulary: Vocabulary, state: WordsState, perplexity: int) -> Outcome:
    both = maps_of(vocabulary, (), perplexity, state, 2)
    first, second = (each.neighbour_groups for each in both)
    moved = [name for name in first if first[name] != second[name]]
    shares = [each.with_own_group for each in both]
    finding = f"Groups whose nearest group differs between the maps: {len(moved)} of {len(first)}."
    if moved:
        name = moved[0]
        finding += f" Nearest to {name}: {first[name]} on the left, {second[name]} on the right."
    return Outcome(
        text=(
            "**The same vectors, mapped from two random starts.** Words next to one of their own "
            f"group: {percent(shares[0])} and {percent(shares[1])}.\n{finding}"
        ),
        results={"perplexity": perplexity, "with_own_group": min(shares)}
        | {"groups": len(first), "groups_moved": len(moved)},
        pictures=[Picture(f"Two maps of the same words. {finding}", lambda: charts.two(both))],
        try_next=Suggestion("Put your own words on the map.", '/inspect map words:"turkey organ"'),
    )
