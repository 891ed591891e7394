"""Files that tests read in place and that the project may not hold."""

import os
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
SETTING = "CHALKNET_REFERENCE"
REFERENCE = Path(os.environ.get(SETTING) or os.devnull).absolute()  # unset, it holds no file


def reference(name):
    if not (path := REFERENCE / name).exists():
        pytest.skip(f"needs {name} in the folder {SETTING}: see docs/contributing.md")
    return path
