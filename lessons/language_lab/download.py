"""Gets distilgpt2, and keeps its weights as one flat row that every worker maps into memory."""

import hashlib
import os
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from engine.transformer.parameters import Architecture
from lessons.kit.copies import bytes_so_far, is_whole, keep_file, passes
from lessons.kit.hub import model_folder
from lessons.kit.lab import Download, DownloadFailed, Host

SETTING = "language_model"
MODEL = "distilbert/distilgpt2"
REVISION = "2290a62682d06624634c1f46a6ad5be0f47f38aa"
ARCHITECTURE = Architecture(vocabulary=50257, context=1024, width=768, heads=12, layers=6)

TOKENIZER, TENSORS, WEIGHTS = "tokenizer.json", "model.safetensors", "weights.float32"
SHA256 = {
    TOKENIZER: "8414cab924d8b9b33013f0d221c5862f365ee9be39c5c2bfae8a5a9e970478a6",
    TENSORS: "e1ff18884359fe8beb795a5f414feb85a6ce3d929ad019c0d958c039d2b94a1b",
}
BYTES = 354_179_669
# GPT-2's names for the parts of a Block, in the same order.
BLOCK = ("ln_1", "attn.c_attn", "attn.c_proj", "ln_2", "mlp.c_fc", "mlp.c_proj")


def folder_of(host: Host) -> Path:
    return host.data_dir / "language-model" / f"distilgpt2-{REVISION[:8]}"


def is_ready(host: Host) -> bool:
    folder = folder_of(host)
    return passes(folder / WEIGHTS, _has_every_weight) and is_whole(folder / TOKENIZER)


def _has_every_weight(path: Path) -> bool:
    return path.stat().st_size == 4 * ARCHITECTURE.parameter_count


def fetch(host: Host) -> None:
    def write(file: BinaryIO, scratch: Path) -> None:
        with model_folder(host, SETTING, MODEL, REVISION, SHA256, scratch) as source:
            _check(source)
            shutil.copyfile(source / TOKENIZER, folder_of(host) / TOKENIZER)
            file.writelines(_flat_row(source / TENSORS))

    keep_file(folder_of(host) / WEIGHTS, write, lambda: is_ready(host))


def _check(source: Path) -> None:
    """Verifies the files' checksums, since the lessons quote this very model's results."""
    for name, wanted in SHA256.items():
        with (source / name).open("rb") as file:
            if hashlib.file_digest(file, "sha256").hexdigest() != wanted:
                raise DownloadFailed(f"{source / name} isn't that of {MODEL} at {REVISION}.")


def _flat_row(path: Path) -> Iterator[bytes]:
    """Yields the numbers in a Transformer's order, a tensor at a time to spare memory."""
    from safetensors import safe_open

    layers = [f"h.{layer}.{part}" for layer in range(ARCHITECTURE.layers) for part in BLOCK]
    with safe_open(path, framework="numpy") as tensors:
        for table in ("wte", "wpe"):
            yield tensors.get_tensor(f"transformer.{table}.weight").tobytes()
        for part in (*layers, "ln_f"):
            # GPT-2 keeps a layer's weights as (inputs, outputs).
            yield tensors.get_tensor(f"transformer.{part}.weight").T.tobytes()
            yield tensors.get_tensor(f"transformer.{part}.bias").tobytes()


DISTILGPT2 = Download(
    "the language model",
    SETTING,
    is_ready=is_ready,
    fetch=fetch,
    has_files=lambda host: os.path.lexists(folder_of(host) / WEIGHTS),
    share_done=lambda host: bytes_so_far(folder_of(host) / WEIGHTS) / BYTES,
)
