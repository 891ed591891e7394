"""Three models of names. Each scores every possible next letter, and each reads further back."""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from engine.arrays import Array
from engine.mlp import network as mlp_network
from engine.mlp import parameters as mlp
from engine.parts.losses import cross_entropy_gradient, softmax
from engine.parts.optimizers import Adam
from engine.transformer import parameters as transformer
from engine.transformer import training
from engine.transformer.generation import Sampling
from engine.transformer.network import forward, logits
from engine.transformer.training import UNSCORED, Batch, batch_of, surprises
from lessons.language_lab.writing import is_decent
from lessons.next_word.lists import NameList
from lessons.next_word.state import Kind

BATCH_SIZE, RATE, WIDTH, HEADS = 32, 0.01, 32, 4
WINDOW = 3  # the letters that the MLP reads


class Pairs:
    """Knows only the last letter. `weights[a, b]` counts how often b followed a."""

    def __init__(self, names: NameList, rng: np.random.Generator) -> None:
        self.weights = np.zeros((len(names.alphabet),) * 2)
        tokens, targets = batch_of(names.training_texts)
        np.add.at(self.weights, (tokens[targets != UNSCORED], targets[targets != UNSCORED]), 1)

    def scores(self, tokens: Array) -> Array:
        # One more of each, or a pair that it has never seen would have an infinite loss.
        return np.log(self.weights + 1)[tokens]


class Mlp:
    """Reads the last three letters, each as a row of zeros with a single one."""

    def __init__(self, names: NameList, rng: np.random.Generator) -> None:
        letters = len(names.alphabet)
        self.one_hot = np.eye(letters, dtype=np.float32)
        shape = mlp.Architecture((WINDOW * letters, WIDTH, letters))
        self.network = mlp.initialize(shape, [rng], dtype=np.float32)
        self.weights = self.network.flat

    def _inputs(self, tokens: Array) -> Array:
        padded = np.pad(tokens, ((0, 0), (WINDOW - 1, 0)))
        windows = np.lib.stride_tricks.sliding_window_view(padded, WINDOW, axis=1)
        return self.one_hot[windows].reshape(*tokens.shape, -1)

    def scores(self, tokens: Array) -> Array:
        inputs = self._inputs(tokens).reshape(tokens.size, -1)
        return mlp_network.raw_outputs(self.network, inputs).reshape(*tokens.shape, -1)

    def train(self, batches: Sequence[Batch]) -> Iterator[int]:
        """Trains as the transformer does: by Adam, at a rate that falls evenly."""
        optimizer, gradient = Adam(self.weights, RATE), np.zeros_like(self.weights)
        by_layer = mlp.split_into_layers(self.network.architecture, gradient)
        for done, (tokens, targets) in enumerate(batches):
            scored = targets != UNSCORED
            traces = mlp_network.forward(self.network, self._inputs(tokens)[scored])
            errors = cross_entropy_gradient(traces[-1].outputs, self.one_hot[targets[scored]])
            mlp_network.backward(self.network, traces, errors, by_layer)
            optimizer.rate = RATE * (1 - done / len(batches))
            optimizer.step(gradient)
            yield done + 1


class TinyTransformer:
    """Reads the whole name so far."""

    def __init__(self, names: NameList, rng: np.random.Generator) -> None:
        shape = transformer.Architecture(len(names.alphabet), names.longest + 1, WIDTH, HEADS, 1)
        self.network = transformer.initialize(shape, rng)
        self.weights = self.network.flat

    def scores(self, tokens: Array) -> Array:
        return logits(self.network, forward(self.network, tokens).outputs)

    def train(self, batches: Sequence[Batch]) -> Iterator[int]:
        return training.train(self.network, batches, RATE)


Model = Pairs | Mlp | TinyTransformer
MODELS: dict[Kind, type[Model]] = {"pairs": Pairs, "mlp": Mlp, "transformer": TinyTransformer}


class Score(NamedTuple):
    loss: float  # for each letter, and for each name's end
    accuracy: float  # how often its favourite was right


def measure(model: Model, batch: Batch) -> Score:
    scores = model.scores(batch.tokens)
    right = (scores.argmax(axis=-1) == batch.targets)[batch.targets != UNSCORED]
    return Score(float(surprises(scores, batch.targets).mean()), float(right.mean()))


def fit(
    model: Model,
    names: NameList,
    epochs: int,
    rng: np.random.Generator,
    report: Callable[[float], None],
) -> Iterator[tuple[Score, Score]]:
    """Yields the training and held-out scores: at the start, and after each epoch of a network."""
    train, held_out = names.measured
    yield measure(model, train), measure(model, held_out)
    if isinstance(model, Pairs):
        return
    texts = names.training_texts
    steps = math.ceil(len(texts) / BATCH_SIZE)
    orders = (np.array_split(rng.permutation(len(texts)), steps) for _ in range(epochs))
    batches = [batch_of([texts[row] for row in rows]) for order in orders for rows in order]
    for done in model.train(batches):
        report(done / len(batches))
        if done % steps == 0:
            yield measure(model, train), measure(model, held_out)


class Invented(NamedTuple):
    name: str
    chances: list[float]  # that the model gave each letter, and then the end if it got there


def invent(
    model: Model, names: NameList, sampling: Sampling, rng: np.random.Generator, count: int
) -> list[Invented]:
    """Draws names a letter at a time. A few spare ones stand in for any that are empty or rude."""
    invented = []
    for _ in range(3 * count):
        tokens, chances = [0], []
        while len(tokens) <= names.longest and (len(tokens) == 1 or tokens[-1]):
            scores = model.scores(np.array([tokens]))[0, -1]
            tokens.append(sampling.draw(scores, rng))
            chances.append(float(softmax(scores)[tokens[-1]]))
        name = "".join(names.alphabet[token] for token in tokens if token)
        if name.strip() and is_decent(name):
            invented.append(Invented(name, chances))
        if len(invented) == count:
            break
    return invented
