"""The manual's example. The other tests in this folder treat it as one more lesson."""

import json
import os
import re
import shutil
import subprocess
import sys

import numpy as np
import pytest

from examples.line_fit.lab import X
from tests.support.bench import Bench
from tests.support.example import FOLDER
from tests.support.reference import ROOT

PAGE = (ROOT / "docs" / "new-lesson.md").read_text(encoding="utf-8")


def blocks(language):
    return re.findall(rf"^```{language}\n(.*?)^```", PAGE, re.S | re.M)


def test_the_manual_builds_exactly_the_example():
    assert "\n\n".join(blocks("python")) == (FOLDER / "lab.py").read_text(encoding="utf-8")
    script = (FOLDER / "lesson.toml").read_text(encoding="utf-8")
    assert {block in script for block in blocks("toml")} == {True}


@pytest.mark.parametrize("rate", [0.05, 2])
def test_descent_ends_at_the_least_squares_slope(rate):
    bench = Bench(lesson="line-fit")
    found = bench.do(f"/lr {rate}", "/slope -10", "/step 1000").results["slope"]
    assert found == pytest.approx(np.linalg.lstsq(X[:, None], bench.state.y)[0][0])


def test_a_folder_and_a_name_in_the_course_are_enough_for_a_channel(tmp_path):
    shutil.copytree(ROOT / "lessons", tmp_path / "lessons")
    shutil.copytree(FOLDER, tmp_path / "lessons" / FOLDER.name)
    catalog = tmp_path / "lessons" / "catalog.py"
    source = catalog.read_text(encoding="utf-8")
    catalog.write_text(source.replace("COURSE = (", 'COURSE = ("line-fit",'), encoding="utf-8")
    played = subprocess.run(
        [sys.executable, "-c", "from bot.cli import app; app()", "play", "--json"],
        input="#line-fit\n/start\n/step 20",
        cwd=tmp_path,
        env=os.environ
        | {"PYTHONPATH": f"{tmp_path}{os.pathsep}{ROOT}", "CHALKNET_DATA_DIR": str(tmp_path)},
        stdout=subprocess.PIPE,
        encoding="utf-8",
        check=True,
    )
    reply = json.loads(played.stdout.splitlines()[-1])
    assert reply["results"]["slope"] == pytest.approx(2, abs=0.2)
    assert len(reply["files"]) == 1
