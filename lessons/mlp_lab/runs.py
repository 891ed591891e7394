"""Trains a recipe, and records what came out."""

import math
from collections.abc import Callable

import numpy as np

from engine.arrays import Array
from engine.data.datasets import Dataset
from lessons.kit.array_store import ArrayStore
from lessons.mlp_lab.model import Model, baseline_score, hyperparameters_for, rare_class, score_name
from lessons.mlp_lab.planted_bugs import TRAINERS
from lessons.mlp_lab.state import Leg, MlpState, Run
from lessons.mlp_lab.wording import cures


def train_run(
    state: MlpState,
    epochs: int,
    data: Dataset,
    arrays: ArrayStore,
    after: Run | None = None,
    report: Callable[[float], None] = lambda share_done: None,
) -> Run:
    """From the first weights, or going on from those of the run `after`."""
    recipe = state.recipe
    legs = after.legs if after else ()
    start = Model.saved(after, data, arrays).network if after else None
    hyperparameters = hyperparameters_for(recipe, data, epochs)
    trainer = TRAINERS[recipe.mistake]([hyperparameters], [recipe.streams(len(legs))], data, start)
    (result,) = trainer.train(lambda epoch, network: report(epoch / max(1, epochs)))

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
        legs=(*legs, Leg(recipe=recipe, epochs=epochs)),
        curves=arrays.put(**curves),
        weights=arrays.put(flat=result.network.flat, statistics=result.network.statistics),
        kept_epoch=kept_epoch,
        diverged_at=None if result.diverged_at is None else epochs_before + result.diverged_at,
        scores=scores_of(Model(recipe, data, result.network), curves, kept_epoch),
    )


def scores_of(model: Model, curves: dict[str, Array], epoch: int) -> dict[str, float]:
    """Those that are finite: a network can overflow before its first step."""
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


def results_of_run(run: Run) -> dict[str, object]:
    return {
        **run.recipe.settings(),
        **dict.fromkeys(("train_loss", "val_loss", "best_val_loss", "gap")),
        **run.scores,
        "best_epoch": int(run.scores["best_epoch"]),
        "neurons": sum(run.recipe.layers),
        "cures": len(cures(run.recipe)),
        "epochs": run.epochs,
        "kept_epoch": run.kept_epoch,
        "diverged": run.diverged_at is not None,
        "diverged_at": run.diverged_at,
        "run": run.number,
    }
