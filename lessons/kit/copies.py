"""Arrays that are made once in the data folder, for every worker to map into memory."""

import os
import shutil
from collections.abc import Callable
from pathlib import Path

import numpy as np
from filelock import FileLock

from engine.arrays import Array
from lessons.kit.lab import DownloadFailed


def keep_copy(path: Path, make: Callable[[Path], Array]) -> None:
    """Saves the array, whole or not at all, unless it is there. `make` gets a scratch folder.

    A file named NAME_VERSION.npy replaces the other versions of NAME.
    """
    try:
        if path.is_file():
            return
        path.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(path.parent / "lock"):
            if not path.is_file():  # another process may have made it while this one waited
                _save(path, make)
    except OSError as error:
        raise DownloadFailed(f"Could not keep a file in {path.parent}: {error}") from error


def _save(path: Path, make: Callable[[Path], Array]) -> None:
    scratch = path.parent / "unfinished"
    scratch.mkdir(exist_ok=True)
    try:
        with (scratch / path.name).open("wb") as file:
            np.save(file, make(scratch), allow_pickle=False)
            file.flush()
            os.fsync(file.fileno())
        for older in path.parent.glob(f"{path.name.partition('_')[0]}_*.npy"):
            older.replace(scratch / older.name)
        (scratch / path.name).replace(path)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def mapped(path: Path) -> Array:
    return np.asarray(np.load(path, mmap_mode="r"))
