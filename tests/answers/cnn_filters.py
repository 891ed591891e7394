import math

import numpy as np

from engine.images.convnet import Block, Design
from engine.images.convolution import max_pool
from engine.parts.activations import relu
from engine.parts.losses import softmax
from lessons.cnn_filters.scene import apply
from lessons.cnn_filters.state import Layer


def width(side, **layer):
    return apply(Layer(weights="blur", **layer), np.zeros((20, int(side)))).outputs.shape[1]


def multiply_add(n):
    window = np.tile([n["a"], n["b"], n["c"]], (3, 1))
    return apply(Layer(weights=(-1, 0, 1) * 3), window).outputs.item()


def weights(n):
    """The second block of this design reads three channels."""
    blocks = Block(3, 1), Block(int(n["filters"]), int(n["size"]))
    return math.prod(Design(100, blocks, classes=2).weight_shapes[1])


def read_stride(n):
    """Only one stride may give the width that the chart shows."""
    widths = {s: width(256, stride=s, padding=1, pool=int(n["block"])) for s in range(1, 5)}
    [stride] = [s for s in widths if widths[s] == widths[n["jump"]]]
    return stride


ANSWERS = {
    "multiply-add": multiply_add,
    "size": lambda n: width(n["side"], stride=int(n["stride"])),
    "weights": weights,
    "pooling": lambda n: max_pool(relu(np.reshape([n[k] for k in "abcd"], (1, 2, 2, 1)))).item(),
    "softmax": lambda n: softmax(np.array([[n[k] for k in "abc"]]))[0, 0],
    "read-stride": read_stride,
}
