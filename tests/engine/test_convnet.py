import numpy as np
import pytest
from numpy.testing import assert_allclose

from engine.images.convnet import (
    Block,
    ConvNet,
    Design,
    backward,
    forward,
    initialize,
    predict,
    train,
)
from engine.parts.losses import cross_entropy_gradient

torch = pytest.importorskip("torch")
functional = torch.nn.functional

DESIGN = Design(17, (Block(3, 5, padding=1, pool=2), Block(4, 3, stride=2, padding=2, pool=2)), 5)


@pytest.fixture
def problem():
    rng = np.random.default_rng(1)
    network = initialize(DESIGN, rng)
    network.flat += rng.normal(0, 0.05, network.flat.shape)
    return network, rng.normal(size=(60, 17, 17, 1)), rng.integers(0, 5, 60)


def in_pytorch(network):
    """Its parameters in our order, and a function from images to raw outputs."""
    pairs = zip(network.weights, network.biases, strict=True)
    parameters = [torch.tensor(each, requires_grad=True) for pair in pairs for each in pair]

    def outputs(images):
        x = torch.tensor(images).permute(0, 3, 1, 2)
        for depth, block in enumerate(DESIGN.blocks):
            filters, biases = parameters[2 * depth].permute(3, 2, 0, 1), parameters[2 * depth + 1]
            z = functional.conv2d(x, filters, biases, block.stride, block.padding)
            x = functional.max_pool2d(z.relu(), block.pool)
        return x.permute(0, 2, 3, 1).flatten(1) @ parameters[-2] + parameters[-1]

    return parameters, outputs


def flat(tensors):
    return torch.cat([each.detach().flatten() for each in tensors]).numpy()


def test_outputs_and_gradients_agree_with_pytorch(problem):
    network, images, labels = problem
    parameters, their_outputs = in_pytorch(network)
    theirs = their_outputs(images)
    functional.cross_entropy(theirs, torch.tensor(labels)).backward()
    outputs, traces = forward(network, images)
    gradient = backward(network, traces, cross_entropy_gradient(outputs, np.eye(5)[labels]))
    assert_allclose(outputs, theirs.detach(), atol=1e-12)
    assert_allclose(predict(network, images), theirs.detach().softmax(1), atol=1e-12)
    assert_allclose(gradient, flat(each.grad for each in parameters), atol=1e-12)


def test_training_ends_at_the_same_weights_as_pytorch(problem):
    network, images, labels = problem
    start = ConvNet(DESIGN, network.flat.copy())
    assert list(train(network, images, labels, 3, 0.01, np.random.default_rng(2))) == [1, 2, 3]

    parameters, their_outputs = in_pytorch(start)
    optimizer = torch.optim.Adam(parameters, 0.01)
    schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1, 0, total_iters=6)
    rng = np.random.default_rng(2)
    for _ in range(3):
        for batch in np.split(rng.permutation(60), [32]):
            optimizer.zero_grad()
            loss = functional.cross_entropy(
                their_outputs(images[batch]), torch.tensor(labels[batch])
            )
            loss.backward()
            optimizer.step()
            schedule.step()
    assert_allclose(network.flat, flat(parameters), atol=1e-9)
