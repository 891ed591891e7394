"""The training loop: shuffle, then for each batch go forward, go backward and take a step."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from engine.arrays import Array
from engine.data.datasets import Dataset, Split, balancing_weights, decode_classes
from engine.mlp.hyperparameters import Hyperparameters, Streams
from engine.mlp.network import VALUES_AT_ONCE, Gates, Trace, backward, forward, raw_outputs
from engine.mlp.parameters import Network, initialize, split_into_layers
from engine.mlp.regularization import GateMaker, add_penalty_gradients, limit_norms
from engine.parts.losses import LOSSES
from engine.parts.optimizers import OPTIMIZERS, cosine_decay

# A training loss this many times its starting value (or this, if that was below 1) has blown up.
BLOW_UP = 100


@dataclass(frozen=True, eq=False)
class Result:
    """One run. Each curve starts at epoch 0, before training, and ends before any divergence."""

    network: Network  # as it was at kept_epoch
    train_loss: Array  # with dropout off, so that it compares with val_loss
    val_loss: Array
    batch_loss: Array  # the training loss as the optimizer saw it, with dropout on
    kept_epoch: int  # the last epoch, or with early stopping the best
    diverged_at: int | None


class History:
    """Keeps each run's loss curves, and notices when it diverges or should stop early."""

    def __init__(self, network: Network, epochs: int, patience: Array) -> None:
        runs = len(network.flat)
        self.patience = np.where(patience > 0, patience, np.inf)
        self.keeps_last = patience == 0
        self.curves = np.zeros((epochs + 1, 3, runs))
        self.kept = network.select(range(runs))
        self.kept_epoch = np.zeros(runs, int)
        self.last_epoch = np.zeros(runs, int)
        self.best = np.full(runs, np.inf)
        self.running = np.ones(runs, bool)
        self.diverged = np.zeros(runs, bool)

    def record(self, epoch: int, network: Network, train: Array, val: Array, batch: Array) -> None:
        self.curves[epoch] = train, val, batch
        limit = BLOW_UP * np.maximum(1, self.curves[0, 0])
        healthy = (train <= limit) & np.isfinite(train + val + batch)
        self.diverged |= self.running & ~healthy
        self.running &= healthy
        self.last_epoch[self.running] = epoch

        keep = self.running & (self.keeps_last | (val < self.best))
        self.best = np.fmin(self.best, val)
        self.kept_epoch[keep] = epoch
        np.copyto(self.kept.flat, network.flat, where=keep[:, None])
        np.copyto(self.kept.statistics, network.statistics, where=keep[:, None, None])
        self.running &= epoch - self.kept_epoch < self.patience

    def result(self, run: int) -> Result:
        last = int(self.last_epoch[run])
        train, val, batch = self.curves[: last + 1, :, run].T.copy()
        diverged_at = last + 1 if self.diverged[run] else None
        kept_epoch = int(self.kept_epoch[run])
        return Result(self.kept.select([run]), train, val, batch, kept_epoch, diverged_at)


# Stacks are cut to about this many numbers in an array, which bounds their memory.
STACK_SIZE = 2_000_000
# An optimizer treats each parameter alone, and is quicker on a part that fits in the cache.
PARAMETERS_AT_ONCE = 2**15


class Trainer:
    """Trains a stack of runs whose hyperparameters have the same stack_key."""

    def __init__(
        self,
        runs: Sequence[Hyperparameters],
        streams: Sequence[Streams],
        data: Dataset,
        start: Network | None = None,
    ) -> None:
        self.shared, self.streams, self.data = runs[0], streams, data
        dtype = data.train.x.dtype

        def by_run(setting: str) -> Array:
            return np.array([getattr(run, setting) for run in runs], dtype).reshape(-1, 1, 1)

        self.l1, self.l2, self.max_norm = by_run("l1"), by_run("l2"), by_run("max_norm")
        self.jitter = by_run("jitter")
        self.penalized = any(run.l1 or run.l2 for run in runs)
        self.limited = any(math.isfinite(run.max_norm) for run in runs)
        self.jittered = any(run.jitter for run in runs)
        rngs = [stream.weights for stream in streams]
        architecture = self.shared.architecture
        self.network = start or initialize(architecture, rngs, self.shared.initialization, dtype)
        self.gradient = np.zeros_like(self.network.flat)
        self.gradient_layers = split_into_layers(architecture, self.gradient)
        rates = by_run("learning_rate")[:, 0]
        optimizer, flat = OPTIMIZERS[self.shared.optimizer], self.network.flat
        cuts = range(PARAMETERS_AT_ONCE, flat.shape[1], PARAMETERS_AT_ONCE)
        parts = zip(np.hsplit(flat, cuts), np.hsplit(self.gradient, cuts), strict=True)
        self.optimizers = [(optimizer(part, rates), gradient) for part, gradient in parts]
        if self.shared.schedule == "cosine":
            for each, _ in self.optimizers:
                each.schedule = cosine_decay(self.shared.epochs)
        self.loss = LOSSES[data.task]
        balanced = self.shared.balanced and data.task != "regression"
        self.class_weights = balancing_weights(data.train.y) if balanced else None
        self.gates = GateMaker(runs, dtype)
        self.testing_gates = self.gates.for_testing()
        self.history = History(self.network, self.shared.epochs, by_run("patience").ravel())

    def train(
        self, watch: Callable[[int, Network], None] | None = None, *, val_curve: bool = True
    ) -> list[Result]:
        """Trains all the runs. watch sees the networks before training and after each epoch.

        Without val_curve, which is quicker, validation loss may be NaN but at the kept epoch.
        """
        train, validation, history = self.data.train, self.data.validation, self.history
        val_curve = val_curve or not history.keeps_last.all()  # early stopping needs it
        scored = np.concatenate([train.x, validation.x]) if val_curve else train.x
        cut, val_loss = len(train.x), np.zeros(len(self.streams))
        # A diverging run overflows. History reports that, so NumPy needn't.
        with np.errstate(all="ignore"):
            for epoch in range(self.shared.epochs + 1):
                batch_loss = self.run_epoch() if epoch else self.measure(train)
                outputs = self.at_test_time(scored)
                train_loss = self.loss.value(outputs[:, :cut], train.y)
                if val_curve:
                    val_loss = self.loss.value(outputs[:, cut:], validation.y)
                history.record(epoch, self.network, train_loss, val_loss, batch_loss)
                if watch:
                    watch(epoch, self.network)
                if not history.running.any():
                    break
            if not val_curve:
                self.network, val_curves = history.kept, history.curves[:, 1]
                val_curves[...] = np.nan
                val_curves[history.kept_epoch, range(len(self.streams))] = self.measure(validation)
        return [history.result(run) for run in range(len(self.streams))]

    def run_epoch(self) -> Array:
        """One pass through the training examples. Returns the loss that the batches saw."""
        for optimizer, _ in self.optimizers:
            optimizer.follow_schedule()
        x, y = self.shuffled()
        outputs = []
        for batch, gates in self.batches(x.shape[1]):
            traces = forward(self.network, x[:, batch], gates, training=True)
            outputs.append(traces[-1].outputs)
            gradient = self.loss.gradient(outputs[-1], y[:, batch])
            if self.class_weights is not None:
                gradient *= self.class_weights[decode_classes(y[:, batch])][..., None]
            self.step(traces, gradient, gates)
        return self.loss.value(np.concatenate(outputs, axis=1), y)

    def batches(self, examples: int) -> Iterator[tuple[slice, Gates]]:
        """Each batch's rows and gates. Drawing many batches' masks at once is quicker."""
        size = self.shared.batch_size
        input_rngs = [stream.input_masks for stream in self.streams]
        hidden_rngs = [stream.hidden_masks for stream in self.streams]
        at_once = size * max(1, VALUES_AT_ONCE // (size * sum(self.shared.architecture.sizes)))
        for start in range(0, examples, at_once):
            rows = min(at_once, examples - start)
            drawn = self.gates.for_training(rows, input_rngs, hidden_rngs)
            for first in range(0, rows, size):
                gates = [None if gate is None else gate[:, first : first + size] for gate in drawn]
                yield slice(start + first, start + first + size), gates

    def step(self, traces: list[Trace], gradient: Array, gates: Gates) -> None:
        """Goes backward from d loss / d outputs, and moves the parameters."""
        backward(self.network, traces, gradient, self.gradient_layers, gates)
        if self.penalized:
            add_penalty_gradients(self.network.layers, self.gradient_layers, self.l1, self.l2)
        for optimizer, its_gradient in self.optimizers:
            optimizer.step(its_gradient)
        if self.limited:
            limit_norms(self.network.layers, self.max_norm)

    def shuffled(self) -> Split:
        x, y = self.data.train
        order = np.array([stream.order.permutation(len(x)) for stream in self.streams])
        x, y = x.take(order, axis=0), y.take(order, axis=0)
        if self.jittered:
            x += self.jitter * [each.jitter.standard_normal(x.shape[1:]) for each in self.streams]
        return Split(x, y)

    def measure(self, split: Split) -> Array:
        """The loss at test time, for each run."""
        return self.loss.value(self.at_test_time(split.x), split.y)

    def at_test_time(self, x: Array) -> Array:
        return raw_outputs(self.network, x, self.testing_gates)


def stacks_of(runs: Sequence[Hyperparameters], examples: int) -> Iterator[list[int]]:
    """Groups the places of runs that can train together, on that many examples in all."""
    alike = defaultdict(list)
    for i, run in enumerate(runs):
        alike[run.stack_key].append(i)
    for key, places in alike.items():
        size = key.architecture.parameter_count + examples * sum(key.architecture.sizes)
        height = max(1, STACK_SIZE // size)
        yield from (places[first : first + height] for first in range(0, len(places), height))


def train_many(
    runs: Sequence[Hyperparameters],
    streams: Sequence[Streams],
    data: Dataset,
    trainer: type[Trainer] = Trainer,
    *,
    val_curve: bool = True,
) -> list[Result]:
    """Trains any runs on one dataset, stacking those that can be stacked."""
    results: dict[int, Result] = {}
    for stack in stacks_of(runs, len(data.train.x) + len(data.validation.x)):
        stacked = trainer([runs[i] for i in stack], [streams[i] for i in stack], data)
        results.update(zip(stack, stacked.train(val_curve=val_curve), strict=True))
    return [results[i] for i in range(len(runs))]
