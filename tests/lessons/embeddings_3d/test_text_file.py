import gzip

import numpy as np
import pytest

from lessons.embeddings_3d import vector_file
from lessons.embeddings_3d.vector_file import read_vectors
from lessons.kit.lab import DownloadFailed

CLEAN = "king 1 2 0.5\nqueen 1 -2 0.5\ncafé 0 1e-2 3\nman 4 2 0\n"
EXPECTED = {"king": [1, 2, 0.5], "queen": [1, -2, 0.5], "café": [0, 0.01, 3], "man": [4, 2, 0]}


@pytest.fixture
def read(tmp_path):
    def write_and_read(content, name="vectors.txt"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        table = read_vectors(tmp_path / name)
        return {word: vector.astype(float).round(6).tolist() for word, vector in table.items()}

    return write_and_read


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        "4 3\n" + CLEAN,
        "3000000 3\n" + CLEAN,  # the start of a larger file
        "\ufeff" + CLEAN,
        "\ufeff4 3\r\n" + CLEAN.replace("\n", " \r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(" ", "\t"),
        "\n" + CLEAN.replace("\n", "\n\n").replace(" ", "  ").rstrip(),
        CLEAN.replace("é", "e\u0301"),
        CLEAN.title(),
        "King 9 9 9\n" + CLEAN + "QUEEN 9 9 9\nman 9 9 9\n",
        "</s> 1 1 1\n" + CLEAN + ". . . 1 2 3\nat a@b.c 1 2 3\n\xa0 1 2 3\n7 1 2 3\npad 0 0 0",
    ],
)
def test_files_as_people_have_them(read, content):
    assert read(content) == EXPECTED


def test_a_gzipped_file(read):
    assert read(gzip.compress(CLEAN.encode()), "cc.vec.gz") == EXPECTED


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "fewer than 4 words"),
        (CLEAN + "dog 1 2", "line 5 has 2 numbers"),
        (CLEAN + "dog 1 2 3 4", "line 5 has 4 numbers"),
        (CLEAN + "dog 1 nan 3", "line 5 has a number that is missing"),
        (CLEAN + "dog 1 1e60 3", "far too large"),
        (CLEAN.replace(".", ","), "line 1 has '0,5'"),
        (CLEAN.replace(" ", ","), "line 1 should hold a word"),
        (CLEAN.encode("utf-16"), "isn't UTF-8"),
        ((CLEAN + "größe 1 2 3").encode("cp1252"), "isn't UTF-8"),
        (b"1 3\nking " + np.float32([1, 2, -3]).tobytes(), "text format"),
    ],
)
def test_the_message_names_the_cause(read, content, cause):
    with pytest.raises(DownloadFailed, match=cause):
        read(content)


@pytest.mark.parametrize("word", ["猫猫猫".encode()[:-1], "café".encode()[:-1]])
def test_a_word_cut_within_a_letter_is_left_out_and_logged(read, caplog, word):
    assert read(b"5 3\n" + word + b" 1 2 3\n" + CLEAN.encode()) == EXPECTED
    assert "line 2 " in caplog.text


def test_the_rest_of_a_huge_file_is_not_read(read, monkeypatch):
    monkeypatch.setattr(vector_file, "MOST_WORDS", 4)
    assert read(CLEAN + "dog 1 2 3\nnever read\n") == EXPECTED


def test_an_alphabetical_file_is_not_cut_short(read, monkeypatch):
    monkeypatch.setattr(vector_file, "MOST_WORDS", 25)
    with pytest.raises(DownloadFailed, match="alphabetical"):
        read("".join(f"{letter} 1 2\n" for letter in "abcdefghijklmnopqrstuvwxyz"))


@pytest.mark.parametrize(
    ("name", "no_header"), [("test_glove.txt", True), ("toy-model.vec", False)]
)
def test_real_files_read_as_gensim_reads_them(name, no_header, pytestconfig):
    path = pytestconfig.rootpath / pytest.importorskip("gensim.test.utils").datapath(name)
    load = pytest.importorskip("gensim.models").KeyedVectors.load_word2vec_format
    oracle, table = load(path, no_header=no_header), read_vectors(path)
    plain = [word for word in oracle.index_to_key if word.isalpha() and word.islower()]
    assert len(plain) > 10
    np.testing.assert_array_equal([table[word] for word in plain], oracle[plain])
