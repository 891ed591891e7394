"""Each GIF against release 0.1.0, which is taken from git's history.

Both versions get the same lines through `chalknet play`. The time is the CPU time of the whole
command that makes the GIF, workers included.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from contextlib import ExitStack, contextmanager
from pathlib import Path
from statistics import median

import numpy as np
import psutil

from lessons.embeddings_3d.download import DOWNLOAD, copy_path
from lessons.kit.lab import Host, fetch_missing
from tests.benchmarks.measure import milliseconds, report

ROOT = Path(__file__).parents[2]
HOST = Host(ROOT / ".pytest_cache/d/downloads")  # where the tests keep theirs
RELEASE = "158b2f0"
ONLY_THEN = "profy-filter"  # a package that the release needs, and today's code doesn't
ROUNDS = 5
# The last line of each makes the GIF.
FILMS = {
    "#neuron": ("#neuron", "/dataset and", "/animate"),
    "#gradient-descent, a walk": ("#gradient-descent", "/step 30", "/animate"),
    "#gradient-descent, a race": ("#gradient-descent", "/race 50 gif:yes"),
    "#backpropagation": ("#backpropagation", "/animate"),
    "#dropout": ("#dropout", "/train 60", "/animate"),
    "#cnn-filters": ("#cnn-filters", "/filter blur", "/animate"),
    "#embeddings-3d, turning": ("#embeddings-3d", "/analogy king-man+woman", "/animate"),
    "#embeddings-3d, learning": ("#embeddings-3d", "/train 40", "/animate"),
}


class Player:
    def __init__(self, process):
        self.process = process

    def send(self, line):
        print(line, file=self.process.stdin, flush=True)
        if line.startswith("/"):
            reply = json.loads(self.process.stdout.readline())
            assert reply["ok"], reply["text"]
            return reply
        return None

    def cpu_seconds(self):
        family = (self.process, *self.process.children(recursive=True))
        return sum(sum(each.cpu_times()[:2]) for each in family)

    def time_film(self, lines, seed):
        """A new learner with a seed of their own, so that no result can be reused."""
        channel, *before, last = lines
        for line in (f"@learner{seed}", channel, f"/seed {seed}", *before):
            self.send(line)
        began = self.cpu_seconds()
        assert self.send(last)["files"][0]["path"].endswith(".gif")
        return self.cpu_seconds() - began


@contextmanager
def playing(source, folder, vectors):
    folder.mkdir()
    settings = {"CHALKNET_DATA_DIR": str(folder), "CHALKNET_WORD_VECTORS": str(vectors)}
    with psutil.Popen(
        [sys.executable, "-c", "from bot.cli import app; app()", "play", "--json"],
        cwd=folder,
        env={**os.environ, **settings, "PYTHONPATH": str(source)},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    ) as process:
        yield Player(process)


def write_vectors(path):
    """The two versions download different words, so both are given these."""
    fetch_missing([DOWNLOAD], HOST)
    rows = np.load(copy_path(HOST))[:5000]
    lines = (" ".join([word, *(f"{x:.4f}" for x in vector[:50])]) for word, vector in rows)
    path.write_text("\n".join(lines))
    return path


def main():
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        archive = ["git", "archive", "--output", folder / "release.tar", RELEASE]
        if not shutil.which("git") or subprocess.run(archive, cwd=ROOT, check=False).returncode:
            print(f"SKIP The GIFs need git, and commit {RELEASE} in the history")
            return
        shutil.unpack_archive(folder / "release.tar", folder / "release", filter="data")
        install = [sys.executable, "-m", "pip", "install", "--quiet", "--target", "."]
        pinned = ["--constraint", "constraints.txt", ONLY_THEN]
        subprocess.run([*install, *pinned], cwd=folder / "release", check=True)
        vectors = write_vectors(folder / "vectors.txt")
        players = [
            stack.enter_context(playing(source, folder / name, vectors))
            for name, source in (("now", ROOT), ("then", folder / "release"))
        ]
        for name, lines in FILMS.items():
            rounds = [[each.time_film(lines, seed) for each in players] for seed in range(ROUNDS)]
            now, then = map(median, zip(*rounds, strict=True))
            work = f"GIF of {name}: faster than 0.1.0"
            report(work, then / now, at_least=2, detail=milliseconds(now, then))
