"""Installs Chalknet away from the checkout, from a wheel and from a git URL, and tries each lesson.

The git URL has only what is committed.
"""

import json
import os
import subprocess
import sys
import tempfile
import venv
import zipfile
from pathlib import Path

from lessons.catalog import COURSE, built_in

ROOT = Path(__file__).parents[1]
PIP = ("-m", "pip", "--quiet", "--disable-pip-version-check")


def build_wheel(folder: Path) -> Path:
    subprocess.run([sys.executable, *PIP, "wheel", "--no-deps", "-w", folder, ROOT], check=True)
    (wheel,) = folder.glob("*.whl")
    listing = ["git", "ls-files", "bot", "engine", "lessons"]
    tracked = subprocess.run(listing, cwd=ROOT, check=True, capture_output=True, text=True)
    if missing := set(tracked.stdout.split()) - set(zipfile.ZipFile(wheel).namelist()):
        sys.exit(f"The wheel lacks {sorted(missing)}")
    return wheel


def try_lessons(source: str, folder: Path) -> None:
    venv.create(folder / "venv", with_pip=True)
    programs = folder / "venv" / "bin"
    install = [programs / "python", *PIP, "install", "-c", ROOT / "constraints.txt", source]
    subprocess.run(install, check=True)
    env = {k: v for k, v in os.environ.items() if not k.startswith(("PYTHON", "CHALKNET_"))}
    for name in COURSE:
        lines = [f"#{name}", "/start", *built_in().lessons[name].script.steps[0].do, "/progress"]
        played = subprocess.run(
            [programs / "chalknet", "play", "--json", "--out", "charts"],
            input="\n".join(lines),
            cwd=folder,
            env=env | {"CHALKNET_DATA_DIR": str(folder.parent / "data")},
            check=True,
            stdout=subprocess.PIPE,
            text=True,
        )
        replies = [json.loads(line) for line in played.stdout.splitlines()]
        done = all(reply["ok"] for reply in replies) and replies[-1]["results"]["steps_done"] == 1
        if not (done and replies[0]["files"]):
            sys.exit(f"#{name} fails when installed from {source}:\n{played.stdout}")
        print(f"ok #{name}", flush=True)


def main() -> None:
    for kind in ("wheel", "git"):
        print(f"From {kind}:", flush=True)
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch, kind)
            source = build_wheel(folder) if kind == "wheel" else f"git+{ROOT.resolve().as_uri()}"
            try_lessons(str(source), folder)


if __name__ == "__main__":
    main()
