"""The list that the small models learn from: the bundled names, or a learner's own."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np

from engine.transformer.training import Batch, batch_of
from lessons.kit.commands.values import Upload
from lessons.kit.data import first_names
from lessons.kit.lab import Turn
from lessons.kit.reply import Refusal
from lessons.kit.text import quoted
from lessons.language_lab.writing import is_decent
from lessons.next_word.state import NextWordState
from lessons.tables.files import read_grids
from lessons.tables.files.grid import tidy_cell

EDGE = "•"  # token 0, which stands before a name's first letter and after its last
FEWEST, MOST, LONGEST, MOST_LETTERS = 20, 10_000, 20, 60
MOST_HELD_OUT = 1000


class NameList:
    """Names and their alphabet. The held-out fifth is the same for every seed and model."""

    def __init__(self, names: Sequence[str]) -> None:
        self.names = list(names)
        self.alphabet = EDGE + "".join(sorted(set("".join(names))))
        self.longest = max(map(len, names))
        shuffled = [names[row] for row in np.random.default_rng(0).permutation(len(names))]
        cut = min(MOST_HELD_OUT, len(names) // 5)
        self.held_out, self.training = shuffled[:cut], shuffled[cut:]

    def encode(self, name: str) -> list[int]:
        return [0, *map(self.alphabet.index, name), 0]

    @cached_property
    def training_texts(self) -> list[list[int]]:
        return list(map(self.encode, self.training))

    @cached_property
    def measured(self) -> tuple[Batch, Batch]:
        """The training and held-out batches that losses are measured on. The first is a sample."""
        held_out = list(map(self.encode, self.held_out))
        return batch_of(self.training_texts[:MOST_HELD_OUT]), batch_of(held_out)


@cache
def bundled() -> NameList:
    return NameList([name for name in first_names() if is_decent(name)])


def list_of(turn: Turn[NextWordState], state: NextWordState) -> NameList:
    if own := state.own_in_use:
        return NameList(turn.arrays.get(own.reference)["entries"].tolist())
    return bundled()


class Sorted(NamedTuple):
    """A learner's entries, by what became of them."""

    kept: list[str]
    repeats: int
    unfit: list[str]  # too long, or not made of letters
    rude: int


def entries_typed(text: str) -> list[str]:
    """Splits at commas, semicolons or line breaks or, if there are none, at spaces."""
    parts = re.split(r"[,;，、،\n]", text)
    return parts if len(parts) > 1 else text.split()


def entries_in(upload: Upload) -> list[str]:
    grid, *others = read_grids(upload)
    if others:
        raise Refusal(f"{quoted(upload.name)} has several sheets. Save only the one with the list.")
    rows = {
        number: cells
        for number, row in enumerate(grid.rows, 1)
        if (cells := [cell for cell in row if tidy_cell(cell)])
    }
    if len(rows) == 1:
        return next(iter(rows.values()))
    for number, cells in rows.items():
        if len(cells) > 1 and grid.separator != " ":
            raise Refusal(
                f"Row {number:,} has {len(cells)} cells, starting with {quoted(cells[0])}. I need "
                "one entry on each line, so keep just one column."
            )
    return [" ".join(cells) for cells in rows.values()]


def sort_out(entries: Iterable[str]) -> Sorted:
    """Keeps each usable entry once, in small letters. Refuses a list that is too short or long."""
    tidied = (tidy_cell(entry).lower().replace("’", "'") for entry in entries)
    given = [entry for entry in tidied if entry]
    different = sorted(set(given))
    if len(different) > MOST:
        raise Refusal(f"That list has {len(different):,} entries, and the limit is {MOST:,}.")
    decent = list(filter(is_decent, different))
    kept = list(filter(_is_name, decent))
    if len(kept) < FEWEST:
        raise Refusal(
            f"I can use {len(kept)} different entries of that list, and need at least {FEWEST}. "
            f"An entry has up to {LONGEST} letters, and no digits. Hundreds work best."
        )
    if (letters := len(set("".join(kept)))) > MOST_LETTERS:
        raise Refusal(f"That list uses {letters} different letters. The limit is {MOST_LETTERS}.")
    unfit = [entry for entry in decent if not _is_name(entry)]
    return Sorted(kept, len(given) - len(different), unfit, len(different) - len(decent))


def _is_name(entry: str) -> bool:
    letters = [char for char in entry if char not in " -'."]
    are_letters = all(unicodedata.category(char)[0] in "LM" for char in letters)
    return are_letters and bool(letters) and len(entry) <= LONGEST
