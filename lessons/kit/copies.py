"""Arrays that are made once in the data folder, for every worker to map into memory."""

import json
import os
import shutil
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import BinaryIO

import numpy as np
from filelock import FileLock

from engine.arrays import Array
from lessons.kit.lab import DownloadFailed

SCRATCH = "unfinished"
SPARE_BYTES = 100 * 2**20  # with less free, the database needs the room more than a retry does


def is_whole(*paths: Path) -> bool:
    """Tells whether these .npy and .json files are there, and none is damaged."""
    return all(passes(path, _parses) for path in paths)


def passes(path: Path, check: Callable[[Path], bool]) -> bool:
    """Tells whether the file passes the check, which is cached until the file changes."""
    try:
        found = path.stat()
        return _cached_check(check, path, (found.st_ino, found.st_size, found.st_mtime_ns))
    except OSError:
        return False


@lru_cache(maxsize=128)
def _cached_check(check: Callable[[Path], bool], path: Path, version: object) -> bool:
    recorded = _checksum_file(path)
    return (not recorded.exists() or recorded.read_bytes() == _checksum(path)) and check(path)


def _checksum_file(path: Path) -> Path:
    """Returns the path of the file's checksum. Files from 0.2.0 or from a host have none."""
    return path.with_name(f".{path.name}.crc")


def _checksum(path: Path) -> bytes:
    total = 0
    with path.open("rb") as file:
        while chunk := file.read(2**20):
            total = zlib.crc32(chunk, total)
    return b"%08x" % total


def _parses(path: Path) -> bool:
    try:
        if path.suffix == ".json":
            json.loads(path.read_bytes())
        else:
            mapped(path)
    except (ValueError, EOFError):
        return False
    return True


def keep_copy(path: Path, make: Callable[[Path], Array], *beside: Path) -> None:
    """Saves the array, as keep_file does. `make` gets a scratch folder, and writes `beside`."""

    def write(file: BinaryIO, scratch: Path) -> None:
        np.save(file, make(scratch), allow_pickle=False)

    keep_file(path, write, lambda: is_whole(path, *beside))


def keep_file(
    path: Path, write: Callable[[BinaryIO, Path], None], is_ready: Callable[[], bool]
) -> None:
    """Writes the file, whole or not at all, unless it is ready.

    `write` gets a scratch folder too, which keeps what a failed try has left there.
    A file named NAME_VERSION.npy replaces the other versions of NAME.
    """
    try:
        if is_ready():
            return
        path.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(path.parent / "lock"):
            if not is_ready():  # another process may have made it while this one waited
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
    scratch, is_saved = path.parent / SCRATCH, False
    scratch.mkdir(exist_ok=True)
    try:
        with (scratch / path.name).open("wb") as file:
            write(file, scratch)
            file.flush()
            os.fsync(file.fileno())
        for older in {*path.parent.glob(f"{path.name.partition('_')[0]}_*.npy")} - {path}:
            older.replace(scratch / older.name)
            _checksum_file(older).unlink(missing_ok=True)
        _checksum_file(path).write_bytes(_checksum(scratch / path.name))
        (scratch / path.name).replace(path)
        is_saved = True
    finally:
        (scratch / path.name).unlink(missing_ok=True)
        if is_saved or shutil.disk_usage(scratch).free < SPARE_BYTES:
            shutil.rmtree(scratch, ignore_errors=True)


def mapped(path: Path) -> Array:
    return np.asarray(np.load(path, mmap_mode="r"))
