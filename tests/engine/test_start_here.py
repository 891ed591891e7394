import numpy as np
import pytest
from numpy.testing import assert_allclose

from engine import start_here
from engine.mlp.hyperparameters import Hyperparameters, Streams
from engine.mlp.parameters import Architecture
from engine.mlp.training import Trainer
from tests.support.networks import dataset


@pytest.mark.parametrize("p", [0.1, 0.4])
def test_it_ends_with_the_weights_and_the_loss_of_the_fast_network(p):
    data = dataset()
    net = start_here.train(*data.train, np.random.default_rng(0), 5, p, 0.3, 20, batch_size=7)

    run = Hyperparameters(Architecture((4, 5, 1)), 20, 7, "sgd", learning_rate=0.3, dropout=(0, p))
    one_generator = Streams(*[np.random.default_rng(0)] * len(Streams._fields))
    (fast,) = Trainer([run], [one_generator], data).train()

    flat = np.concatenate([each.ravel() for each in (net.w1, net.b1, net.w2, net.b2)])
    assert_allclose(flat, fast.network.flat[0], atol=1e-12)
    _, chance = start_here.forward(net, data.validation.x)
    assert start_here.loss(chance, data.validation.y) == pytest.approx(fast.val_loss[-1])


def test_its_defaults_learn():
    data = dataset(count=60)
    net = start_here.train(*data.train, np.random.default_rng(0))
    assert np.mean(start_here.forward(net, data.test.x)[1].round() == data.test.y) > 0.9
