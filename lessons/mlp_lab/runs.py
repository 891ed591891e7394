"""Trains a recipe and records what came out, or trains a run again.

The same seed gives the same weights, so old ones needn't be stored.
"""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from engine.arrays import Array
from engine.data.datasets import Dataset
from engine.mlp.parameters import Network
from engine.mlp.training import Result
from lessons.kit.array_store import ArrayStore
from lessons.mlp_lab.data import load_data
from lessons.mlp_lab.model import Model, baseline_score, rare_class, score_name, trainer_for
from lessons.mlp_lab.state import MlpState, Run, Stage

# Sees the number of the stage, the epoch within it, and the network, which goes on changing.
Watcher = Callable[[int, int, Network], None]


class Curves(NamedTuple):
    train_loss: Array
    val_loss: Array
    batch_loss: Array
    number: int
    kept: int


def train_run(
    state: MlpState,
    epochs: int,
    data: Dataset,
    arrays: ArrayStore,
    after: Run | None = None,
    report: Callable[[float], None] = lambda share_done: None,
) -> Run:
    """Trains from the first weights, or goes on from those of the run `after`."""
    recipe = state.recipe
    stages = after.stages if after else ()
    start = Model.saved(after, data, arrays).network if after else None
    (result,) = trainer_for(recipe, data, epochs, len(stages), start).train(
        lambda epoch, network: report(epoch / max(1, epochs))
    )

    epochs_before = after.kept_epoch if after else 0
    curves = {name: getattr(result, name) for name in ("train_loss", "val_loss", "batch_loss")}
    if after:
        earlier = arrays.get(after.curves)
        curves = {
            name: np.append(earlier[name][:epochs_before], new) for name, new in curves.items()
        }
    kept_epoch = epochs_before + result.kept_epoch
    return Run(
        number=state.runs[-1].number + 1 if state.runs else 1,
        stages=(*stages, Stage(recipe=recipe, epochs=epochs)),
        curves=arrays.put(**curves),
        weights=arrays.put(flat=result.network.flat, statistics=result.network.statistics),
        kept_epoch=kept_epoch,
        diverged_at=None if result.diverged_at is None else epochs_before + result.diverged_at,
        scores=scores_of(Model(recipe, data, result.network), curves, kept_epoch),
    )


def scores_of(model: Model, curves: dict[str, Array], epoch: int) -> dict[str, float]:
    """Scores a run. Leaves out what isn't finite, as a network can overflow at the start."""
    data, name = model.data, score_name(model.data)
    train_loss, val_loss = float(curves["train_loss"][epoch]), float(curves["val_loss"][epoch])
    scores = {
        "train_loss": train_loss,
        "val_loss": val_loss,
        "gap": val_loss - train_loss,
        "batch_loss": float(curves["batch_loss"][epoch]),
        "best_val_loss": float(curves["val_loss"].min()),
        "best_epoch": float(curves["val_loss"].argmin()),
        f"train_{name}": model.score(data.train),
        f"val_{name}": model.score(data.validation),
        f"baseline_{name}": baseline_score(data),
        "tiny_weights": model.tiny_weights,
    }
    if (rare := rare_class(data)) is not None:
        guesses = model.confusion(data.validation)[rare]
        scores |= {"rare_found": float(guesses[rare]), "rare_total": float(guesses.sum())}
    return {name: value for name, value in scores.items() if math.isfinite(value)}


def curves_of(run: Run, arrays: ArrayStore) -> Curves:
    return Curves(**arrays.get(run.curves), number=run.number, kept=run.kept_epoch)


def replay(stages: Sequence[Stage], data: Dataset, watch: Watcher | None = None) -> list[Result]:
    """Trains the stages again, and returns a result for each."""
    results: list[Result] = []

    def watch_stage(epoch: int, network: Network) -> None:
        if watch:
            watch(len(results), epoch, network)

    for index, stage in enumerate(stages):
        start = results[-1].network.select([0]) if results else None
        results += trainer_for(stage.recipe, data, stage.epochs, index, start).train(watch_stage)
    return results


def replayed_model(stages: Sequence[Stage], data: Dataset) -> Model:
    return Model(stages[-1].recipe, data, replay(stages, data)[-1].network)


def model_of(run: Run, arrays: ArrayStore) -> Model:
    """Loads the run's weights or, where they weren't kept, trains it again."""
    data = load_data(run.recipe, arrays)
    return Model.saved(run, data, arrays) if run.weights else replayed_model(run.stages, data)


def joined_curves(results: Sequence[Result]) -> Curves:
    """Joins the stages' curves, up to the epoch whose weights were kept."""
    kept = sum(result.kept_epoch for result in results)

    def joined(name: str) -> Array:
        earlier = [getattr(result, name)[: result.kept_epoch] for result in results[:-1]]
        return np.concatenate([*earlier, getattr(results[-1], name)])[: kept + 1]

    return Curves(joined("train_loss"), joined("val_loss"), joined("batch_loss"), 0, kept)


def snapshots(
    stages: Sequence[Stage], data: Dataset, ends: Sequence[int], take: Callable[[int, Model], None]
) -> None:
    """Trains again, and calls `take` with each epoch's model, up to each stage's end in `ends`."""

    def watch(stage: int, epoch: int, network: Network) -> None:
        # A later stage's epoch 0 is the end of the stage before it.
        if (epoch or not stage) and epoch <= ends[stage]:
            take(sum(ends[:stage]) + epoch, Model(stages[stage].recipe, data, network))

    replay(stages, data, watch)
