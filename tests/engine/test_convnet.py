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
from engine.parts.losses import cross_entropy, cross_entropy_gradient
from engine.parts.optimizers import Adam
from tests.support.networks import finite_differences

DESIGN = Design(17, (Block(3, 5, padding=1, pool=2), Block(4, 3, stride=2, padding=2, pool=2)), 5)


@pytest.fixture
def torch():
    return pytest.importorskip("torch")


@pytest.fixture
def problem():
    rng = np.random.default_rng(1)
    network = initialize(DESIGN, rng)
    network.flat += rng.normal(0, 0.05, network.flat.shape)
    return network, rng.normal(size=(60, 17, 17, 1)), rng.integers(0, 5, 60)


def in_pytorch(torch, network):
    """Its parameters in our order, and a function from images to raw outputs."""
    pairs = zip(network.weights, network.biases, strict=True)
    parameters = [torch.tensor(each, requires_grad=True) for pair in pairs for each in pair]

    def outputs(images):
        x = torch.tensor(images).permute(0, 3, 1, 2)
        for depth, block in enumerate(DESIGN.blocks):
            filters, biases = parameters[2 * depth].permute(3, 2, 0, 1), parameters[2 * depth + 1]
            z = torch.nn.functional.conv2d(x, filters, biases, block.stride, block.padding)
            x = torch.nn.functional.max_pool2d(z.relu(), block.pool)
        return x.permute(0, 2, 3, 1).flatten(1) @ parameters[-2] + parameters[-1]

    return parameters, outputs


def flat(tensors):
    return np.concatenate([each.detach().numpy().ravel() for each in tensors])


def test_outputs_and_gradients_agree_with_pytorch(torch, problem):
    network, images, labels = problem
    parameters, their_outputs = in_pytorch(torch, network)
    theirs = their_outputs(images)
    torch.nn.functional.cross_entropy(theirs, torch.tensor(labels)).backward()
    outputs, traces = forward(network, images)
    gradient = backward(network, traces, cross_entropy_gradient(outputs, np.eye(5)[labels]))
    assert_allclose(outputs, theirs.detach(), atol=1e-12)
    assert_allclose(predict(network, images), theirs.detach().softmax(1), atol=1e-12)
    assert_allclose(gradient, flat(each.grad for each in parameters), atol=1e-12)


def test_training_ends_at_the_same_weights_as_pytorch(torch, problem):
    network, images, labels = problem
    start = ConvNet(DESIGN, network.flat.copy())
    assert list(train(network, images, labels, 3, 0.01, np.random.default_rng(2))) == [1, 2, 3]

    parameters, their_outputs = in_pytorch(torch, start)
    optimizer = torch.optim.Adam(parameters, 0.01)
    schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1, 0, total_iters=6)
    rng = np.random.default_rng(2)
    for _ in range(3):
        for batch in np.split(rng.permutation(60), [32]):
            optimizer.zero_grad()
            loss = torch.nn.functional.cross_entropy(
                their_outputs(images[batch]), torch.tensor(labels[batch])
            )
            loss.backward()
            optimizer.step()
            schedule.step()
    assert_allclose(network.flat, flat(parameters), atol=1e-9)


def test_a_tiny_network_by_hand():
    # A filter of 2 with a bias of -1, then the weights 1 and 3 with the biases 0.5 and 0.25.
    design = Design(2, (Block(1, 1, pool=2),), 2)
    network = ConvNet(design, np.array([2, -1, 1, 3, 0.5, 0.25]))
    images = np.reshape([[1.0, 3, 0, 2], [0, 0, 0, 0]], (2, 2, 2, 1))
    assert design.parameter_count == 6
    assert forward(network, images)[0].tolist() == [[5.5, 15.25], [0.5, 0.25]]


def test_gradients_agree_with_finite_differences(problem):
    network, images, labels = problem
    images, targets = images[:2], np.eye(5)[labels[:2]]
    outputs, traces = forward(network, images)
    gradient = backward(network, traces, cross_entropy_gradient(outputs, targets))
    measured = finite_differences(
        lambda: cross_entropy(forward(network, images)[0], targets), network.flat
    )
    assert_allclose(gradient, measured, atol=1e-8)


def test_predictions_are_the_same_in_chunks(problem):
    network, images, _ = problem
    odds = np.exp(forward(network, images)[0])
    assert_allclose(predict(network, images), odds / odds.sum(axis=1, keepdims=True))


def test_first_weights_are_small():
    network = initialize(Design(20, (Block(2, 3),), 5), np.random.default_rng(0))
    assert len(network.flat) == (9 + 1) * 2 + (18 * 18 * 2 + 1) * 5
    assert network.weights[-1].shape == (18 * 18 * 2, 5)
    assert network.weights[-1].std() == pytest.approx(0.03, rel=0.05)


def test_training_takes_adams_steps_at_a_falling_rate(problem):
    network, images, labels = problem
    copy, rng = ConvNet(DESIGN, network.flat.copy()), np.random.default_rng(2)
    assert list(train(network, images, labels, 3, 0.06, np.random.default_rng(2))) == [1, 2, 3]
    batches = [batch for _ in range(3) for batch in np.split(rng.permutation(60), [32])]
    optimizer = Adam(copy.flat, 0)
    for batch, rate in zip(batches, [0.06, 0.05, 0.04, 0.03, 0.02, 0.01], strict=True):
        outputs, traces = forward(copy, images[batch])
        optimizer.rate = rate
        optimizer.step(
            backward(copy, traces, cross_entropy_gradient(outputs, np.eye(5)[labels[batch]]))
        )
    assert_allclose(network.flat, copy.flat, atol=1e-9)
