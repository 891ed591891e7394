"""Trains the learner's neurons on their puzzle with the engine, from one start or from many."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from engine.arrays import Array
from engine.data.datasets import Dataset, Split
from engine.mlp.hyperparameters import Hyperparameters, Streams
from engine.mlp.parameters import Architecture, Network
from engine.mlp.training import Trainer
from lessons.neuron.arithmetic import DECIMALS, Neuron
from lessons.neuron.state import NeuronState

ENOUGH_EPOCHS = 200


# Most happens early, so the frames are closest there.
FRAME_EPOCHS = set((ENOUGH_EPOCHS * np.linspace(0, 1, 18) ** 2).round().astype(int))


class Try(NamedTuple):
    state: NeuronState  # with the weights that it ended on
    losses: Array  # from epoch 0
    diverged_at: int | None


def trainable(state: NeuronState) -> NeuronState:
    """Switches to a sigmoid where needed: a step has no slope, and the answer must be a chance."""
    keeps_activation = state.hidden and state.activation != "step"
    return state if keeps_activation else state.changed(activation="sigmoid")


def with_weights(state: NeuronState, network: Network) -> NeuronState:
    """Copies the first run's weights into the state, rounded as they are shown."""
    neurons = [
        Neuron(tuple(weights.round(DECIMALS) + 0.0), bias.round(DECIMALS) + 0.0)
        for layer in network.layers
        for weights, bias in zip(layer.weights[0].T, layer.biases[0, 0], strict=True)
    ]
    return state.changed(neurons=neurons)


def learn(
    state: NeuronState,
    epochs: int,
    tries: int = 1,
    watch: Callable[[int, Network], None] | None = None,
) -> list[Try]:
    """Trains all the tries as one stack, each from its own random first weights."""
    state = trainable(state)
    cases = Split(state.cases, np.array(state.wanted, float)[:, None])
    data = Dataset("two-class", cases, cases, cases, input_names=("x1", "x2"))
    sizes = (2, state.hidden, 1) if state.hidden else (2, 1)
    hyperparameters = Hyperparameters(
        Architecture(sizes, state.activation), epochs, len(state.cases), learning_rate=state.lr
    )
    streams = [Streams.split(state.rng("training", each)) for each in range(tries)]
    return [
        Try(with_weights(state, result.network), result.train_loss, result.diverged_at)
        for result in Trainer([hyperparameters] * tries, streams, data).train(watch)
    ]


def learning_seconds(epochs: int, tries: int = 1) -> float:
    return 0.1 + epochs * (200e-6 + tries * 6e-6) + tries * 3e-3


def learn_in_frames(state: NeuronState) -> tuple[Try, dict[int, NeuronState]]:
    """Trains one try. Also returns its state at each of FRAME_EPOCHS that it reached."""
    start, frames = trainable(state), {}

    def watch(epoch: int, network: Network) -> None:
        if epoch in FRAME_EPOCHS and np.isfinite(network.flat).all():
            frames[epoch] = with_weights(start, network)

    (run,) = learn(start, ENOUGH_EPOCHS, watch=watch)
    return run, frames
