"""Convolution and max pooling: slide a small window over an image, and sum up each stop.

images have the shape (examples, height, width, channels), and filters (size, size, channels,
filters). As in PyTorch and Keras, a filter isn't flipped first.

NumPy is quick along long runs of neighbouring numbers, and a window's rows are short. So the work
is done with the examples as the last axis, where one pixel of the whole batch is one run.
"""

from functools import reduce

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from engine.arrays import Array


def output_size(length: int, size: int, stride: int = 1, padding: int = 0) -> int:
    """How many stops the window makes along one side. Below 1, it doesn't fit."""
    return (length + 2 * padding - size) // stride + 1


def pad(images: Array, padding: int) -> Array:
    """A border of zeros around each image."""
    sides = (padding, padding)
    return np.pad(images, ((0, 0), sides, sides, (0, 0))) if padding else images


def windows(images: Array, size: int, stride: int = 1, padding: int = 0) -> Array:
    """What the window sees at each stop: (examples, rows, columns, size, size, channels)."""
    every_stop = sliding_window_view(pad(images, padding), (size, size), axis=(1, 2))
    return np.moveaxis(every_stop[:, ::stride, ::stride], 3, -1)


def _examples_last(images: Array) -> Array:
    """(examples, height, width, channels) to (channels, height, width, examples)"""
    return np.ascontiguousarray(images.swapaxes(0, 3))


def unfold(images: Array, size: int, stride: int = 1, padding: int = 0) -> Array:
    """A copy of every window: (size, size, channels, rows, columns, examples)."""
    padded = _examples_last(pad(images, padding))
    every_stop = sliding_window_view(padded, (size, size), axis=(1, 2))[:, ::stride, ::stride]
    return every_stop.transpose(4, 5, 0, 1, 2, 3).copy()


def apply_filters(unfolded: Array, filters: Array) -> Array:
    """With each filter as one row and each window as one column, this is a matrix product."""
    return np.tensordot(np.moveaxis(filters, -1, 0), unfolded, axes=3).swapaxes(0, 3)


def convolve(images: Array, filters: Array, stride: int = 1, padding: int = 0) -> Array:
    """output = sum(window * filter) at every stop: (examples, rows, columns, filters)."""
    return apply_filters(unfold(images, len(filters), stride, padding), filters)


def filter_gradient(unfolded: Array, gradient: Array) -> Array:
    """d loss / d filters, from d loss / d outputs. A weight works at every stop, so all count."""
    by_filter = _examples_last(gradient).reshape(gradient.shape[-1], -1)
    by_weight = unfolded.reshape(-1, by_filter.shape[1])
    return (by_weight @ by_filter.T).reshape(*unfolded.shape[:3], -1)


def image_gradient(
    images: Array, gradient: Array, filters: Array, stride: int = 1, padding: int = 0
) -> Array:
    """d loss / d images. A pixel collects from every window that covered it."""
    rows, columns = gradient.shape[1:3]
    shares = np.tensordot(filters, _examples_last(gradient), axes=1)  # shaped as by unfold
    total = np.zeros(pad(images, padding).swapaxes(0, 3).shape, shares.dtype)
    for down, across in np.ndindex(*filters.shape[:2]):
        covered = total[:, down::stride, across::stride][:, :rows, :columns]
        covered += shares[down, across]
    height, width = images.shape[1:3]
    return total[:, padding : padding + height, padding : padding + width].swapaxes(0, 3)


def _places(images: Array, size: int) -> list[Array]:
    """For each place within a block, a view of that place in every block."""
    rows, columns = images.shape[1] // size, images.shape[2] // size
    return [
        images[:, down::size, across::size][:, :rows, :columns]
        for down, across in np.ndindex(size, size)
    ]


def max_pool(images: Array, size: int = 2) -> Array:
    """Keeps each square block's largest value, leaving out rows and columns that fill none."""
    return reduce(np.maximum, _places(images, size))


def max_pool_gradient(images: Array, pooled: Array, gradient: Array, size: int = 2) -> Array:
    """d loss / d images. Only a block's winner gets the gradient; of equals, the first."""
    if size == 1:
        return gradient
    total = np.zeros_like(images)
    unclaimed = np.ones_like(pooled, bool)
    for values, into in zip(_places(images, size), _places(total, size), strict=True):
        wins = unclaimed & (values == pooled)
        np.multiply(gradient, wins, out=into)
        unclaimed ^= wins
    return total
