"""Prints every reply of a walk through the course and a class, with a digest for each file.

A change that must not alter behaviour gives the same output before and after:

    python -m scripts.transcript [LESSON or class ...] > before.txt
"""

import hashlib
import io
import json
import os
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Iterator
from pathlib import Path

from lessons.catalog import built_in
from lessons.kit.script.lesson import Lesson

# `chalknet play`, with the class's secrets made the same on every run.
PLAY = """
import itertools, secrets
numbers = itertools.count()
secrets.token_hex = lambda size: f"{next(numbers):0{2 * size}x}"
from bot.cli import app
app()
"""
CLASS = """
@teacher; /class setup; /class timezone UTC; #dropout; /class channel lock:optimizer
/live ask; /live ask 4; @Ada; [Vote B]; @Bo; [Vote A]; @teacher; /live tally; /live revote
@Ada; [Vote C]; @teacher; /live run; @Ada; [Run it]; @Bo; [Run it]; @teacher; /live results
/homework assign quiz "in 30 days"; /homework assign lesson "in 30 days"
/homework assign challenge "in 30 days" leaderboard:yes
@Ada; /homework list; /homework open 1; [Begin]; [A]; [B]; /homework open 2; [Begin]; /dropout 0.5
/homework open 3; [Load my points]; /layers 32,32; /train 200; /homework submit 3; /dropout 0.3
/train 60; /homework submit 3 explanation:Dropout; /homework leaderboard 3 yes; /mydata delete
@teacher; /homework extend 1 "in 40 days" Bo; /homework score 1 Bo 7; /homework review 3
/class student Ada S1; /class roster; /class progress; /class gradebook; /class download
/homework withdraw 2; #neuron; /class channel role:Premium; @Cy; /start; /train 5
@teacher; /class end
"""


def lesson_lines(lesson: Lesson) -> Iterator[str]:
    """Its steps and a question, then every suggested value of each command's first option."""
    yield from (f"#{lesson.name}", "/help", "/start")
    for step in lesson.script.steps:
        yield from (*(["/answer a"] if step.predict else []), *step.do, "/hint", "/next")
    yield from ("/quiz", "/answer a", "/progress", "/undo", "/reset")
    for name, command in lesson.commands.items():
        first = next(iter(command.options.values()), None)
        values = first.value.suggestions[: 20 if name == "inspect" else 2] if first else ()
        yield from [f'/{name} "{each}"' for each in values] or [f"/{name}"]


def digest(file: Path) -> str:
    data = file.read_bytes()
    if data.startswith(b"PK"):  # an archive also holds the time at which it was made
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            data = b"".join(archive.read(n) for n in archive.namelist() if "docProps" not in n)
    return hashlib.sha256(data).hexdigest()[:16]


def main(parts: list[str]) -> None:
    lessons, lines = built_in().lessons, list[str]()
    for part in parts or [*lessons, "class"]:
        in_class = CLASS.strip().replace("\n", "; ").split("; ")
        lines += in_class if part == "class" else lesson_lines(lessons[part])
    with tempfile.TemporaryDirectory() as scratch:
        played = subprocess.run(
            [sys.executable, "-c", PLAY, "play", "--json", "--out", scratch],
            input="\n".join(lines),
            env=os.environ | {"CHALKNET_DATABASE_URL": f"sqlite:///{scratch}/walk.db"},
            stdout=subprocess.PIPE,
            encoding="utf-8",
            check=True,
        )
        for reply in map(json.loads, played.stdout.splitlines()):
            for file in reply["files"]:
                file["path"] = digest(Path(file["path"]))
            print(json.dumps(reply, indent=1))


if __name__ == "__main__":
    main(sys.argv[1:])
