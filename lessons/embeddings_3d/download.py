"""Makes one copy of the word vectors, which every worker maps into memory."""

import hashlib
import os
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from engine.arrays import Array
from engine.embeddings.vectors import unit
from lessons.embeddings_3d.vector_file import read_vectors
from lessons.kit.ask.model import MODEL, token_rows
from lessons.kit.copies import is_whole, keep_copy
from lessons.kit.lab import Download, Host

SETTING = "word_vectors"


def copy_path(host: Host) -> Path:
    """Returns where the copy is kept. The name changes whenever a host's own file does."""
    folder = host.data_dir / "word-vectors"
    if (source := host.chosen.get(SETTING)) is None:
        return folder / f"{MODEL.rpartition('/')[2]}.npy"
    try:
        version = f"{source.stat().st_size}-{source.stat().st_mtime_ns}"
    except OSError:
        version = "missing"
    return folder / f"{hashlib.sha256(os.fsencode(source)).hexdigest()[:12]}_{version}.npy"


def is_ready(host: Host) -> bool:
    return is_whole(copy_path(host))


def fetch(host: Host) -> None:
    keep_copy(copy_path(host), lambda scratch: _records(_vectors(host)))


def _vectors(host: Host) -> Mapping[str, Array]:
    if source := host.chosen.get(SETTING):
        return read_vectors(source)
    # The other rows are for word endings (##ing), punctuation and single foreign characters.
    return {
        word: row for word, row in token_rows(host).items() if word.isascii() and word.isalpha()
    }


def _records(table: Mapping[str, Array]) -> Array:
    """Packs words and vectors into one array, so that neither is saved without the other."""
    size = len(next(iter(table.values())))
    layout = [("word", f"U{max(map(len, table))}"), ("vector", np.float32, (size,))]
    return np.fromiter(((word, unit(vector)) for word, vector in table.items()), layout, len(table))


DOWNLOAD = Download(
    "the word vectors",
    SETTING,
    is_ready,
    fetch,
    has_files=lambda host: os.path.lexists(copy_path(host)),
)
