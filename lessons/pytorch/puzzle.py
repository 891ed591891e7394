"""Four loops on one network and one dataset, whose curves the learner must tell apart.

Only bugs with a sign of their own take part. A missing backward() looks exactly like a missing
step(), and a missing eval() leaves the training loss as it is, so neither is here.
"""

from itertools import permutations
from typing import NamedTuple

import numpy as np

from engine.arrays import Array
from engine.torch_loop import Loop
from lessons.kit.array_store import ArrayStore
from lessons.mlp_lab.data import load_data
from lessons.mlp_lab.recipe import Recipe
from lessons.pytorch.state import USUAL_LOOP
from lessons.pytorch.training import train

EPOCHS = 30
LETTERS = "ABCD"
# With other settings the signs can differ, so the puzzle never uses the learner's own.
RECIPE = Recipe(dataset="moons", points=200, noise=0.2, layers=(16, 16), lr=0.01, batch=20)


class Suspect(NamedTuple):
    loop: Loop
    sign: str  # how its curve looks


SUSPECTS = {
    "no-bug": Suspect(
        USUAL_LOOP, "A right loop's loss falls without wild swings, and gets below 0.31 here."
    ),
    "no-step": Suspect(
        Loop(("zero_grad", "forward", "loss", "backward")),
        "Without `step()` the weights stay as they are, so the curve is flat.",
    ),
    "no-zero-grad": Suspect(
        Loop(("forward", "loss", "backward", "step")),
        "Without `zero_grad()` old gradients keep pushing, and here the loss swings up and down.",
    ),
    "softmax-twice": Suspect(
        Loop(("zero_grad", "softmax", "loss", "backward", "step")),
        "With softmax twice the loss falls, but can't get below 0.31 for two classes.",
    ),
}


def bugs_of(case: int) -> tuple[str, ...]:
    """Names the suspect behind each curve. The cases count the orders, from 1."""
    return list(permutations(SUSPECTS))[case - 1]


def curves_of(seed: int, arrays: ArrayStore) -> dict[str, Array]:
    """Trains each suspect from the same first weights, and returns its training loss."""
    recipe = RECIPE.changed(seed=seed)
    data = load_data(recipe, arrays)
    return {
        name: np.array(train(recipe, data, suspect.loop, EPOCHS)[0].train_loss)
        for name, suspect in SUSPECTS.items()
    }
