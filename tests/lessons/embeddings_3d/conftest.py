import numpy as np
import pytest

from lessons.catalog import built_in
from lessons.embeddings_3d.vocabulary import vocabulary_of
from lessons.kit.lab import Host
from lessons.kit.script.walk import Walker


@pytest.fixture
def learner(ready, host):
    """On the real vectors."""
    return Walker(ready(built_in().lessons["embeddings-3d"]), host)


@pytest.fixture
def vocabulary(learner):
    return vocabulary_of(learner.host)


@pytest.fixture
def host_with(tmp_path):
    """A host who names a file with random vectors for these words."""

    def write(words):
        rows = np.random.default_rng(0).normal(size=(len(words), 6)).round(4)
        lines = (" ".join([word, *map(str, row)]) for word, row in zip(words, rows, strict=True))
        (tmp_path / "vectors.txt").write_text("\n".join(lines), encoding="utf-8")
        return Host(tmp_path / "data", {"word_vectors": tmp_path / "vectors.txt"})

    return write
