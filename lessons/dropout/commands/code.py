"""/inspect code: the engine's own lines, and what they do to six numbers."""

import ast
import inspect
from collections.abc import Callable

import numpy as np

from engine.parts import dropout
from lessons.dropout.charts.worked_example import worked_example
from lessons.dropout.subjects import USUAL_RATE
from lessons.kit.lab import Outcome, Picture, Suggestion, Turn
from lessons.kit.text import number
from lessons.mlp_lab.state import MlpState

SHOWN: tuple[Callable[..., object], ...] = (
    dropout.draw_mask,
    dropout.training_gate,
    dropout.forward,
    dropout.backward,
)
VALUES = np.array([1.0, 4.0, 2.0, 7.0, 3.0, 5.0])
GRADIENTS = np.array([2.0, -1.0, 3.0, 1.0, -2.0, 4.0])


def source_of(function: Callable[..., object]) -> str:
    """Its lines as they stand in the engine, without the docstring."""
    source = inspect.getsource(function)
    lines, (definition,) = source.splitlines(), ast.parse(source).body
    if isinstance(definition, ast.FunctionDef) and ast.get_docstring(definition):
        docstring = definition.body[0]
        del lines[docstring.lineno - 1 : docstring.end_lineno]
    return "\n".join(lines)


def show(turn: Turn[MlpState]) -> Outcome:
    state = turn.state
    rate = max(state.hidden_rates, default=0) or USUAL_RATE
    p = np.full(len(VALUES), rate)
    masks = dropout.draw_mask(state.rng("worked example", state.mask_draw), 20, p)
    # The first that has both kinds of neuron, if any has.
    mask = masks[np.argmax(masks.any(axis=1) & ~masks.all(axis=1))]
    gate = dropout.training_gate(mask, p, state.scaling)
    outputs, gradients = dropout.forward(VALUES, gate), dropout.backward(GRADIENTS, gate)

    scale = f"becomes 1 ÷ {number(1 - rate)} = {number(1 / (1 - rate))}"
    if state.scaling != "inverted":
        scale = f"stays 1, because your scaling is `{state.scaling}`"
    finding = (
        f"With p = {number(rate)}, a dropped neuron's **gate** is 0, and a kept one's {scale}. "
        f"This mask keeps {mask.sum()} of {len(mask)}."
    )
    code = "\n\n".join(map(source_of, SHOWN))
    rows = {"values": VALUES, "mask": mask, "gate": gate, "outputs": outputs}
    rows |= {"gradients_in": GRADIENTS, "gradients_out": gradients}
    alt = " ".join(
        f"{name.replace('_', ' ').capitalize()}: {', '.join(number(float(v)) for v in row)}."
        for name, row in rows.items()
    )
    return Outcome(
        text=f"**These very lines train your network.**\n```python\n{code}\n```\n{finding}",
        results={
            **rows,
            "rate": rate,
            "dropped_blame": np.abs(gradients[~mask]).sum(),
            "kept_blame": np.abs(gradients[mask]).sum(),
        },
        pictures=[Picture(alt, lambda: worked_example(rate, rows))],
        try_next=Suggestion("Now find the bug in a broken version.", "/bug"),
    )
