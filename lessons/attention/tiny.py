"""The tiny transformer's task: read five letters and a >, then write them again or backwards."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from engine.arrays import Array
from engine.transformer import training
from engine.transformer.network import Switches, forward, logits
from engine.transformer.parameters import Architecture, Transformer
from engine.transformer.training import UNSCORED, Batch

SYMBOLS = ">abcdefgh"
LETTERS, LENGTH = len(SYMBOLS) - 1, 5
SHAPE = Architecture(vocabulary=len(SYMBOLS), context=2 * LENGTH, width=16, heads=1, layers=1)
TRAINING_ROWS, HELD_OUT_ROWS, BATCH_SIZE, RATE = 256, 100, 32, 0.02
# For each letter of the answer, the place that it comes from.
SOURCES = {"copy": np.arange(LENGTH), "reverse": np.arange(LENGTH)[::-1]}


def spelled(tokens: Array) -> str:
    return "".join(SYMBOLS[token] for token in tokens)


def examples(task: str, rng: np.random.Generator) -> tuple[Batch, Batch]:
    """Returns the training and held-out rows, all different. Only the answers are scored.

    The first held-out row repeats no letter, which makes it the clearest to show.
    """
    shape = (LETTERS,) * LENGTH
    drawn = rng.choice(LETTERS**LENGTH, HELD_OUT_ROWS + TRAINING_ROWS, replace=False)
    rows = 1 + np.stack(np.unravel_index(drawn, shape), axis=1)
    rows = np.roll(rows, -int(np.argmax([len(set(row)) for row in rows])), axis=0)
    tokens, targets = training.batch_of([[*row, 0, *row[SOURCES[task]]] for row in rows])
    targets[:, :LENGTH] = UNSCORED
    held_out, rest = slice(HELD_OUT_ROWS), slice(HELD_OUT_ROWS, None)
    return Batch(tokens[rest], targets[rest]), Batch(tokens[held_out], targets[held_out])


class Epoch(NamedTuple):
    train_loss: float
    val_loss: float
    attention: Array  # (held-out rows, letters of the answer, tokens)


def fit(
    model: Transformer,
    train: Batch,
    held_out: Batch,
    switches: Switches,
    epochs: int,
    rng: np.random.Generator,
) -> Iterator[Epoch]:
    """Trains the model in place. Yields how it does at the start, and after each epoch."""

    def measured() -> Epoch:
        trace = forward(model, held_out.tokens, switches)
        loss = training.surprises(logits(model, trace.outputs), held_out.targets).mean()
        attention = trace.attention[:, 0, 0, LENGTH:]
        return Epoch(training.loss(model, train, switches), float(loss), attention)

    orders = (rng.permutation(TRAINING_ROWS).reshape(-1, BATCH_SIZE) for _ in range(epochs))
    batches = [Batch(train.tokens[rows], train.targets[rows]) for each in orders for rows in each]
    yield measured()
    for done in training.train(model, batches, RATE, switches):
        if done % (TRAINING_ROWS // BATCH_SIZE) == 0:
            yield measured()


def answers(model: Transformer, batch: Batch, switches: Switches) -> Array:
    """Writes each row's answer a letter at a time, so that it can't peek even without the mask."""
    text = batch.tokens[:, : LENGTH + 1]
    for _ in range(LENGTH):
        scores = logits(model, forward(model, text, switches).outputs[:, -1:])
        text = np.hstack([text, scores.argmax(axis=-1)])
    return text[:, -LENGTH:]


def accuracy(written: Array, batch: Batch) -> float:
    return float((written == batch.targets[:, LENGTH:]).mean())
