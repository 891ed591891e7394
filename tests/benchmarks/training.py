"""The engine against PyTorch and scikit-learn, on one thread."""

import numpy as np
import torch
from sklearn.metrics import log_loss
from sklearn.neural_network import MLPClassifier
from threadpoolctl import threadpool_limits

from engine.data.datasets import Dataset, Split, encode_classes
from engine.mlp.training import train_many
from lessons.kit.array_store import ArrayStore
from lessons.kit.data import mnist
from lessons.mlp_lab.data import load_data
from lessons.mlp_lab.model import hyperparameters_for
from lessons.mlp_lab.recipe import Recipe
from tests.benchmarks.measure import milliseconds, report, side_by_side
from tests.support.networks import streams


def ours(recipe, data, epochs, seeds=1):
    runs = [hyperparameters_for(recipe, data, epochs)] * seeds
    return lambda seed: train_many(runs, [streams([seed, n]) for n in range(seeds)], data)


def pytorch(recipe, data, epochs):
    """As a careful user writes it: tensors made once, and no DataLoader."""
    x, y, x_val, y_val = (
        torch.tensor(a, dtype=torch.float32) for a in (*data.train, *data.validation)
    )
    loss = torch.nn.BCEWithLogitsLoss() if y.shape[1] == 1 else torch.nn.CrossEntropyLoss()

    def train(seed):
        torch.manual_seed(seed)
        layers, width = [], x.shape[1]
        for hidden in recipe.layers:
            layers += [torch.nn.Linear(width, hidden), torch.nn.ReLU()]
            layers += [torch.nn.Dropout(recipe.dropout)] if recipe.dropout else []
            width = hidden
        model = torch.nn.Sequential(*layers, torch.nn.Linear(width, y.shape[1]))
        optimizer, curves = torch.optim.Adam(model.parameters(), recipe.lr), []
        for _ in range(epochs):
            model.train()
            for rows in torch.randperm(len(x)).split(recipe.batch):
                optimizer.zero_grad()
                loss(model(x[rows]), y[rows]).backward()
                optimizer.step()
            model.eval()
            with torch.no_grad():
                curves.append((loss(model(x), y).item(), loss(model(x_val), y_val).item()))

    return train


def scikit_learn(recipe, data, epochs):
    """It has no dropout, and gives a validation loss only between calls of partial_fit."""
    splits = [(x, y.ravel()) for x, y in (data.train, data.validation)]

    def train(seed):
        settings = {"batch_size": recipe.batch, "learning_rate_init": recipe.lr}
        model, curves = MLPClassifier(recipe.layers, random_state=seed, **settings), []
        for _ in range(epochs):
            model.partial_fit(*splits[0], classes=[0, 1])
            curves.append([log_loss(y, model.predict_proba(x)) for x, y in splits])

    return train


def mnist_subset():
    images, labels = mnist()
    order = np.random.default_rng(0).permutation(len(labels))
    x = images.reshape(len(labels), -1).astype(np.float32) / 255
    y = encode_classes(labels, 10).astype(np.float32)
    splits = (Split(x[rows], y[rows]) for rows in np.split(order, (3000, 4000)))
    return Dataset("many-class", *splits, ())


def main():
    torch.set_num_threads(1)
    threadpool_limits(1)
    small = Recipe(dropout=0.3)
    job = (small, load_data(small, ArrayStore()), 60)
    one, twenty, torch_time, sklearn_time = side_by_side(
        ours(*job), ours(*job, seeds=20), pytorch(*job), scikit_learn(*job), rounds=15
    )
    for name, theirs, target in (("PyTorch", torch_time, 8), ("scikit-learn", sklearn_time, 5)):
        work = f"2-8-8-1, 60 epochs: faster than {name}"
        report(work, theirs / one, at_least=target, detail=milliseconds(one, theirs))
    report("20 seeds: cost of one", twenty / one, at_most=4, detail=milliseconds(twenty, one))

    job = (Recipe(layers=(256, 256), dropout=0.3, batch=64, lr=0.001), mnist_subset(), 3)
    mine, theirs = side_by_side(ours(*job), pytorch(*job), rounds=5)
    work = "784-256-256-10, 3 epochs: PyTorch's time"
    report(work, mine / theirs, at_most=1.25, detail=milliseconds(mine, theirs))
