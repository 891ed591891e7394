"""What a neuron works out, with every in-between number, and how that is written on paper."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from engine.arrays import Array
from engine.parts.activations import ACTIVATIONS
from lessons.kit.text import with_minus

DECIMALS = 2
SUM_DECIMALS = 10
BENDS = {"step": lambda z: np.heaviside(z, 0.0)} | {
    name: activation.apply for name, activation in ACTIVATIONS.items()
}


class Neuron(NamedTuple):
    weights: tuple[float, ...]
    bias: float


class Working(NamedTuple):
    """One neuron's numbers. inputs and products have one more axis than total and output."""

    neuron: Neuron
    activation: str
    inputs: Array
    products: Array
    total: Array
    output: Array

    @property
    def says_yes(self) -> Array:
        return self.total > 0


def work_out(neuron: Neuron, activation: str, inputs: Array) -> Working:
    products = inputs * neuron.weights
    # As on paper, 0.1 + 0.2 - 0.3 must be 0, and not the hair above it that would tip a step.
    total = np.round(products.sum(axis=-1) + neuron.bias, SUM_DECIMALS)
    return Working(neuron, activation, inputs, products, total, BENDS[activation](total))


def work_through(neurons: Sequence[Neuron], activation: str, inputs: Array) -> list[Working]:
    """Works out each neuron. The last gives the answer, from any others or from the inputs."""
    *hidden, last = neurons
    if not hidden:
        return [work_out(last, activation, inputs)]
    workings = [work_out(neuron, activation, inputs) for neuron in hidden]
    outputs = np.stack([working.output for working in workings], axis=-1)
    return [*workings, work_out(last, "step" if activation == "step" else "sigmoid", outputs)]


def short(value: float | Array) -> str:
    """Writes a number with a real minus sign, and with as few decimals as on paper."""
    rounded = round(float(value), DECIMALS) + 0.0
    if value and not rounded and abs(float(value)) >= 1e-4:
        rounded = round(float(value), 4)
    return with_minus(f"{rounded:.10g}")


def pair(inputs: Array) -> str:
    return f"({', '.join(map(short, inputs))})"


def yes_no(answer: object) -> str:
    return "yes" if answer else "no"


def _is_exact(*values: float | Array) -> bool:
    """Tells whether nothing is rounded for showing."""
    return all(abs(float(short(each).replace("−", "-")) - float(each)) < 1e-9 for each in values)


def _decimal(value: float | Array, decimals: int) -> str:
    return with_minus(np.format_float_positional(round(float(value), decimals) + 0.0, trim="-"))


def short_sum(total: float | Array) -> str:
    """Writes a sum as short() does, but only a true 0 as 0, since its side decides the answer."""
    if total and short(total) == "0":
        return _decimal(total, -math.floor(math.log10(abs(float(total)))))
    return short(total)


def _bracketed(written: str) -> str:
    return f"({written})" if written.startswith("−") else written


def _decimals_needed(working: Working) -> int:
    """Finds how many decimals the inputs need, for the written sum to have the right sign."""
    for decimals in range(DECIMALS, SUM_DECIMALS + 2):
        on_paper = work_out(working.neuron, "step", working.inputs.round(decimals))
        if np.sign(on_paper.total) == np.sign(working.total):
            break
    return decimals


def sum_of(working: Working) -> str:
    """Writes the sum, such as 3 × 2 + 1 × (−3) − 4 = −1."""
    (weights, bias), decimals = working.neuron, _decimals_needed(working)
    products = " + ".join(
        f"{_bracketed(_decimal(x, decimals))} × {_bracketed(short(weight))}"
        for x, weight in zip(working.inputs, weights, strict=True)
    )
    rounded = not np.allclose(working.inputs, working.inputs.round(decimals), rtol=0, atol=1e-9)
    sign = "=" if _is_exact(working.total) and not rounded else "≈"
    added = f"{'−' if bias < 0 else '+'} {short(abs(bias))}"
    return f"{products} {added} {sign} {short_sum(working.total)}"


def output_of(working: Working) -> str:
    certain = working.activation == "sigmoid" and short(working.output) in ("0", "1")
    about = "about " if certain or not _is_exact(working.output) else ""
    return about + short(working.output)
