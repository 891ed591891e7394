"""Every notebook in a real Jupyter kernel that has NumPy and matplotlib, and not this project."""

import copy
import random
import sysconfig
import venv
from importlib.metadata import distribution
from pathlib import Path

import pytest
from packaging.requirements import Requirement

from lessons.notebooks.topics import NOTEBOOKS
from tests.support.learners_code import RIGHT, wrong_codes
from tests.support.notebooks import blank, checked_cells, filled, on_the_spot, verdict_on

pytest.importorskip("ipykernel")
nbformat = pytest.importorskip("nbformat")
LEARNERS = [f"learner{number}" for number in range(20)]


def lend(names, packages, lent):
    """Links these installed packages into another environment, with all that they need."""
    for name in {*names} - lent:
        lent.add(name)
        package = distribution(name)
        for top in {file.parts[0] for file in package.files} - {"..", "__pycache__"}:
            if not (packages / top).exists():
                (packages / top).symlink_to(package.locate_file(top))
        needs = map(Requirement, package.requires or ())
        wanted = [e.name for e in needs if not e.marker or e.marker.evaluate({"extra": ""})]
        lend(wanted, packages, lent)


@pytest.fixture(scope="module")
def execute(tmp_path_factory):
    from jupyter_client import KernelManager
    from jupyter_client.kernelspec import KernelSpec

    home = tmp_path_factory.mktemp("kernel")
    venv.create(home, symlinks=True)
    packages = sysconfig.get_path("purelib", "venv", {"base": home, "platbase": home})
    lend(["ipykernel", "numpy", "matplotlib"], Path(packages), set())
    manager = KernelManager()
    start = [f"{home}/bin/python", "-I", "-m", "ipykernel_launcher", "-f", "{connection_file}"]
    manager._kernel_spec = KernelSpec(argv=[*start, "--HistoryManager.enabled=False"])
    manager.start_kernel(cwd=home)
    client = manager.client()
    client.start_channels()
    client.wait_for_ready(60)

    def run_cell(source):
        messages = []
        reply = client.execute_interactive(source, output_hook=messages.append, timeout=120)
        assert reply["content"]["status"] == "ok", reply["content"]
        kinds = ("stream", "display_data", "execute_result")
        outputs = [nbformat.v4.output_from_msg(e) for e in messages if e["msg_type"] in kinds]
        return {"execution_count": reply["content"]["execution_count"], "outputs": outputs}

    def execute(notebook, *, trains=False):
        run_cell("for _name in [e for e in globals() if e[0].islower()]: globals().pop(_name)")
        every = [each for each in notebook["cells"] if each["cell_type"] == "code"]
        for cell in every if trains else checked_cells(notebook):
            cell.update(run_cell(cell["source"]))
        return notebook

    found = "[importlib.util.find_spec(e) for e in ('lessons', 'engine', 'pydantic')]"
    run_cell(f"import importlib.util; assert not any({found})")
    yield execute
    client.stop_channels()
    manager.shutdown_kernel(now=True)


def mangled(notebook, seed):
    """Strips the metadata, and adds, copies and moves cells."""
    cells = [{k: v for k, v in e.items() if k not in ("id", "metadata")} for e in notebook["cells"]]
    cells += [
        *copy.deepcopy(cells),
        {"cell_type": "code", "source": "!ls\nprint(1)", "outputs": []},
    ]
    random.Random(seed).shuffle(cells)
    return {"cells": [{**each, "execution_count": None} for each in cells]}


@pytest.mark.parametrize("name", NOTEBOOKS)
def test_three_right_solutions_pass_for_twenty_learners_and_train(execute, name):
    nbformat.validate(nbformat.reads(blank(name, "Ada").decode(), 4))
    total = NOTEBOOKS[name].total
    for code in RIGHT[name]:
        for learner in LEARNERS:
            trains = learner == LEARNERS[0]
            notebook = execute(filled(blank(name, learner), code), trains=trains)
            verdict = verdict_on(mangled(notebook, learner) if trains else notebook, learner)
            assert len(verdict.passed) == on_the_spot(notebook) == total, (code, verdict)
            assert not verdict.mistakes and not verdict.unexplained
            if trains:
                *said, chart = notebook["cells"][-2]["outputs"]
                first, _, last = "".join(e["text"] for e in said).rstrip(".\n").split()[-3:]
                assert float(last) < float(first) and "image/png" in chart["data"]


@pytest.mark.parametrize("name", NOTEBOOKS)
def test_each_mistake_is_named_as_itself_also_in_a_mangled_file(execute, name):
    for (code, ids), learner in zip(wrong_codes(name), LEARNERS, strict=False):
        notebook = execute(filled(blank(name, learner), code))
        for saved in (notebook, mangled(notebook, learner)):
            verdict = verdict_on(saved, learner)
            assert verdict.mistakes.keys() == ids, (code, verdict)
            assert max(len(verdict.passed), on_the_spot(notebook)) < NOTEBOOKS[name].total
            # With nothing dropped, the backward pass can't be checked.
            assert not verdict.unexplained or ids == {"none-dropped"}, code
