"""A network together with its recipe and data: what it predicts, and how well."""

from dataclasses import dataclass

import numpy as np

from engine.arrays import Array
from engine.data.datasets import (
    Dataset,
    Split,
    accuracy,
    confusion_matrix,
    decode_classes,
    mean_absolute_error,
)
from engine.mlp.hyperparameters import Hyperparameters
from engine.mlp.network import forward, raw_outputs
from engine.mlp.parameters import Network, initialize
from engine.mlp.regularization import GateMaker
from engine.mlp.training import Trainer
from engine.parts.losses import LOSSES
from lessons.kit.array_store import ArrayStore
from lessons.kit.lab import Turn
from lessons.mlp_lab.data import load_data
from lessons.mlp_lab.planted_bugs import TRAINERS
from lessons.mlp_lab.recipe import Recipe
from lessons.mlp_lab.state import MlpState, Run

TINY_WEIGHT = 0.01
BATCH_SHOWN = 8
# Outputs that differ by less than this share of their size differ only by rounding.
ROUNDING = 1e-6


@np.errstate(all="ignore")
def hyperparameters_for(recipe: Recipe, data: Dataset, epochs: int = 0) -> Hyperparameters:
    return recipe.hyperparameters(data.train.x.shape[1], data.train.y.shape[1], epochs)


def trainer_for(
    recipe: Recipe, data: Dataset, epochs: int, stage: int = 0, start: Network | None = None
) -> Trainer:
    hyperparameters = hyperparameters_for(recipe, data, epochs)
    return TRAINERS[recipe.mistake]([hyperparameters], [recipe.streams(stage)], data, start)


@dataclass(frozen=True)
class Model:
    recipe: Recipe
    data: Dataset
    network: Network

    @classmethod
    def untrained(cls, recipe: Recipe, data: Dataset) -> "Model":
        """Makes a model with the very weights that /train starts from."""
        architecture, rng = hyperparameters_for(recipe, data).architecture, recipe.streams().weights
        return cls(recipe, data, initialize(architecture, [rng], recipe.init, data.train.x.dtype))

    @classmethod
    def saved(cls, run: Run, data: Dataset, arrays: ArrayStore) -> "Model":
        if run.weights is None:
            raise ValueError("Only the latest run keeps its weights")
        architecture = hyperparameters_for(run.recipe, data).architecture
        return cls(run.recipe, data, Network(architecture, **arrays.get(run.weights)))

    @property
    def gates(self) -> GateMaker:
        return GateMaker([hyperparameters_for(self.recipe, self.data)], self.network.flat.dtype)

    def _raw_outputs(self, x: Array) -> Array:
        gates = self.gates.for_testing()
        if self.recipe.mistake == "drops-at-test":
            rngs = [self.recipe.rng("mistaken predictions")]
            gates = self.gates.for_training(len(x), rngs, rngs)
        return raw_outputs(self.network, x, gates)

    @np.errstate(all="ignore")
    def predict(self, x: Array) -> Array:
        """Returns probabilities, or the scaled target, at test time: (examples, outputs)."""
        return np.nan_to_num(LOSSES[self.data.task].predict(self._raw_outputs(x))[0])

    @np.errstate(all="ignore")
    def loss(self, split: Split) -> float:
        return float(LOSSES[self.data.task].value(self._raw_outputs(split.x), split.y)[0])

    @np.errstate(all="ignore")
    def row_losses(self, split: Split) -> Array:
        """Returns each example's own loss, by treating it as a run with one example."""
        return LOSSES[self.data.task].value(
            self._raw_outputs(split.x)[0][:, None], split.y[:, None]
        )

    @property
    def tiny_weights(self) -> float:
        """The share of the weights that are all but zero."""
        weights = np.concatenate([layer.weights.ravel() for layer in self.network.layers])
        return float(np.mean(np.abs(weights) < TINY_WEIGHT))

    def confusion(self, split: Split) -> Array:
        return confusion_matrix(self.predict(split.x), split.y)

    @np.errstate(all="ignore")
    def score(self, split: Split) -> float:
        """Returns accuracy, or in regression the mean absolute error in the target's units."""
        predictions = self.predict(split.x)
        if self.data.task == "regression":
            return float(mean_absolute_error(predictions, split.y)) * self.data.target_scale
        return float(accuracy(predictions, split.y))


def score_name(data: Dataset) -> str:
    return "mae" if data.task == "regression" else "accuracy"


def commonest_class(data: Dataset) -> int:
    return int(np.bincount(decode_classes(data.train.y)).argmax())


def rare_class(data: Dataset) -> int | None:
    """Returns the smallest class, where it is so small that accuracy hardly notices it."""
    if not data.class_names:
        return None
    counts = np.bincount(decode_classes(data.validation.y))
    rarest = int(np.where(counts, counts, np.inf).argmin())
    in_all = np.bincount(
        decode_classes(np.concatenate([data.train.y, data.validation.y, data.test.y]))
    )
    is_rare = all(4 * each[rarest] <= each.max() for each in (counts, in_all))
    return rarest if is_rare else None


def baseline_score(data: Dataset, split: Split | None = None) -> float:
    """Scores a blind guess: the commonest class, or the mean. The default split is validation."""
    y = (split or data.validation).y
    if data.task == "regression":
        return float(mean_absolute_error(data.train.y.mean(axis=0), y)) * data.target_scale
    return float(np.mean(decode_classes(y) == commonest_class(data)))


def baseline_loss(data: Dataset) -> float:
    """Returns the training loss of the best answer that ignores the inputs."""
    y = data.train.y
    if data.task == "regression":
        return float(y.var())
    shares = np.bincount(decode_classes(y)) / len(y)
    return float(-np.sum(shares * np.log(shares, where=shares > 0, out=np.zeros_like(shares))))


def current_model(turn: Turn[MlpState]) -> Model:
    """Returns the last run's model if it had these settings, or else the untrained one."""
    state = turn.state
    data = load_data(state, turn.arrays)
    run = state.current_run
    return Model.saved(run, data, turn.arrays) if run else Model.untrained(state, data)


def shown_masks(model: Model, draw: int) -> list[Array]:
    """Draws (examples, neurons) masks, True where kept, for the inputs and each hidden layer."""
    recipe = model.recipe
    rngs = [recipe.rng("shown input masks", draw)], [recipe.rng("shown hidden masks", draw)]
    gates = model.gates.for_training(BATCH_SHOWN, *rngs)
    return [
        np.ones((BATCH_SHOWN, width), bool) if gate is None else gate[0] > 0
        for gate, width in zip(gates, model.network.architecture.sizes, strict=False)
    ]


def responses(model: Model, x: Array) -> list[Array]:
    """Returns (examples, neurons) for the inputs, each hidden layer and the outputs."""
    traces = forward(model.network, x, model.gates.for_testing())
    hidden = (trace.outputs[0] for trace in traces[:-1])
    return [np.nan_to_num(each) for each in (x, *hidden, model.predict(x))]


@np.errstate(all="ignore")
def is_flat(outputs: Array) -> Array:
    """Flags each neuron that gives the same output for all the examples."""
    return np.asarray(np.ptp(outputs, axis=0) <= ROUNDING * np.abs(outputs).max(axis=0))
