"""Gets the word vectors, and keeps one converted copy that every worker maps into memory."""

import hashlib
import os
import shutil
from collections.abc import Mapping
from pathlib import Path

import numpy as np
from filelock import FileLock

from engine.arrays import Array
from engine.embeddings.vectors import unit
from lessons.embeddings_3d.vector_file import read_vectors
from lessons.kit.lab import Download, DownloadFailed, Host

SETTING = "word_vectors"
MODEL = "sentence-transformers/all-MiniLM-L6-v2"
REVISION = "1110a243fdf4706b3f48f1d95db1a4f5529b4d41"
TABLE = "embeddings.word_embeddings.weight"


def download_vectors(folder: Path) -> dict[str, Array]:
    """Downloads into the folder. The client draws its progress bars on standard error."""
    from huggingface_hub import hf_hub_download
    from safetensors import safe_open

    try:
        listing = Path(hf_hub_download(MODEL, "vocab.txt", revision=REVISION, cache_dir=folder))
        weights = hf_hub_download(MODEL, "model.safetensors", revision=REVISION, cache_dir=folder)
        tokens = listing.read_text(encoding="utf-8").removesuffix("\n").split("\n")
        with safe_open(weights, framework="numpy") as tensors:
            rows = list(zip(tokens, tensors.get_tensor(TABLE), strict=True))
    except Exception as error:  # the client, its HTTP library and safetensors share no base class
        raise DownloadFailed(
            f"Could not download {MODEL} from the Hugging Face hub. Check the connection, or set "
            f"CHALKNET_WORD_VECTORS to a GloVe or word2vec text file. The cause: {error}"
        ) from error
    # The other rows are for word endings (##ing), punctuation and single foreign characters.
    return {token: row for token, row in rows if token.isascii() and token.isalpha()}


def copy_path(host: Host) -> Path:
    """A host's file gets a new copy whenever it changes."""
    folder = host.data_dir / "word-vectors"
    if (source := host.chosen.get(SETTING)) is None:
        return folder / f"{MODEL.rpartition('/')[2]}.npy"
    try:
        version = f"{source.stat().st_size}-{source.stat().st_mtime_ns}"
    except OSError:
        version = "missing"
    return folder / f"{hashlib.sha256(os.fsencode(source)).hexdigest()[:12]}_{version}.npy"


def is_ready(host: Host) -> bool:
    return os.path.isfile(copy_path(host))  # noqa: PTH113 (Path.is_file can raise)


def fetch(host: Host) -> None:
    path = copy_path(host)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(path.parent / "lock"):
            if not path.is_file():  # another process may have made it while this one waited
                _convert(host, path)
    except OSError as error:
        raise DownloadFailed(f"Could not keep the vectors in {path.parent}: {error}") from error


def _convert(host: Host, path: Path) -> None:
    scratch = path.parent / "unfinished"
    scratch.mkdir(exist_ok=True)
    try:
        source = host.chosen.get(SETTING)
        table = read_vectors(source) if source else download_vectors(scratch)
        with (scratch / path.name).open("wb") as file:
            np.save(file, _records(table), allow_pickle=False)
            file.flush()
            os.fsync(file.fileno())
        for older in path.parent.glob(f"{path.name.partition('_')[0]}_*.npy"):
            older.replace(scratch / older.name)
        (scratch / path.name).replace(path)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def _records(table: Mapping[str, Array]) -> Array:
    """Words and vectors share one array, so that neither can be saved without the other."""
    size = len(next(iter(table.values())))
    layout = [("word", f"U{max(map(len, table))}"), ("vector", np.float32, (size,))]
    return np.fromiter(((word, unit(vector)) for word, vector in table.items()), layout, len(table))


DOWNLOAD = Download("the word vectors", SETTING, is_ready, fetch)
