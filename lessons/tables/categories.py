"""Reads a column of words: which spellings are one category, and which cells say "missing"."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np

from lessons.kit.text import shorten
from lessons.tables.columns import LONGEST_NAME, MISSING, TextColumn
from lessons.tables.files.grid import fold, tidy_cell
from lessons.tables.table import Column, Notation

WORD = re.compile(r"[^\W\d_]{3}")
SHORT_WORDS = {"no", "ja", "si", "sí", "ok", "on", "up", "да"}
SALES_REGIONS = {"EMEA", "APAC", "LATAM"}


def spelling_key(cell: str, case_matters: bool) -> str:
    """Equal for cells that differ in spaces, a last full stop and, unless it matters, case."""
    text = unicodedata.normalize("NFKC", tidy_cell(cell)) if case_matters else fold(cell)
    return text.rstrip(".")


def as_categories(text: TextColumn, *, exact: bool = False) -> Column:
    """Names each category by its commonest spelling. If `exact`, case matters and NA is a word."""
    cells = list(map(tidy_cell, text.distinct))
    uses: Counter[str] = Counter()
    for cell, count in zip(cells, text.counts.tolist(), strict=True):
        uses[cell] += count
    markers = {cell for cell, missing in zip(cells, text.no_category, strict=True) if missing}
    answers = set(uses) - markers
    answers |= {
        cell
        for cell in markers - {""}
        if fold(cell) not in text.markers and (exact or _is_a_code_too(cell, answers))
    }
    written = Counter({cell: count for cell, count in uses.items() if cell in answers})
    case_matters = exact or _case_matters(written, has_gaps=len(written) < len(uses))
    keys = {cell: spelling_key(cell, case_matters) for cell in written}
    names: dict[str, str] = {}
    for cell, _ in written.most_common():
        names.setdefault(keys[cell], shorten(cell, LONGEST_NAME))
    order = {key: at for at, key in enumerate(sorted(names, key=lambda key: (key.casefold(), key)))}
    values = np.array([order[keys[cell]] if cell in keys else np.nan for cell in cells], float)
    notation = Notation(
        missing=text.markers,
        spellings=[(cell, names[key]) for cell, key in keys.items() if cell != names[key]],
        case_matters=case_matters,
    )
    return Column(text.name, values[text.codes], tuple(names[key] for key in order), notation)


def merged(column: Column) -> list[Sequence[str]]:
    """Returns the spellings that count as another, each with that one."""
    return [pair for pair in column.notation.spellings if shorten(pair[0], LONGEST_NAME) != pair[1]]


def merged_by_case(column: Column) -> bool:
    return any(spelling_key(a, True) != spelling_key(b, True) for a, b in merged(column))


def markers_kept(column: Column) -> list[str]:
    """Returns the categories, such as NA, that would be missing cells elsewhere."""
    return [name for name in column.categories if fold(name) in MISSING]


def _is_a_code_too(marker: str, others: set[str]) -> bool:
    """NA is North America beside EU and AS, and Na is sodium beside Cl and Fe."""
    if marker.lower() != "na":
        return False
    alike = [
        cell
        for cell in others
        if cell.isalpha() and list(map(str.isupper, cell)) == list(map(str.isupper, marker))
    ]
    words = {cell.lower() for cell in others} <= SHORT_WORDS
    return (2 * len(alike) > len(others) and not words) or bool(others & SALES_REGIONS)


def _case_matters(uses: Counter[str], has_gaps: bool) -> bool:
    """Spots codes such as CM7 and Cm7. Careless typing gives lower case, or gives it seldom."""
    groups = defaultdict(list)
    for cell in uses:
        groups[cell.casefold().rstrip(".")].append(cell)
    for key, cells in groups.items():
        if len(cells) == 1:
            continue
        spellings: Counter[str] = Counter()
        for cell in cells:
            spellings[cell.rstrip(".")] += uses[cell]
        common = [each for each, n in spellings.items() if n >= max(3, 0.1 * spellings.total())]
        is_code = not WORD.search(key) and key not in SHORT_WORDS
        if is_code and sum(not each.islower() for each in common) > 1:
            return True
        if len(groups) == 1 and not has_gaps:  # merging would leave nothing to tell rows apart
            return is_code or len(common) > 1
    return False
