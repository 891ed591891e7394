from itertools import islice, product

import numpy as np

from engine.transformer.generation import Sampling, generate
from engine.transformer.parameters import Architecture, initialize


def chances(shares, **sampling):
    """The engine's chances, for favourites with these shares and a long tail of the rest."""
    tail = np.full(100, (1 - sum(shares)) / 100)
    return Sampling(**sampling).chances(np.log([*shares, *tail]))


def chain(n):
    """Counts the pairs of tickets, from two hats of 100, that spell Jo."""
    hats = (np.arange(100) < round(100 * n[name]) for name in ("first", "second"))
    return np.mean([one and other for one, other in product(*hats)])


def top_p_count(n):
    shares = [*(n[name] / 100 for name in "abcd"), 0.04]
    return np.count_nonzero(chances(shares, top_p=n["p"] / 100 - 1e-9))


def passes(n):
    model, draws = initialize(Architecture(2, 100, 2, 1, 1), np.random.default_rng(0)), []
    writing = generate(model, [0] * int(n["given"]), lambda scores: draws.append(scores) or 0)
    list(islice(writing, int(n["new"])))
    return len(draws)


ANSWERS = {
    "pair-chance": lambda n: Sampling().chances(np.log([n["pairs"], n["others"]]))[0],
    "chain": chain,
    "top-p-count": top_p_count,
    "top-k-share": lambda n: chances([n["a"], n["b"]], top_k=2)[0],
    "passes": passes,
}
