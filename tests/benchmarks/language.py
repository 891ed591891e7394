"""distilgpt2 in the engine against the transformers library on PyTorch, on one thread."""

from pathlib import Path

import numpy as np
import torch
from threadpoolctl import threadpool_limits

from engine.transformer.network import forward, logits
from lessons.kit.lab import Host, fetch_missing
from lessons.language_lab.distilgpt2 import language_model
from lessons.language_lab.download import DISTILGPT2
from tests.benchmarks.measure import milliseconds, report, side_by_side
from tests.support.gpt2 import reference_gpt2

HOST = Host(Path(".pytest_cache/d/downloads"))  # where the tests keep theirs


def main():
    torch.set_num_threads(1)
    threadpool_limits(1)
    fetch_missing([DISTILGPT2], HOST)
    model, (_, reference) = language_model(HOST).transformer, reference_gpt2(HOST.data_dir)

    def tokens(seed):
        return np.random.default_rng(seed).integers(50_000, size=(1, 16))

    with torch.inference_mode():
        mine, theirs = side_by_side(
            lambda seed: logits(model, forward(model, tokens(seed)).outputs),
            lambda seed: reference(torch.from_numpy(tokens(seed))),
            rounds=15,
        )
    work = "distilgpt2, logits of 16 tokens: transformers' time"
    report(work, mine / theirs, at_most=1.25, detail=milliseconds(mine, theirs))
