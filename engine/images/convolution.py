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
    """(examples, height, width, channels) to (height, channels, width, examples)"""
    return np.ascontiguousarray(images.transpose(1, 3, 2, 0))


def _examples_first(images: Array) -> Array:
    return images.transpose(3, 0, 2, 1)


def _matrices(by_row: Array) -> Array:
    """(rows, ..., columns, examples) to a matrix for each row, with a column for each stop."""
    return by_row.reshape(len(by_row), -1, by_row.shape[-2] * by_row.shape[-1])


def unfold(images: Array, size: int, stride: int = 1, padding: int = 0) -> Array:
    """Every window: (rows, size, size, channels, columns, examples).

    A window is a pile of strips, each one pixel high. Only the strips are copied, and windows
    that lie above each other share them, so that all fit in the processor's cache.
    """
    padded = _examples_last(pad(images, padding))
    strips = sliding_window_view(padded, size, axis=2)[:, :, ::stride]
    strips = strips.transpose(0, 4, 1, 2, 3).copy()
    return sliding_window_view(strips, size, axis=0)[::stride].transpose(0, 5, 1, 2, 3, 4)


def apply_filters(unfolded: Array, filters: Array) -> Array:
    """Applies the filters as a matrix product: each filter is a row, and each window a column."""
    outputs = filters.reshape(-1, filters.shape[-1]).T @ _matrices(unfolded)
    return _examples_first(outputs.reshape(len(unfolded), -1, *unfolded.shape[-2:]))


def convolve(images: Array, filters: Array, stride: int = 1, padding: int = 0) -> Array:
    """output = sum(window * filter) at every stop: (examples, rows, columns, filters)."""
    return apply_filters(unfold(images, len(filters), stride, padding), filters)


def filter_gradient(unfolded: Array, gradient: Array) -> Array:
    """Returns d loss / d filters from d loss / d outputs, summed over all the window's stops."""
    by_row = _matrices(unfolded) @ _matrices(_examples_last(gradient)).mT
    return by_row.sum(axis=0).reshape(*unfolded.shape[1:4], -1)


def image_gradient(
    images: Array, gradient: Array, filters: Array, stride: int = 1, padding: int = 0
) -> Array:
    """Returns d loss / d images. Each pixel adds up the gradients of the windows that cover it."""
    examples, height, width, channels = pad(images, padding).shape
    size, columns = len(filters), gradient.shape[2]
    weights, dtype = filters.reshape(-1, filters.shape[-1]), np.result_type(filters, gradient)
    strips = np.zeros((height, size, channels, columns, examples), dtype)
    for row, by_filter in enumerate(_matrices(_examples_last(gradient))):
        window = strips[row * stride :][:size]
        window += (weights @ by_filter).reshape(window.shape)
    total = np.zeros((height, channels, width, examples), dtype)
    for across in range(size):
        covered = total[:, :, across::stride][:, :, :columns]
        covered += strips[:, across]
    return _examples_first(total[padding : height - padding, :, padding : width - padding])


def _block_positions(images: Array, size: int) -> list[Array]:
    """Returns a view for each position in a block, of that position in every block."""
    rows, columns = images.shape[1] // size, images.shape[2] // size
    return [
        images[:, down::size, across::size][:, :rows, :columns]
        for down, across in np.ndindex(size, size)
    ]


def max_pool(images: Array, size: int = 2) -> Array:
    """Keeps each square block's largest value, leaving out rows and columns that fill none."""
    return reduce(np.maximum, _block_positions(images, size))


def max_pool_gradient(images: Array, pooled: Array, gradient: Array, size: int = 2) -> Array:
    """d loss / d images. Only a block's winner gets the gradient; of equals, the first."""
    if size == 1:
        return gradient
    total = np.zeros_like(images)
    unclaimed = np.ones_like(pooled, bool)
    for values, into in zip(
        _block_positions(images, size), _block_positions(total, size), strict=True
    ):
        wins = unclaimed & (values == pooled)
        np.multiply(gradient, wins, out=into)
        unclaimed ^= wins
    return total
