"""Working in parts saves memory, and must change no result."""

import numpy as np
import pytest

from engine.data.datasets import Dataset, Split
from engine.mlp import network, training
from engine.mlp.hyperparameters import Hyperparameters, Streams
from engine.mlp.parameters import Architecture


@pytest.mark.parametrize("scaling", ["inverted", "classic"])
def test_training_in_parts_gives_the_same_network(monkeypatch, scaling):
    rng = np.random.default_rng(0)
    splits = [Split(rng.normal(size=(n, 3)), rng.normal(size=(n, 1))) for n in (1001, 300, 1)]
    data = Dataset("regression", *splits, ("a", "b", "c"))
    settings = Hyperparameters(
        Architecture((3, 9, 6, 1)), 2, batch_size=7, dropout=(0.1, 0.3, 0.2), scaling=scaling
    )

    def train():
        streams = [Streams.split(np.random.default_rng(seed)) for seed in (1, 2)]
        return training.train_many([settings] * 2, streams, data)[1]

    whole = train()
    monkeypatch.setattr(network, "VALUES_AT_ONCE", 1)
    monkeypatch.setattr(training, "VALUES_AT_ONCE", 500)
    monkeypatch.setattr(training, "PARAMETERS_AT_ONCE", 25)
    parted = train()
    np.testing.assert_array_equal(parted.network.flat, whole.network.flat)
    # A maths library may round a product of another size differently.
    np.testing.assert_allclose(parted.val_loss, whole.val_loss, rtol=1e-12)
