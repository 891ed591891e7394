"""Arrays that are made once in the data folder, for every worker to map into memory."""

import os
import shutil
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

import numpy as np
from filelock import FileLock

from engine.arrays import Array
from lessons.kit.lab import DownloadFailed

SCRATCH = "unfinished"


def keep_copy(path: Path, make: Callable[[Path], Array]) -> None:
    """Saves the array, as keep_file does. `make` gets a scratch folder."""
    keep_file(path, lambda file, scratch: np.save(file, make(scratch), allow_pickle=False))


def keep_file(path: Path, write: Callable[[BinaryIO, Path], None]) -> None:
    """Writes the file, whole or not at all, unless it is there. `write` gets a scratch folder too.

    A file named NAME_VERSION.npy replaces the other versions of NAME.
    """
    try:
        if path.is_file():
            return
        path.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(path.parent / "lock"):
            if not path.is_file():  # another process may have made it while this one waited
                _save(path, write)
    except OSError as error:
        raise DownloadFailed(f"Could not keep a file in {path.parent}: {error}") from error


def bytes_so_far(path: Path) -> int:
    """Says how much is in the file's scratch folder, while this process or another makes it."""
    total = 0
    with suppress(OSError):  # files are renamed and removed meanwhile
        for each in (path.parent / SCRATCH).rglob("*"):
            total += each.stat().st_size
    return total


def _save(path: Path, write: Callable[[BinaryIO, Path], None]) -> None:
    scratch = path.parent / SCRATCH
    shutil.rmtree(scratch, ignore_errors=True)  # left by a process that was killed
    scratch.mkdir(exist_ok=True)
    try:
        with (scratch / path.name).open("wb") as file:
            write(file, scratch)
            file.flush()
            os.fsync(file.fileno())
        for older in path.parent.glob(f"{path.name.partition('_')[0]}_*.npy"):
            older.replace(scratch / older.name)
        (scratch / path.name).replace(path)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def mapped(path: Path) -> Array:
    return np.asarray(np.load(path, mmap_mode="r"))
