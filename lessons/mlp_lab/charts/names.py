"""Names from a learner's table, made fit for a chart."""

import re
from functools import cache

from matplotlib.ft2font import FT2Font

from engine.data.datasets import Dataset
from lessons.kit.charts import style
from lessons.kit.charts.lettering import fit, font, width_of
from lessons.kit.text import one_line


@cache
def _drawable() -> frozenset[str]:
    return frozenset(map(chr, FT2Font(str(font(style.SMALL).path)).get_charmap()))


def readable(text: str, instead: str, width: float) -> str:
    """The font has no Chinese, among others, and would draw a row of equal boxes."""
    text = text if set(one_line(text)) <= _drawable() else instead
    return fit(text, width)


def class_labels(data: Dataset, width: float) -> list[str]:
    """Numbered, in the order of the reply's list, where the names would come out alike."""
    numbered = [f"#{place + 1}" for place in range(len(data.class_names))]
    full = list(data.class_names)
    if any(width_of(name) > width for name in full):
        # Iris-setosa and Iris-virginica differ only after the word that they share.
        ends = [gap.end() for gap in re.finditer(r"[\W_]", full[0])]
        shared = [end for end in ends if all(name.startswith(full[0][:end]) for name in full)]
        full = [name[max(shared, default=0) :] or name for name in full]
    names = [readable(*each, width) for each in zip(full, numbered, strict=True)]
    return names if len(set(names)) == len(names) and "…" not in names else numbered


def target_label(data: Dataset, width: float) -> str:
    return readable(data.target_name, "target", width)
