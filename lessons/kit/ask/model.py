"""Gets the sentence model, and runs it. Its word rows are also the default word vectors."""

import json
import os
import shutil
from collections.abc import Sequence
from functools import lru_cache
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from engine.arrays import Array
from engine.embeddings.sentences import WORD_TABLE, encode
from lessons.kit.copies import is_whole, keep_copy, mapped
from lessons.kit.hub import model_folder
from lessons.kit.lab import Download, DownloadFailed, Host

if TYPE_CHECKING:
    from tokenizers import Tokenizer

SETTING = "sentence_model"
MODEL = "sentence-transformers/all-MiniLM-L6-v2"
REVISION = "1110a243fdf4706b3f48f1d95db1a4f5529b4d41"
FILES = TOKENS, WEIGHTS = "tokenizer.json", "model.safetensors"
HEADS = 12
AT_ONCE = 32  # sentences


def copy_path(host: Host) -> Path:
    return host.data_dir / "sentence-model" / f"{MODEL.rpartition('/')[2]}.npy"


def is_ready(host: Host) -> bool:
    return is_whole(copy_path(host), copy_path(host).with_name(TOKENS))


def may_fetch_unasked(host: Host) -> bool:
    """Tells whether the bot may download it: not if the host brought only word vectors."""
    return SETTING in host.chosen or "word_vectors" not in host.chosen


def fetch(host: Host) -> None:
    path = copy_path(host)
    keep_copy(path, lambda scratch: _convert(host, scratch), path.with_name(TOKENS))


def _convert(host: Host, scratch: Path) -> Array:
    """Keeps the tokenizer, and returns all the weights as one record."""
    try:
        with model_folder(host, SETTING, MODEL, REVISION, FILES, scratch) as source:
            record = _as_record(source / WEIGHTS)
            _vocabulary(source / TOKENS)
    except Exception as error:  # the errors of safetensors and json share no base class
        raise DownloadFailed(
            f"Could not get {MODEL} from {host.chosen.get(SETTING, 'the hub')}. For word vectors "
            f"alone, CHALKNET_WORD_VECTORS will do. {error}"
        ) from error
    shutil.copyfile(source / TOKENS, copy_path(host).with_name(TOKENS))
    return record


def _as_record(weights: Path) -> Array:
    from safetensors import safe_open

    with safe_open(weights, framework="numpy") as tensors:
        names = dict.fromkeys([WORD_TABLE, *tensors.keys()])
        layout = [(name, "f4", tuple(tensors.get_slice(name).get_shape())) for name in names]
        record = np.zeros(1, layout)
        for name in names:
            record[name] = tensors.get_tensor(name)
    return record


def _vocabulary(path: Path) -> dict[str, int]:
    return json.loads(path.read_bytes())["model"]["vocab"]


def token_rows(host: Host) -> dict[str, Array]:
    """Returns each token's input vector, and fetches the model if it has to."""
    fetch(host)
    table = mapped(copy_path(host))[WORD_TABLE][0]
    vocabulary = _vocabulary(copy_path(host).with_name(TOKENS))
    return {token: table[row] for token, row in sorted(vocabulary.items(), key=itemgetter(1))}


def sentence_vectors(host: Host, sentences: Sequence[str]) -> Array:
    """Returns a unit vector for each sentence. The weights are mapped only during the call."""
    record, tokenizer = mapped(copy_path(host)), tokenizer_of(copy_path(host))
    weights = {name: record[name][0] for name in record.dtype.names or ()}
    tokens = [tokenizer.encode(each).ids for each in sentences]
    vectors = np.empty((len(tokens), weights[WORD_TABLE].shape[1]), np.float32)
    by_length = sorted(range(len(tokens)), key=lambda row: len(tokens[row]))
    for _, group in groupby(by_length, lambda row: len(tokens[row])):
        alike = list(group)
        for start in range(0, len(alike), AT_ONCE):
            rows = alike[start : start + AT_ONCE]
            vectors[rows] = encode(weights, np.array([tokens[row] for row in rows]), HEADS)
    return vectors


@lru_cache(maxsize=1)
def tokenizer_of(copy: Path) -> "Tokenizer":
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(str(copy.with_name(TOKENS)))
    tokenizer.no_padding()
    return tokenizer


SENTENCE_MODEL = Download(
    "the sentence model",
    SETTING,
    is_ready,
    fetch,
    has_files=lambda host: os.path.lexists(copy_path(host)),
)
