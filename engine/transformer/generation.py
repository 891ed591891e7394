"""Writing: turn logits into chances, draw a token, add it to the text, and go round again."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from engine.arrays import Array
from engine.parts.losses import softmax
from engine.transformer.network import ALL_ON, Switches, forward, logits
from engine.transformer.parameters import Transformer


@dataclass(frozen=True)
class Sampling:
    """How a token is drawn. None of it changes the model, or the order of its favourites."""

    temperature: float = 1  # lower favours the favourites. At 0, the first always wins
    top_k: int = 0  # keep only this many tokens. 0 keeps all
    top_p: float = 1  # then keep only the fewest whose chances add up to this

    def tempered(self, scores: Array) -> Array:
        """softmax(logits / temperature), for one row of logits."""
        if self.temperature < 1e-6:
            return (np.arange(len(scores)) == scores.argmax()).astype(float)
        return softmax((scores.astype(float) - scores.max()) / self.temperature)

    def chances(self, scores: Array) -> Array:
        """Each token's chance of being drawn. Those that are kept share what the others lose."""
        chances = self.tempered(scores)
        if self.top_k or self.top_p < 1:
            best = np.argsort(-chances)[: self.top_k or None]
            running = np.cumsum(chances[best])
            kept = best[: np.searchsorted(running, self.top_p * running[-1]) + 1]
            chances = np.bincount(kept, chances[kept], minlength=len(chances))
        return chances / chances.sum()

    def draw(self, scores: Array, rng: np.random.Generator) -> int:
        return int(rng.choice(len(scores), p=self.chances(scores)))


def generate(
    model: Transformer,
    prompt: Sequence[int],
    choose: Callable[[Array], int],
    switches: Switches = ALL_ON,
) -> Iterator[int]:
    """Yields the token that `choose` picks from each row of logits, until the context is full.

    No token can see a later one, so its keys and values never change. Only the new token is read.
    """
    unread, trace = list(prompt), None
    for _ in range(len(prompt), model.architecture.context + 1):
        trace = forward(model, np.array([unread]), switches, after=trace)
        unread = [choose(logits(model, trace.outputs[0, -1]))]
        yield unread[0]
