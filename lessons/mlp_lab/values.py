"""The kinds of value that the lab's settings take. Commands and saved state use the same ones."""

import re
from collections.abc import Sequence
from typing import Any

from engine.mlp.parameters import INITIAL_SPREADS
from engine.parts.activations import ACTIVATIONS
from engine.parts.optimizers import OPTIMIZERS
from lessons.kit.text import quoted
from lessons.kit.values import BadValue, Choice, Number, Rate, Value, Whole, tidy
from lessons.mlp_lab.features import FEATURES

MAX_DEPTH = 20
MAX_WIDTH = 512

ACTIVATION = Choice(*ACTIVATIONS)
OPTIMIZER = Choice(*OPTIMIZERS)
INITIALIZATION = Choice(*INITIAL_SPREADS)
SCALING = Choice("inverted", "classic", "none")
LEARNING_RATE = Number(1e-6, 100, ("0.001", "0.003", "0.01", "0.03", "0.1", "1"))
EPOCHS = Whole(1, 2000)
POINTS = Whole(10, 2000)
NOISE = Number(0, 1, ("0", "0.1", "0.2", "0.3", "0.5"))
BATCH = Whole(1, 2000)
PENALTY = Number(0, 10, ("0", "0.001", "0.01", "0.1"))
MAX_NORM = Number(0, 100, ("0", "1", "2", "3"))
PATIENCE = Whole(0, 200)


def _items(raw: Any, separators: str) -> list[Any]:
    if isinstance(raw, list | tuple):
        return list(raw)
    return [item for item in re.split(separators, tidy(raw).strip("[]()")) if item]


class Widths(Value):
    """Neurons in each hidden layer: 8,8 or 8 8 or 8-8. `none` has no hidden layer."""

    @property
    def suggestions(self) -> Sequence[str]:
        return ("4", "8", "8,8", "16,16", "32,32", "8,8,8,8", "none")

    def parse(self, raw: Any) -> tuple[int, ...]:
        if tidy(raw) in ("none", "0", "()", "[]"):
            return ()
        widths = [str(item) for item in _items(raw, r"[\s,;]+|(?<=\d)-")]
        sound = all(re.fullmatch(r"[0-9]{1,3}", w) and 1 <= int(w) <= MAX_WIDTH for w in widths)
        if not sound or not 0 < len(widths) <= MAX_DEPTH:
            raise BadValue(
                f"{quoted(raw)} won't work here. List the neurons in each hidden layer, such as "
                f"`8,8`: up to {MAX_DEPTH} layers of 1 to {MAX_WIDTH}."
            )
        return tuple(map(int, widths))


class Rates(Value):
    """A rate for each hidden layer: 0.2,0.5 or, with decimal commas, 0,2 0,5."""

    def parse(self, raw: Any) -> tuple[float, ...]:
        separators = r"[\s,;]+" if re.search(r"[.%]", str(raw)) else r",?[\s;]+"
        return tuple(Rate().parse(item) for item in _items(raw, separators))


class Features(Value):
    @property
    def suggestions(self) -> Sequence[str]:
        return ("none", *FEATURES, ",".join(FEATURES))

    def parse(self, raw: Any) -> tuple[str, ...]:
        chosen = {Choice("none", *FEATURES).parse(item) for item in _items(raw, r"[\s,;]+")}
        return tuple(name for name in FEATURES if name in chosen)
