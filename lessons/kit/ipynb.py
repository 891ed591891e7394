"""Writes cells as a Jupyter notebook that hasn't been run."""

import json
from collections.abc import Iterable
from typing import NamedTuple

KERNEL = {"name": "python3", "display_name": "Python 3", "language": "python"}
# Jupyter reads the first of these, and Colab the second.
FOLDED = {"jupyter": {"source_hidden": True}, "cellView": "form"}
UNRUN: dict[str, object] = {"execution_count": None, "outputs": []}


class Cell(NamedTuple):
    kind: str  # code or markdown
    source: str
    is_folded: bool = False


def as_ipynb(cells: Iterable[Cell]) -> bytes:
    written = [
        {
            "cell_type": kind,
            "id": f"cell-{place}",
            "metadata": FOLDED if is_folded else {},
            "source": source.strip(),
            **(UNRUN if kind == "code" else {}),
        }
        for place, (kind, source, is_folded) in enumerate(cells)
    ]
    whole = {"nbformat": 4, "nbformat_minor": 5, "metadata": {"kernelspec": KERNEL}}
    return json.dumps(whole | {"cells": written}, indent=1, ensure_ascii=False).encode()
