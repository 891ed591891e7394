"""#neuron's typed answers, from its lab's arithmetic."""

import numpy as np

from lessons.neuron.arithmetic import Neuron, work_through


def total(inputs, *neurons):
    return work_through([Neuron(*each) for each in neurons], "step", np.array(inputs))[-1].total


def zero_of(function):
    """Searches the halves for where it is 0."""
    return next(each for each in np.arange(-150, 150, 0.5) if function(each) == 0)


ANSWERS = {
    "sum": lambda n: total((n["x1"], n["x2"]), ((n["w1"], n["w2"]), n["bias"])),
    "tipping-bias": lambda n: zero_of(
        lambda bias: total((n["x1"], n["x2"]), ((n["w1"], n["w2"]), bias))
    ),
    "read-the-diagram": lambda n: total((n["a"] + n["more"], n["b"]), ((n["u"], n["v"]), n["c"])),
    "on-the-line": lambda n: zero_of(
        lambda x2: total((n["x1"], x2), ((n["w1"], n["w2"]), n["bias"]))
    ),
    "through-hidden": lambda n: total(
        (0, 0), ((0, 0), n["a"]), ((0, 0), n["b"]), ((n["wa"], n["wb"]), n["bias"])
    ),
}
