"""Fetches a model from the Hugging Face hub, and keeps it so that no process sees half of it."""

import os
import shutil
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path

from filelock import FileLock

from lessons.kit.lab import DownloadFailed


def fetch_files(model: str, revision: str, names: Iterable[str], folder: Path, mend: str) -> None:
    """Downloads the files into the folder. `mend` tells the host what else they could do.

    The client draws its progress bars on standard error.
    """
    from huggingface_hub import hf_hub_download

    try:
        for name in names:
            hf_hub_download(model, name, revision=revision, local_dir=folder)
    except Exception as error:  # the client and its HTTP library share no base class
        raise DownloadFailed(
            f"Could not download {model} from the Hugging Face hub. Check the connection, or "
            f"{mend}. The cause: {error}"
        ) from error


def make_once(folder: Path, fill: Callable[[Path, Path], None]) -> None:
    """Makes the folder with fill(new folder, scratch folder), unless another process has.

    It gets its name only when it is whole. The scratch folder is for the downloads.
    """
    unfinished = _unfinished(folder)
    new, scratch = unfinished / "new", unfinished / "scratch"
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{folder}.lock"):
            if folder.is_dir():
                return
            shutil.rmtree(unfinished, ignore_errors=True)  # left by a process that was killed
            try:
                new.mkdir(parents=True)
                scratch.mkdir()
                fill(new, scratch)
                for path in new.iterdir():
                    with path.open("r+b") as file:
                        os.fsync(file.fileno())
                new.replace(folder)
            finally:
                shutil.rmtree(unfinished, ignore_errors=True)
    except OSError as error:
        raise DownloadFailed(f"Could not make {folder}: {error}") from error


def bytes_fetched(folder: Path) -> int:
    """How much make_once has downloaded so far, in this process or another."""
    total = 0
    with suppress(OSError):  # files are renamed and removed meanwhile
        for path in (_unfinished(folder) / "scratch").rglob("*"):
            total += path.stat().st_size
    return total


def _unfinished(folder: Path) -> Path:
    return folder.with_name(f"{folder.name}.unfinished")
