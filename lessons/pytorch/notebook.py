"""Writes the learner's network, data and loop as one Jupyter notebook, in plain PyTorch.

Column and class names travel inside the packed data, so they never become code or markdown.
"""

import base64
from importlib.resources import files
from string import Template
from textwrap import indent

from engine.data.datasets import Dataset
from engine.torch_loop import Loop
from lessons.kit.ipynb import Cell, as_ipynb
from lessons.mlp_lab.export import data_archive
from lessons.pytorch import code
from lessons.pytorch.state import TorchState

CELL_MARK = "%% "
# How each task's targets are stored in the archive, turned into what its loss function takes.
TARGETS = {
    "two-class": "y[:, 0].long()  # class numbers, shape (rows,)",
    "many-class": "y.argmax(dim=1)  # class numbers, shape (rows,)",
    "regression": "y  # a column, shape (rows, 1), like the outputs",
}


def write_notebook(state: TorchState, data: Dataset, lines: tuple[str, ...]) -> bytes:
    """Fills in notebook.txt, where each cell begins with its type and any task that it is for."""
    values = {
        "packed": base64.b64encode(data_archive(data)).decode(),
        "seed": state.seed,
        "targets": TARGETS[data.task],
        "batch": state.batch,
        "model": code.model_code(state, data),
        "tools": code.tools_code(state, data),
        "epochs": state.epochs,
        "epoch": indent(code.epoch_code(Loop(lines), indent="    "), "    "),
    }
    template = (files(__package__) / "notebook.txt").read_text(encoding="utf-8")
    other_task = "amounts" if data.class_names else "classes"
    cells = []
    for part in template.split(CELL_MARK)[1:]:
        heading, _, source = part.partition("\n")
        kind, *tags = heading.split()
        if other_task not in tags:
            source = Template(source.strip()).substitute(values)
            cells.append(Cell(kind, source, is_folded="folded" in tags))
    return as_ipynb(cells)
