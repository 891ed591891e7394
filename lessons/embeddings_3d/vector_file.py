"""Reads a GloVe, word2vec or fastText text file: on each line, a word and then its numbers."""

import gzip
import logging
import re
import zlib
from collections.abc import Iterable, Iterator
from itertools import pairwise
from pathlib import Path

import numpy as np

from engine.arrays import Array
from lessons.kit.lab import DownloadFailed
from lessons.kit.words import is_word, standard

log = logging.getLogger(__name__)

# Such files list the commonest words first, so the rest of a huge one is never read.
MOST_WORDS = 50_000
FEWEST_WORDS = 4
SIZES = range(2, 1025)
HEADER = re.compile(r"\d+[ \t]+\d+")
NOT_UTF8 = "it isn't UTF-8 text. Unpack it, or save it as UTF-8 in word2vec's text format"
BAD_BYTE = re.compile("[\udc80-\udcff]")
# word2vec cuts a long word at a number of bytes, which may be within a letter.
CUT_WORD = re.compile("[^\udc80-\udcff]*[\udcc2-\udcf4][\udc80-\udcbf]{0,2}")


def read_vectors(path: Path) -> dict[str, Array]:
    opener = gzip.open if path.suffix.lower() == ".gz" else open
    try:
        with opener(path, "rt", encoding="utf-8-sig", errors="surrogateescape") as lines:
            return _commonest(_rows(lines))
    except (OSError, EOFError, zlib.error, ValueError) as error:
        cause = getattr(error, "strerror", None) or str(error)
    raise DownloadFailed(f"CHALKNET_WORD_VECTORS names {path}, which can't be used: {cause}.")


def _rows(lines: Iterable[str]) -> Iterator[tuple[str, Array]]:
    size = 0
    for number, line in enumerate(lines, 1):
        if not line.strip() or (not size and HEADER.fullmatch(line.strip())):
            continue
        # Not split(): in published files, a no-break space can be a word or part of one.
        word, *fields = filter(None, line.rstrip("\n").replace("\t", " ").split(" "))
        if BAD_BYTE.search(line):
            if not (CUT_WORD.fullmatch(word) and all(map(_is_number, fields))):
                raise ValueError(NOT_UTF8)
            log.warning("Left out line %d of the word vectors: its word is cut short", number)
            continue
        size = size or len(fields)
        if size not in SIZES:
            raise ValueError(
                f"line {number} should hold a word and {SIZES[0]} to {SIZES[-1]:,} numbers, "
                "with spaces between them"
            )
        if not is_word(word) or (len(fields) > size and not _is_number(fields[0])):
            continue  # punctuation, a number or a phrase
        if len(fields) != size:
            raise ValueError(
                f"line {number} has {len(fields)} numbers, where the first word has {size}"
            )
        yield word, _vector(fields, number)


def _vector(fields: list[str], line: int) -> Array:
    try:
        vector = np.array(fields, dtype=float)
    except ValueError:
        bad = next(field for field in fields if not _is_number(field))
        raise ValueError(f"line {line} has {bad[:30]!r} where a number should be") from None
    if not (np.abs(vector) < 1e15).all():
        raise ValueError(f"line {line} has a number that is missing (nan) or far too large")
    return vector.astype(np.float32)


def _is_number(field: str) -> bool:
    try:
        float(field)
    except ValueError:
        return False
    return True


def _commonest(rows: Iterator[tuple[str, Array]]) -> dict[str, Array]:
    """Keeps the first MOST_WORDS words. Of several spellings, it prefers the lower-case one."""
    table: dict[str, Array] = {}
    settled: set[str] = set()
    for written, vector in rows:
        word = standard(written)
        if not vector.any() or word in settled:  # a row of zeros is padding, with no direction
            continue
        if word not in table and len(table) == MOST_WORDS:
            _refuse_alphabetical(list(table))
            break
        if written == written.lower():
            settled.add(word)
            table[word] = vector
        table.setdefault(word, vector)
    if len(table) < FEWEST_WORDS:
        raise ValueError(f"it has vectors for fewer than {FEWEST_WORDS} words")
    return table


def _refuse_alphabetical(words: list[str]) -> None:
    """Raises ValueError for a sorted file, whose first words aren't its commonest."""
    if sum(first < second for first, second in pairwise(words)) > 0.95 * len(words):
        raise ValueError(
            f"it has over {MOST_WORDS:,} words in alphabetical order, and only the first "
            f"{MOST_WORDS:,} are kept. Put the commonest words first"
        )
