"""The handwritten digits, the convolutional network that reads them, and an MLP to compare."""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np

from engine.arrays import Array
from engine.data.datasets import Dataset, Split, encode_classes
from engine.images import convnet
from engine.images.convnet import Block, ConvNet, Design, initialize
from engine.mlp.hyperparameters import Hyperparameters, Streams
from engine.mlp.parameters import Architecture, Network
from engine.mlp.training import Trainer
from lessons.cnn_filters.state import CnnState, Run
from lessons.kit.data import mnist
from lessons.kit.lab import LabState, Turn
from lessons.kit.reply import Button, Refusal

DESIGN = Design(28, (Block(8, 5, stride=2, padding=1), Block(32, 5, pool=3)), classes=10)
LEARNING_RATE = 0.01
MOST_EPOCHS = 20
SECONDS_AN_EPOCH = 0.8
MLP = Hyperparameters(Architecture((784, 64, 10)), epochs=8, batch_size=50, learning_rate=0.005)
HELD_OUT = 1000


class Digits(NamedTuple):
    images: Array  # (examples, 28, 28, 1), from 0 to 1
    labels: Array


@cache
def split() -> tuple[Digits, Digits]:
    """Splits the digits into 4,000 for training and 1,000 (every fifth) held out."""
    images, labels = mnist()
    scaled = images[..., None].astype(np.float32) / 255
    held = np.arange(len(labels)) % 5 == 0
    return Digits(scaled[~held], labels[~held]), Digits(scaled[held], labels[held])


def example_of(digit: int) -> Array:
    """Returns a held-out image of the digit, shape (1, 28, 28, 1)."""
    images, labels = split()[1]
    return images[labels == digit][:1]


def untrained(seed: int) -> ConvNet:
    return initialize(DESIGN, LabState(seed=seed).rng("weights"), np.float32)


def train_run(turn: Turn[CnnState], epochs: int) -> Run:
    state, (training, held_out) = turn.state, split()
    network = untrained(state.seed)
    # Scoring all 4,000 would add a third to the time.
    sample = Digits(training.images[::4], training.labels[::4])
    scores = [(*_score(network, sample), *_score(network, held_out))]
    order = state.rng("order")
    for epoch in convnet.train(network, *training, epochs, LEARNING_RATE, order):
        scores.append((*_score(network, sample), *_score(network, held_out)))
        turn.report(epoch / epochs)
    train_loss, train_accuracy, val_loss, val_accuracy = zip(*scores, strict=True)
    return Run(
        seed=state.seed,
        weights=turn.arrays.put(flat=network.flat),
        train_loss=train_loss,
        val_loss=val_loss,
        train_accuracy=train_accuracy,
        val_accuracy=val_accuracy,
    )


def _score(network: ConvNet, digits: Digits) -> tuple[float, float]:
    """The loss and the accuracy."""
    chances = convnet.predict(network, digits.images)
    of_truth = chances[np.arange(len(chances)), digits.labels].clip(1e-30)
    return float(-np.log(of_truth).mean()), float(np.mean(chances.argmax(1) == digits.labels))


def last_run(state: CnnState) -> Run:
    if state.run is None:
        raise Refusal("No network has been trained yet.", Button.typing("/train 3", primary=True))
    return state.run


def trained(turn: Turn[CnnState]) -> ConvNet:
    return ConvNet(DESIGN, turn.arrays.get(last_run(turn.state).weights)["flat"])


def train_mlp(seed: int, report: Callable[[float], None]) -> Network:
    """Trains an MLP on the convolutional network's digits, each as one row of pixels."""
    training, held_out = (
        Split(images.reshape(len(images), -1), encode_classes(labels, 10).astype(np.float32))
        for images, labels in split()
    )
    data = Dataset("many-class", training, held_out, held_out, input_names=())
    trainer = Trainer([MLP], [Streams.split(LabState(seed=seed).rng("mlp"))], data)
    return trainer.train(lambda epoch, _: report(epoch / MLP.epochs))[0].network


def shifted(images: Array, pixels: int) -> Array:
    """Moves the images to the right, and fills in background from the left."""
    return np.pad(images, ((0, 0), (0, 0), (pixels, 0), (0, 0)))[:, :, : images.shape[2]]
