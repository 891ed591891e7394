"""Convolution and max pooling: slide a small window over an image, and sum up each stop.

images have the shape (examples, height, width, channels), and filters (size, size, channels,
filters). As in PyTorch and Keras, a filter isn't flipped first.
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


def convolve(images: Array, filters: Array, stride: int = 1, padding: int = 0) -> Array:
    """output = sum(window * filter), for every stop and filter: (examples, rows, columns, filters)

    With each window as one row and each filter as one column, that is a matrix product.
    """
    return np.tensordot(windows(images, len(filters), stride, padding), filters, axes=3)


def filter_gradient(
    images: Array, gradient: Array, size: int, stride: int = 1, padding: int = 0
) -> Array:
    """d loss / d filters, from d loss / d outputs. A weight works at every stop, so all count."""
    seen = windows(images, size, stride, padding)
    by_stop = seen.reshape(-1, size * size * images.shape[-1])
    total = by_stop.T @ gradient.reshape(len(by_stop), -1)
    return total.reshape(size, size, images.shape[-1], -1)


def image_gradient(
    images: Array, gradient: Array, filters: Array, stride: int = 1, padding: int = 0
) -> Array:
    """d loss / d images. A pixel collects from every window that covered it."""
    examples, rows, columns, count = gradient.shape
    total = np.zeros_like(pad(images, padding))
    for down, across in np.ndindex(*filters.shape[:2]):
        share = gradient.reshape(-1, count) @ filters[down, across].T
        covered = total[:, down::stride, across::stride][:, :rows, :columns]
        covered += share.reshape(examples, rows, columns, -1)
    height, width = images.shape[1:3]
    return total[:, padding : padding + height, padding : padding + width]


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
    total = np.zeros_like(images)
    unclaimed = np.ones(pooled.shape, bool)
    for values, into in zip(_places(images, size), _places(total, size), strict=True):
        wins = unclaimed & (values == pooled)
        into[...] = gradient * wins
        unclaimed ^= wins
    return total
