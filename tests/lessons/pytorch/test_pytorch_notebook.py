"""The notebook runs in a real kernel, learns, and keeps a table's text as text."""

import csv
import json
import re

import numpy as np
import pytest

from lessons.kit.commands.line import write_line
from tests.support.bench import Bench

COLUMN = '"""; 1/0 # $model <b>x</b>'
CLASSES = ["'); raise SystemExit #", "$\\frac{$ %% code"]


def outputs_of(folder, *notebooks):
    """Runs the notebooks in one kernel, which is emptied between them. Returns what they print."""
    nbformat, nbclient = pytest.importorskip("nbformat"), pytest.importorskip("nbclient")
    pytest.importorskip("torch")
    read = [nbformat.reads(each.decode(), as_version=4) for each in notebooks]
    joined = nbformat.v4.new_notebook(metadata=read[0].metadata)
    for number, notebook in enumerate(read):
        nbformat.validate(notebook)
        for cell in notebook.cells:
            cell.id += f"-{number}"
        suggested = re.findall("`(.+?)`", notebook.cells[-1].source)  # under "What next"
        ending = "\n".join([*suggested, "%reset -f", "print('<end>')"])
        joined.cells += [*notebook.cells, nbformat.v4.new_code_cell(ending)]
    nbclient.NotebookClient(joined, timeout=120).execute(cwd=folder)
    assert (folder / "weights.pt").exists()
    outputs = [each for cell in joined.cells for each in cell.get("outputs", [])]
    assert sum("image/png" in each.get("data", {}) for each in outputs) == len(notebooks)
    printed = "".join(each.get("text", "") for each in outputs)
    assert "UserWarning" not in printed
    return printed.split("<end>")[:-1]


def score_in(printed, name):
    return float(re.search(rf"Validation {name}: (\S+)", printed)[1])


async def test_it_learns_each_kind_of_task_and_prints_names_as_they_are(classroom, tmp_path):
    rng, path = np.random.default_rng(0), tmp_path / "odd.csv"
    points = rng.normal(size=(150, 2)).round(2)
    with path.open("w", newline="", encoding="utf-8") as file:
        rows = ([a, b, CLASSES[int(a + b > 0)]] for a, b in points)
        csv.writer(file).writerows([[COLUMN, "other", "kind"], *rows])
    await classroom.do("#pytorch", "/loop forward loss backward step zero_grad")
    notebooks = [
        (await classroom.do(*lines, "/lr 0.01", "/export")).files[0].data
        for lines in (
            [write_line("upload", file=path, target="kind")],
            ["/dataset penguins", "/dropout 0.2"],
            ["/dataset curve", "/layers 16,16", "/dropout 0", "/tune batch:20"],
        )
    ]
    assert not any(text in notebooks[0].decode() for text in ("1/0 #", "SystemExit", "frac{"))
    own, penguins, curve = outputs_of(tmp_path, *notebooks)
    assert COLUMN in own and any(f"Guess: {name} |" in own for name in CLASSES)
    assert score_in(own, "accuracy") > 0.85 and score_in(penguins, "accuracy") > 0.9
    assert score_in(curve, "mean absolute error") < 0.3  # guessing the mean misses by 0.6


def lines_in_notebook(loop):
    file = Bench(lesson="pytorch").do(f"/loop {loop}", "/export").files[0]
    code = (cell["source"] for cell in json.loads(file.data)["cells"])
    training = next(source for source in code if "for epoch in" in source)
    return re.findall(r"(zero_grad|softmax|backward|step|eval)\(", training)


def test_it_has_the_learners_own_order_unless_that_has_a_fault():
    own = lines_in_notebook("forward loss backward step zero_grad eval:no")
    assert own == ["backward", "step", "zero_grad", "eval"]
    mended = lines_in_notebook("softmax loss backward step")
    assert mended == ["zero_grad", "backward", "step", "eval"]
