"""Fills in a notebook, and runs its checks in this process. test_kernel.py uses a real kernel."""

import contextlib
import io
import itertools
import json
import linecache
import re
from functools import cache

from lessons.kit.commands.values import Upload
from lessons.notebooks.judging import judge
from lessons.notebooks.reading import read_work, seed_of
from lessons.notebooks.topics import NOTEBOOKS
from lessons.notebooks.writing import notebook_file

CELL_NUMBERS = itertools.count()


@cache
def blank(name, learner):
    return notebook_file(NOTEBOOKS[name], seed_of(learner, name))


def filled(file, code):
    """Puts each function in its cell, after any helpers that come before it."""
    notebook, waiting = json.loads(file), re.split(r"\n(?=def )", code)
    for cell in notebook["cells"]:
        cell["source"] = "".join(cell["source"])
        if code and cell["source"].endswith("raise NotImplementedError"):
            head = cell["source"].partition("(")[0] + "("
            end = next(at for at, each in enumerate(waiting) if each.startswith(head)) + 1
            cell["source"], waiting = "\n".join(waiting[:end]).strip(), waiting[end:]
    return notebook


def checked_cells(notebook):
    """Lists the code cells but for those that train."""
    return [each for each in notebook["cells"] if each["cell_type"] == "code"][:-2]


def run(notebook, cells=None):
    names = {"__name__": "__main__"}
    for count, cell in enumerate(checked_cells(notebook) if cells is None else cells, 1):
        place, source = f"<cell {next(CELL_NUMBERS)}>.py", cell["source"] + "\n"
        linecache.cache[place] = (len(source), None, source.splitlines(keepends=True), place)
        with contextlib.redirect_stdout(io.StringIO()) as printed:
            exec(compile(source, place, "exec"), names)
        output = {"output_type": "stream", "name": "stdout", "text": printed.getvalue()}
        cell.update(execution_count=count, outputs=[output] if output["text"] else [])
    return notebook


def done(name, code, learner="Ada"):
    return run(filled(blank(name, learner), code))


def upload(notebook):
    data = notebook if isinstance(notebook, bytes) else json.dumps(notebook).encode()
    return Upload(name="mine.ipynb", data=data)


def verdict_on(notebook, learner="Ada"):
    return judge(read_work(upload(notebook), learner))


def on_the_spot(notebook):
    """Counts the checks that the notebook itself says have passed."""
    outputs = (each for cell in notebook["cells"] for each in cell.get("outputs", []))
    return sum("".join(each.get("text", "")).count("✓") for each in outputs)
