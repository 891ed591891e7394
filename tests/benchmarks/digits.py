"""The digit network of #cnn-filters against the same network in PyTorch, on one thread."""

import numpy as np
import torch
from threadpoolctl import threadpool_limits

from engine.images import convnet
from lessons.cnn_filters.digits import DESIGN, LEARNING_RATE
from lessons.kit.data import mnist
from tests.benchmarks.measure import milliseconds, report, side_by_side

EXAMPLES = 3200


def ours(images, labels):
    def train(seed):
        rng = np.random.default_rng(seed)
        network = convnet.initialize(DESIGN, rng, np.float32)
        list(convnet.train(network, images[..., None], labels, 1, LEARNING_RATE, rng))

    return train


def pytorch(images, labels):
    """As a careful user writes it: tensors made once, and no DataLoader."""
    x, y = torch.tensor(images[:, None]), torch.tensor(labels, dtype=torch.long)

    def train(seed):
        torch.manual_seed(seed)
        layers, channels = [], 1
        for filters, size, stride, padding, pool in DESIGN.blocks:
            layers += [torch.nn.Conv2d(channels, filters, size, stride, padding), torch.nn.ReLU()]
            layers += [torch.nn.MaxPool2d(pool)] if pool > 1 else []
            channels = filters
        last = torch.nn.Linear(*DESIGN.weight_shapes[-1])
        model = torch.nn.Sequential(*layers, torch.nn.Flatten(), last)
        optimizer = torch.optim.Adam(model.parameters(), LEARNING_RATE)
        for rows in torch.randperm(len(x)).split(32):
            optimizer.zero_grad()
            torch.nn.functional.cross_entropy(model(x[rows]), y[rows]).backward()
            optimizer.step()

    return train


def main():
    torch.set_num_threads(1)
    threadpool_limits(1)
    images, labels = mnist()
    rows = np.random.default_rng(0).permutation(len(labels))[:EXAMPLES]
    job = images[rows].astype(np.float32) / 255, labels[rows]
    mine, theirs = side_by_side(ours(*job), pytorch(*job), rounds=5)
    work = "The digit network, one epoch: PyTorch's time"
    report(work, mine / theirs, at_most=0.8, detail=milliseconds(mine, theirs))
