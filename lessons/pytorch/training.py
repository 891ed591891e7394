"""Trains the learner's network on their data, with a given loop."""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from engine.arrays import Array
from engine.data.datasets import Dataset, Split
from engine.mlp.parameters import Architecture, Network
from engine.parts.optimizers import OPTIMIZERS
from engine.torch_loop import History, Loop, LoopRunner, first_network
from lessons.mlp_lab.recipe import Recipe


def architecture_of(recipe: Recipe, data: Dataset) -> Architecture:
    """Gives every class an output, as nn.CrossEntropyLoss needs, even where there are two."""
    return recipe.architecture(data.train.x.shape[1], len(data.class_names) or 1)


@np.errstate(over="ignore")
def as_tensors(data: Dataset) -> Dataset:
    """Converts the examples to PyTorch's float32, with a column of targets for each output."""

    def converted(split: Split) -> Split:
        y = np.hstack([1 - split.y, split.y]) if data.task == "two-class" else split.y
        return Split(split.x.astype(np.float32, copy=False), y.astype(np.float32))

    return replace(data, train=converted(data.train), validation=converted(data.validation))


def untrained(recipe: Recipe, data: Dataset) -> Network:
    return first_network(architecture_of(recipe, data), recipe.rng("first weights"))


def train(
    recipe: Recipe,
    data: Dataset,
    loop: Loop,
    epochs: int,
    report: Callable[[float], None] = lambda share_done: None,
) -> tuple[History, Network]:
    """Runs the loop. Every loop gets the same first weights, batches and dropout masks."""
    data, network, order = as_tensors(data), untrained(recipe, data), recipe.rng("batches")
    examples = len(data.train.x)

    def shuffled() -> Iterator[list[Array]]:
        for epoch in range(epochs):
            report(epoch / epochs)
            yield np.split(order.permutation(examples), range(recipe.batch, examples, recipe.batch))

    optimizer = OPTIMIZERS[recipe.optimizer](network.flat, recipe.lr)
    masks = recipe.rng("training masks"), recipe.rng("checking masks")
    runner = LoopRunner(network, optimizer, recipe.dropout, *masks)
    return runner.run(loop, data.train, data.validation, shuffled()), network
