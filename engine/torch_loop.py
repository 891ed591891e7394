"""Runs a PyTorch training loop, with its lines in any order, as PyTorch would.

PyTorch keeps the gradients between lines: backward() adds to them, step() uses them, and
zero_grad() removes them. A misplaced line therefore seldom raises an error. The errors that it
does raise are worded here as in PyTorch 2.13, and the tests compare them with the library's.
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from engine.arrays import Array
from engine.data.datasets import Split
from engine.mlp.network import Gates, Trace, backward, forward, raw_outputs
from engine.mlp.parameters import Architecture, Network
from engine.parts import dropout, losses
from engine.parts.optimizers import Optimizer

ROWS_AT_ONCE = 1024  # in the check, so that a large table's masks needn't all be held


class LoopError(Exception):
    """What Python or PyTorch would raise. Its text is the last line of the traceback."""


class Loop(NamedTuple):
    """The lines run for each batch, and whether model.eval() comes before each check.

    The lines are zero_grad, forward or softmax, loss or flat-loss, backward and step, each at most
    once. "softmax" is the forward pass and then a softmax. "flat-loss" flattens the targets.
    """

    lines: tuple[str, ...]
    calls_eval: bool = True


@dataclass
class History:
    """A loss for each epoch that was finished, and the error that ended the run, if any."""

    train_loss: list[float] = field(default_factory=list)  # the mean of the batches' losses
    val_loss: list[float] = field(default_factory=list)
    val_outputs: Array | None = None  # of the last check
    error: str | None = None

    @property
    def diverged(self) -> bool:
        return not all(map(math.isfinite, self.train_loss[-1:] + self.val_loss[-1:]))


def product_error(left: tuple[int, int], right: tuple[int, int]) -> str | None:
    """Returns PyTorch's error for multiplying matrices of these shapes, or None if they fit."""
    if left[1] == right[0]:
        return None
    return (
        "RuntimeError: mat1 and mat2 shapes cannot be multiplied "
        f"({left[0]}x{left[1]} and {right[0]}x{right[1]})"
    )


def broadcast_warning(examples: int) -> str:
    """Returns how nn.MSELoss's warning about flat targets begins."""
    return (
        f"UserWarning: Using a target size (torch.Size([{examples}])) that is different to the "
        f"input size (torch.Size([{examples}, 1]))."
    )


def first_network(architecture: Architecture, rng: np.random.Generator) -> Network:
    """Starts each layer as nn.Linear does: evenly within 1 / sqrt(inputs) of zero, in float32."""
    network = Network.zeros(architecture, 1, np.float32)
    for layer in network.layers:
        bound = 1 / math.sqrt(layer.weights.shape[1])
        for values in (layer.weights, layer.biases):
            values[...] = rng.uniform(-bound, bound, values.shape)
    return network


class LoopRunner:
    """A model, its optimizer, and the variables that a loop's lines hand to each other.

    A network with one output has nn.MSELoss. Any other has nn.CrossEntropyLoss, and its targets
    have a column for each class. Dropout follows each hidden layer.
    """

    def __init__(
        self,
        network: Network,
        optimizer: Optimizer,
        dropout_rate: float,
        training_masks: np.random.Generator,
        checking_masks: np.random.Generator,
    ) -> None:
        self.network, self.optimizer, self.dropout_rate = network, optimizer, dropout_rate
        self.training_masks, self.checking_masks = training_masks, checking_masks
        self.has_classes = network.architecture.sizes[-1] > 1
        self.loss_fn = losses.LOSSES["many-class" if self.has_classes else "regression"]
        self.batch_gradient = Network.zeros(network.architecture, 1, network.flat.dtype)
        self.grad: Array | None = None
        self.outputs: Array | None = None
        self.loss: float | None = None
        # PyTorch counts the changes to each tensor. Drawing the first weights was one.
        self.version = self.version_in_forward = 1
        self.traces: list[Trace] = []
        self.gates: Gates = ()
        self.took_softmax = False
        self.loss_slope = np.zeros(0)  # d loss / d outputs

    @np.errstate(all="ignore")
    def run(
        self, loop: Loop, train: Split, validation: Split, epochs: Iterable[Sequence[Array]]
    ) -> History:
        """Trains until the end, an error or an overflow. An epoch lists each batch's rows."""
        history = History()
        for batches in epochs:
            try:
                each = [
                    self._one_batch(loop, Split(train.x[rows], train.y[rows])) for rows in batches
                ]
            except LoopError as error:
                history.error = str(error)
                break
            history.train_loss.append(sum(each) / len(each))
            history.val_outputs = outputs = self._check(validation.x, loop.calls_eval)
            history.val_loss.append(float(self.loss_fn.value(outputs, validation.y)))
            if history.diverged:
                break
        return history

    def _one_batch(self, loop: Loop, batch: Split) -> float:
        for line in loop.lines:
            match line:
                case "zero_grad":
                    self.grad = None
                case "forward" | "softmax":
                    self._forward(batch.x, takes_softmax=line == "softmax")
                case "loss" | "flat-loss":
                    self._score(batch.y, is_flat=line == "flat-loss")
                case "backward":
                    self._backward()
                case "step":
                    self._step()
        if self.loss is None:
            raise LoopError("NameError: name 'loss' is not defined")
        return self.loss

    def _forward(self, x: Array, takes_softmax: bool) -> None:
        self.gates = self._gates(len(x), self.training_masks)
        self.traces = forward(self.network, x, self.gates, training=True)
        logits = self.traces[-1].outputs
        self.outputs = losses.softmax(logits) if takes_softmax else logits
        self.took_softmax, self.version_in_forward = takes_softmax, self.version

    def _score(self, y: Array, is_flat: bool) -> None:
        if self.outputs is None:
            raise LoopError("NameError: name 'outputs' is not defined")
        spread = 0.0
        if is_flat and not self.has_classes:  # class numbers are flat already
            # Shapes (n, 1) and (n,) broadcast to (n, n), so each output meets every target.
            # That comes to its squared error from the targets' mean, plus their variance.
            y, spread = np.full_like(y, y.mean()), float(y.var())
        self.loss = float(self.loss_fn.value(self.outputs, y)[0]) + spread
        self.loss_slope = self.loss_fn.gradient(self.outputs, y)

    def _backward(self) -> None:
        if self.loss is None or self.outputs is None:
            raise LoopError("NameError: name 'loss' is not defined")
        architecture = self.network.architecture
        # Only passing a gradient down to an earlier layer needs the forward pass's weights.
        if self.version != self.version_in_forward and architecture.hidden:
            raise LoopError(
                "RuntimeError: one of the variables needed for gradient computation has been "
                "modified by an inplace operation: "
                f"[torch.FloatTensor {list(architecture.sizes[-2:])}], which is output 0 of "
                f"AsStrided, is at version {self.version}; expected version "
                f"{self.version_in_forward} instead."
            )
        slope = self.loss_slope
        if self.took_softmax:
            slope = self.outputs * (slope - np.sum(slope * self.outputs, axis=-1, keepdims=True))
        backward(self.network, self.traces, slope, self.batch_gradient.layers, self.gates)
        self.grad = self.batch_gradient.flat + (0 if self.grad is None else self.grad)

    def _step(self) -> None:
        if self.grad is not None:  # without a gradient, even momentum moves nothing
            self.optimizer.step(self.grad)
            self.version += 1

    def _check(self, x: Array, is_eval: bool) -> Array:
        if is_eval:
            return raw_outputs(self.network, x)[0]
        parts = np.split(x, range(ROWS_AT_ONCE, len(x), ROWS_AT_ONCE))
        return np.vstack(
            [
                raw_outputs(self.network, part, self._gates(len(part), self.checking_masks))[0]
                for part in parts
            ]
        )

    def _gates(self, examples: int, rng: np.random.Generator) -> Gates:
        if not self.dropout_rate:
            return ()
        hidden = self.network.architecture.hidden
        rates = (np.full(width, self.dropout_rate, np.float32) for width in hidden)
        gates = (dropout.training_gate(dropout.draw_mask(rng, examples, p), p) for p in rates)
        return [None, *gates]
