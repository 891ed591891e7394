"""Times two things side by side, and prints their ratio beside its target."""

import os
import time
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from statistics import median

from bot.settings import Settings
from lessons.kit.lab import DownloadFailed, Host, fetch_missing

SMALL = bool(os.environ.get("SMALL"))  # only to see that a benchmark runs


@cache
def models():
    """The host's own data folder. The face models are a test package's copies, if any."""
    host, copies = Settings().host, find_spec("face_recognition_models")
    faces = {"face_models": Path(copies.origin).parent / "models"} if copies else {}
    return Host(host.data_dir, faces | dict(host.chosen))


def has_models(lesson):
    try:
        fetch_missing(lesson.lab.downloads_for(lesson.lab.commands), models())
    except DownloadFailed as error:
        print(f"SKIP #{lesson.name}: {error}")
        return False
    return True


def side_by_side(*rivals, rounds=9):
    """Median CPU seconds. They take turns, so that a slow moment hits all, and each round has
    its own seed."""
    times = [[] for _ in rivals]
    for seed in range(rounds + 1):
        for rival, taken in zip(rivals, times, strict=True):
            began = time.process_time()
            rival(seed)
            taken.append(time.process_time() - began)
    return [median(taken[1:]) for taken in times]


def report(work, value, unit="x", *, at_least=None, at_most=None, detail=""):
    if at_least is None and at_most is None:
        mark, target = "    ", ""
    elif at_most is None:
        mark, target = "ok  " if value >= at_least else "MISS", f"at least {at_least:g}"
    else:
        mark, target = "ok  " if value <= at_most else "MISS", f"at most {at_most:g}"
    print(f"{mark} {work:58} {value:8.2f} {unit:3} {target:13} {detail}", flush=True)


def milliseconds(*seconds):
    return " against ".join(f"{1000 * each:,.1f} ms" for each in seconds)
