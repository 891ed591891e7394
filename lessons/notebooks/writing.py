"""Writes a learner's notebook as an .ipynb file."""

import inspect
import textwrap
from typing import Any

from lessons.kit.ipynb import Cell, as_ipynb
from lessons.notebooks import checker
from lessons.notebooks.notebook import EDITION, PRACTICE, Check, Notebook, Part

HOW = """\
**How to work.** Run the first cell. Replace each `raise NotImplementedError` with your code, \
run that cell, and run the check below it. You need only NumPy (`np`) and matplotlib."""
HAND_IN = """\
## Hand it in

1. Run all the cells, from the top.
2. Save the notebook with its outputs. In Colab, choose File, Download, Download .ipynb.
3. In Discord, send it with `/code file:`.

Do that also while a check fails: Chalknet knows the usual mistakes, and shows what each does \
to a run. It runs none of your code. It keeps the text of your functions, which a server's \
teachers can read. This notebook has inputs that were made for you, so it works for \
nobody else."""
# The checks get a module of their own, so that no name of a learner's can disturb them.
SET_UP = """\
# @title Run this cell first. It has the checks, and you needn't read it.
import types

import numpy as np

chalknet = types.ModuleType("chalknet")
exec(r'''{source}
''', vars(chalknet))
Array, Function = chalknet.Array, chalknet.Function
print("The Chalknet notebook {name} is ready.")"""
PLOT = """\
import matplotlib.pyplot as plt

curve = train({functions}, seed={seed})
print(f"The {measure} went from {{curve[0]:.3g}} to {{curve[-1]:.3g}}.")
plt.plot(range(1, len(curve) + 1), curve)
plt.xlabel("Round of training")
plt.ylabel("{label}")
plt.show()"""


def _planned(notebook: Notebook, part: Part, check: Check, seed: int) -> dict[str, Any]:
    """Gives a check's inputs. Only those for practice come with their answers."""
    right = [notebook.answers(part, check, PRACTICE, e) for e in notebook.conventions(part)]
    return {
        "id": check.id,
        "title": notebook.text.checks[check.id],
        "names": check.names,
        "slack": check.slack,
        "practice": list(
            zip(notebook.cases(check, PRACTICE), zip(*right, strict=True), strict=True)
        ),
        "own": notebook.cases(check, seed),
    }


def _set_up(notebook: Notebook, seed: int) -> str:
    checks: dict[str, list[dict[str, Any]]] = {name: [] for name in notebook.text.tasks}
    for part in notebook.parts:
        checks[part.function] += [_planned(notebook, part, each, seed) for each in part.checks]
    plan = {
        "ticket": {"notebook": notebook.name, "edition": EDITION, "seed": seed},
        "uses": {name: [*filter(None, [notebook.calls.get(name)]), name] for name in checks},
        "checks": checks,
    }
    inputs = textwrap.fill(checker.pack(plan), 100)
    sources = [inspect.getsource(checker), *map(inspect.getsource, notebook.observers)]
    source = "\n\n".join(
        [*sources, f'# The inputs, as compressed JSON.\nCHECKS = """\n{inputs}\n"""']
    )
    return SET_UP.format(source=source, name=notebook.name)


def notebook_file(notebook: Notebook, seed: int) -> bytes:
    text = notebook.text
    cells = [
        Cell("markdown", f"# {text.title}\n\n{text.intro}\n\n{HOW}"),
        Cell("code", _set_up(notebook, seed), is_folded=True),
    ]
    for name, task in text.tasks.items():
        check = f'chalknet.check("{name}", globals())'
        cells += [Cell("markdown", task.text), Cell("code", task.stub), Cell("code", check)]
    words = {"measure": text.measure, "label": text.measure.capitalize()}
    cells += [
        Cell("markdown", f"## Train with your code\n\n{text.training}"),
        Cell("code", "\n\n".join(map(inspect.getsource, (*notebook.helpers, notebook.train)))),
        Cell("code", PLOT.format(functions=", ".join(text.tasks), seed=seed, **words)),
        Cell("markdown", HAND_IN),
    ]
    return as_ipynb(cells)
