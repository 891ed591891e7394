from itertools import product
from math import comb

from engine.parts import dropout
from lessons.kit.array_store import ArrayStore
from lessons.mlp_lab.data import load_data
from lessons.mlp_lab.model import trainer_for
from lessons.mlp_lab.recipe import Recipe


def masks_used(n):
    """Counts the different masks in a real run, on a layer so wide that none comes twice."""
    recipe = Recipe(points=int(n["examples"]), batch=int(n["batch"]), layers=(64,), dropout=0.5)
    trainer, masks = trainer_for(recipe, load_data(recipe, ArrayStore()), int(n["epochs"])), set()
    trainer.step = lambda traces, gradient, gates: masks.update(map(bytes, gates[1][0]))
    trainer.train()
    return len(masks)


def kept_on_average(n):
    size, p = int(n["neurons"]), n["p"]
    return sum(k * comb(size, k) * (1 - p) ** k * p ** (size - k) for k in range(size + 1))


ANSWERS = {
    "scale": lambda n: dropout.forward(n["value"], dropout.training_gate(True, n["p"])),
    "how-many": kept_on_average,
    "one-mask": masks_used,
    "classic": lambda n: dropout.forward(n["value"], dropout.testing_gate(n["p"], "classic")),
    "crowd": lambda n: len(list(product("01", repeat=int(n["first"] + n["second"])))),
}
