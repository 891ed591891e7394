import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from engine.images.convolution import (
    convolve,
    filter_gradient,
    image_gradient,
    max_pool,
    max_pool_gradient,
    output_size,
    unfold,
    windows,
)
from tests.support.networks import finite_differences


@pytest.fixture
def torch():
    return pytest.importorskip("torch")


def channels_first(torch, images):
    return torch.tensor(images.transpose(0, 3, 1, 2), requires_grad=True)


def channels_last(tensor):
    return tensor.detach().numpy().transpose(0, 2, 3, 1)


@pytest.mark.parametrize("size", [1, 2, 3, 5])
@pytest.mark.parametrize("stride", [1, 2, 3])
@pytest.mark.parametrize("padding", [0, 1, 2])
def test_convolution_agrees_with_pytorch_both_ways(torch, size, stride, padding):
    rng = np.random.default_rng(0)
    images, filters = rng.normal(size=(2, 9, 12, 3)), rng.normal(size=(size, size, 3, 4))
    their_images = channels_first(torch, images)
    their_filters = torch.tensor(filters.transpose(3, 2, 0, 1), requires_grad=True)
    theirs = torch.nn.functional.conv2d(their_images, their_filters, None, stride, padding)
    ours = convolve(images, filters, stride, padding)
    assert_allclose(ours, channels_last(theirs), atol=1e-12)
    assert ours.shape[1:3] == tuple(output_size(side, size, stride, padding) for side in (9, 12))

    gradient = rng.normal(size=ours.shape)
    theirs.backward(channels_first(torch, gradient))
    assert_allclose(
        filter_gradient(unfold(images, size, stride, padding), gradient),
        their_filters.grad.numpy().transpose(2, 3, 1, 0),
        atol=1e-12,
    )
    assert_allclose(
        image_gradient(images, gradient, filters, stride, padding),
        channels_last(their_images.grad),
        atol=1e-12,
    )


@pytest.mark.parametrize("size", [1, 2, 3, 4])
@pytest.mark.parametrize("levels", [3, 10**9], ids=["with ties", "without"])
def test_pooling_agrees_with_pytorch_both_ways(torch, size, levels):
    rng = np.random.default_rng(0)
    images = rng.integers(-levels, levels, (2, 9, 11, 3)).astype(float)
    their_images = channels_first(torch, images)
    theirs, ours = torch.nn.functional.max_pool2d(their_images, size), max_pool(images, size)
    assert_array_equal(ours, channels_last(theirs))

    gradient = rng.normal(size=ours.shape)
    theirs.backward(channels_first(torch, gradient))
    assert_array_equal(
        max_pool_gradient(images, ours, gradient, size), channels_last(their_images.grad)
    )


def test_convolution_by_hand():
    image = np.arange(1.0, 10).reshape(1, 3, 3, 1)
    filters = np.array([[1.0, 2], [0, -1]]).reshape(2, 2, 1, 1)
    assert convolve(image, filters).squeeze().tolist() == [[0, 2], [6, 8]]
    assert windows(image, 2)[0, 1, 0].squeeze().tolist() == [[4, 5], [7, 8]]
    for_filters = filter_gradient(unfold(image, 2), np.ones((1, 2, 2, 1)))
    assert for_filters.ravel().tolist() == [12, 16, 24, 28]
    assert convolve(image, filters, stride=2, padding=1).squeeze().tolist() == [[-1, -3], [1, 8]]


@pytest.mark.parametrize(
    ("size", "stride", "padding"), [(1, 1, 0), (3, 1, 1), (2, 2, 0), (3, 3, 2)]
)
def test_convolutions_gradients_agree_with_finite_differences(size, stride, padding):
    rng = np.random.default_rng(0)
    images, filters = rng.normal(size=(2, 5, 6, 2)), rng.normal(size=(size, size, 2, 3))
    gradient = rng.normal(size=(2, *(output_size(n, size, stride, padding) for n in (5, 6)), 3))

    def loss():
        return np.sum(gradient * convolve(images, filters, stride, padding))

    for_filters = filter_gradient(unfold(images, size, stride, padding), gradient)
    assert_allclose(for_filters, finite_differences(loss, filters), atol=1e-7)
    for_images = image_gradient(images, gradient, filters, stride, padding)
    assert_allclose(for_images, finite_differences(loss, images), atol=1e-7)


def test_pooling_by_hand_with_a_tie_and_an_edge_left_over():
    image = np.array([[1.0, 2, 0, 5, 9], [4, 3, 5, 5, 9], [9, 9, 9, 9, 9]])[None, :, :, None]
    pooled = max_pool(image)
    assert pooled.ravel().tolist() == [4, 5]
    gradient = max_pool_gradient(image, pooled, np.reshape([6.0, 7], pooled.shape))
    assert gradient.squeeze().tolist() == [[0, 0, 0, 7, 0], [6, 0, 0, 0, 0], [0] * 5]
