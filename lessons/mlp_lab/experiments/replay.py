"""Trains a run again. The same seed gives the same weights, so old ones needn't be stored."""

from collections.abc import Callable, Sequence

import numpy as np

from engine.arrays import Array
from engine.data.datasets import Dataset
from engine.mlp.parameters import Network
from engine.mlp.training import Result
from lessons.mlp_lab.charts.curves import Curves
from lessons.mlp_lab.model import Model, hyperparameters_for
from lessons.mlp_lab.planted_bugs import TRAINERS
from lessons.mlp_lab.state import Leg

# Sees the number of the leg, the epoch within it, and the network, which goes on changing.
Watcher = Callable[[int, int, Network], None]


def replay(legs: Sequence[Leg], data: Dataset, watch: Watcher | None = None) -> list[Result]:
    """One result for each leg."""
    results: list[Result] = []

    def watch_leg(epoch: int, network: Network) -> None:
        if watch:
            watch(len(results), epoch, network)

    for index, leg in enumerate(legs):
        start = results[-1].network.select([0]) if results else None
        hyperparameters = hyperparameters_for(leg.recipe, data, leg.epochs)
        trainer, streams = TRAINERS[leg.recipe.mistake], leg.recipe.streams(index)
        results += trainer([hyperparameters], [streams], data, start).train(watch_leg)
    return results


def replayed_model(legs: Sequence[Leg], data: Dataset) -> Model:
    return Model(legs[-1].recipe, data, replay(legs, data)[-1].network)


def joined_curves(results: Sequence[Result]) -> Curves:
    """Through all the legs, up to the epoch whose weights were kept."""
    kept = sum(result.kept_epoch for result in results)

    def joined(name: str) -> Array:
        earlier = [getattr(result, name)[: result.kept_epoch] for result in results[:-1]]
        return np.concatenate([*earlier, getattr(results[-1], name)])[: kept + 1]

    return Curves(joined("train_loss"), joined("val_loss"), joined("batch_loss"), 0, kept)


def snapshots(
    legs: Sequence[Leg], data: Dataset, ends: Sequence[int], take: Callable[[int, Model], None]
) -> None:
    """Shows the model after each epoch, counted across legs. ends are the legs' kept epochs."""

    def watch(leg: int, epoch: int, network: Network) -> None:
        # A later leg's epoch 0 is the end of the leg before it.
        if (epoch or not leg) and epoch <= ends[leg]:
            take(sum(ends[:leg]) + epoch, Model(legs[leg].recipe, data, network))

    replay(legs, data, watch)
