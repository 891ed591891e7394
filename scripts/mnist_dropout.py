"""Measures what dropout does on the bundled 5,000 MNIST images, and prints a Markdown table."""

import argparse
import time

import numpy as np
from threadpoolctl import threadpool_limits

from engine.arrays import Array
from engine.data.datasets import Dataset
from engine.data.paired import paired_difference
from engine.mlp.training import Trainer
from lessons.kit.array_store import ArrayStore
from lessons.mlp_lab.data import load_data
from lessons.mlp_lab.model import Model, hyperparameters_for
from lessons.mlp_lab.recipe import Recipe

PLAIN = Recipe(dataset="mnist", layers=(256, 256), lr=0.002, batch=128)
RECIPES = {
    "None": PLAIN,
    "Hidden 0.5": PLAIN.changed(dropout=0.5),
    "Hidden 0.5, inputs 0.2": PLAIN.changed(dropout=0.5, input_dropout=0.2),
    "The same, with max-norm 2": PLAIN.changed(dropout=0.5, input_dropout=0.2, max_norm=2),
}


def measure(recipe: Recipe, data: Dataset, epochs: int) -> tuple[float, float]:
    """The test error in percent, and the test loss, after the last epoch."""
    hyperparameters = hyperparameters_for(recipe, data, epochs)
    (result,) = Trainer([hyperparameters], [recipe.streams()], data).train()
    model = Model(recipe, data, result.network)
    return 100 * (1 - model.score(data.test)), model.loss(data.test)


def cells(plain: Array, values: Array, digits: int) -> list[str]:
    """The mean and standard deviation, and the change from no dropout with its interval."""
    spread = f"{values.mean():.{digits}f} ± {values.std(ddof=1):.{digits}f}"
    if np.array_equal(plain, values):
        return [spread, ""]
    change = paired_difference(plain, values, comparisons=len(RECIPES) - 1)
    mean, low, high = (f"{each:+.{digits}f}" for each in (change.mean, change.low, change.high))
    return [spread, f"{mean} ({low} to {high})"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=6)
    parser.add_argument("--epochs", type=int, default=40)
    options = parser.parse_args()
    if options.seeds < 2 or options.epochs < 1:
        parser.error("it takes at least 2 seeds and 1 epoch")
    threadpool_limits(1)
    data = load_data(PLAIN, ArrayStore())
    print("| Dropout | Test error, % | Change | Test loss | Change |\n|---|---|---|---|---|")
    rows: list[Array] = []
    for name, recipe in RECIPES.items():
        seeded = [recipe.changed(seed=seed) for seed in range(options.seeds)]
        rows.append(np.array([measure(each, data, options.epochs) for each in seeded]).T)
        (plain_errors, plain_losses), (errors, losses) = rows[0], rows[-1]
        row = [name, *cells(plain_errors, errors, 2), *cells(plain_losses, losses, 3)]
        print(f"| {' | '.join(row)} |", flush=True)
    print(
        f"\n{options.seeds} seeds, {options.epochs} epochs, {time.process_time():.0f} CPU seconds"
    )


if __name__ == "__main__":
    main()
