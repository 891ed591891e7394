"""Names the columns and finds them by name, and sets aside rows such as notes and totals."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import compress

import numpy as np

from engine.arrays import Array
from lessons.kit.reply import Refusal
from lessons.kit.text import shorten, told_apart
from lessons.tables.columns import LONGEST_NAME, MISSING, TextColumn, read_number
from lessons.tables.doubts import NO_GROUP
from lessons.tables.files.body import TextTable, same_name
from lessons.tables.files.grid import fold

SUMMARY = re.compile(
    r"((grand )?totals?|totale|totaal|sum|summe|suma|soma|gesamt|итого|合計|合计"
    r"|average|avg|mean|median|mittelwert|durchschnitt|moyenne|promedio|média):?"
)
SUBTOTAL = re.compile(r"(sub-?total|sous-total|zwischensumme|.+ total|.+ ergebnis):?")
FIRST_ROWS, LAST_ROWS = 2, 6
# Fewer numbers could add up by chance.
FEWEST_SUMMED = 8
# An empty cell says something only in a column that has a smaller share of them than this.
SELDOM_EMPTY = 0.3
ROUNDING = 1e-3


class NoSuchColumn(Exception):
    def __init__(self, name: str) -> None:
        self.name = name


def columns_named(typed: str | None, header: Sequence[str], *, strict: bool = True) -> set[int]:
    """Takes names whole or as a reply shortens them, with commas between. One may have commas."""
    names = column_names(list(header))
    spellings = (header, told_apart(names), names)
    places = {same_name(name): at for each in spellings for at, name in enumerate(each) if name}
    found, rest = set[int](), typed or ""
    while rest := rest.lstrip(",; "):
        ends = [comma.start() for comma in re.finditer("[,;]|$", rest)]
        if not (end := max((at for at in ends if same_name(rest[:at]) in places), default=0)):
            if strict:
                raise NoSuchColumn(rest[: ends[0]])
            break
        name = rest[:end].strip()
        found.add(names.index(name) if name in names else places[same_name(name)])
        rest = rest[end:]
    return found


def group_named(typed: str, header: Sequence[str]) -> int | None:
    if same_name(typed) == NO_GROUP:
        return None
    if len(places := columns_named(typed, header)) != 1:
        raise Refusal(f"`group` takes the name of one column, or `{NO_GROUP}`.")
    return places.pop()


def example_columns(
    table: TextTable, markers: Sequence[str] = ()
) -> tuple[list[TextColumn], list[int]]:
    """Returns the columns of the rows that are examples, and the numbers of the other rows."""
    notes = _note_rows(table)
    places = [place for place in range(len(table.rows)) if place not in notes]
    columns = _text_columns(table, places, markers)
    _refuse_a_second_table(columns)
    if totals := {places[each] for each in summary_rows(columns)}:
        columns = _text_columns(table, [place for place in places if place not in totals], markers)
    return columns, [table.row_numbers[place] for place in sorted(notes | totals)]


def rows_not_to_predict(table: TextTable) -> set[int]:
    """Finds the places of notes and totals. A row to predict may have just one value."""
    width = len(table.header)

    def is_one_value(row: list[str]) -> bool:
        return row.count("") >= width - 1 and (width < 3 or any(map(_is_number, row)))

    notes = {place for place in _note_rows(table) if not is_one_value(table.rows[place])}
    if not (places := [place for place in range(len(table.rows)) if place not in notes]):
        return set()
    return notes | {places[each] for each in summary_rows(_text_columns(table, places, ()))}


def _text_columns(table: TextTable, places: list[int], markers: Sequence[str]) -> list[TextColumn]:
    if not places:
        raise Refusal("The table has no rows with both a target and something to predict it from.")
    numbers = [table.row_numbers[place] for place in places]
    texts = zip(*(table.rows[place] for place in places), strict=True)
    return [
        TextColumn(*each, numbers, markers)
        for each in zip(column_names(table.header), texts, strict=True)
    ]


def _refuse_a_second_table(columns: list[TextColumn]) -> None:
    """Refuses a header after a gap: words in every column of numbers that it reaches."""
    numeric = [column for column in columns if column.partly_numbers]
    numbers = np.array(columns[0].row_numbers)
    words = sum(column.strays[column.codes].astype(int) for column in numeric)
    digits = sum(column.is_number[column.codes].astype(int) for column in numeric)
    is_header = (words >= 2) & (digits == 0) & (np.diff(numbers, prepend=numbers[0]) > 1)
    if is_header[:-1].any():
        raise Refusal(
            f"Row {numbers[is_header.argmax()]:,} looks like the header of a second table. "
            "Keep one table in a file or sheet."
        )


def _note_rows(table: TextTable) -> set[int]:
    """Finds the places of comments, of units under the header, and of footnotes."""
    rows, width = table.rows, len(table.header)
    notes = {
        place
        for place, row in enumerate(rows)
        if row.count("") >= width - 1 or (row[0].startswith("# ") and not row[-1])
    }
    if len(rows) <= 2:
        return notes
    numeric = [all(map(_is_number, pair)) for pair in zip(rows[1], rows[2], strict=True)]

    def over_numbers(row: list[str]) -> list[str]:
        return [fold(cell) for cell in compress(row, numeric) if fold(cell) not in MISSING]

    if over_numbers(rows[0]) and not any(map(_is_number, rows[0])):
        notes.add(0)
    # A footnote with a comma in it falls into several cells, but not into as many as a row has.
    for place in range(max(3, len(rows) - LAST_ROWS), len(rows)):
        texts = over_numbers(rows[place])
        if table.row_numbers[place] in table.short_rows and texts and not _is_number(texts[0]):
            notes.add(place)
    return notes


def _is_number(cell: str) -> bool:
    return any(abs(value) >= 0 for value in read_number(fold(cell))[:2])


def column_names(header: list[str]) -> list[str]:
    """Names the columns so that none is empty, and no two are alike."""
    names: dict[str, str] = {}
    for place, written in enumerate(header, 1):
        name = shorten(written, LONGEST_NAME) or f"column {place}"
        while fold(name) in names:
            name += f" (column {place})"
        names[fold(name)] = name
    return list(names.values())


def cells_by_name(header: list[str], rows: Iterable[list[str]]) -> dict[str, tuple[str, ...]]:
    return dict(zip(column_names(header), zip(*rows, strict=True), strict=True))


def summary_rows(columns: Sequence[TextColumn]) -> set[int]:
    """Finds totals by a label, or by numbers that are the sums of their columns."""
    count = len(columns[0].codes)
    blank = np.array([column.blank[column.codes] for column in columns])
    has_gap = blank[blank.mean(axis=1) < SELDOM_EMPTY].any(axis=0)
    last = range(max(0, count - LAST_ROWS), count)
    edges = {*range(min(FIRST_ROWS, count)), *last}

    subtotals, found = set(_subtotals(columns, has_gap)), set()
    for place in edges:
        filled = [column for column in columns if not column.blank[column.codes[place]]]
        # A full row may have "average" for a rating, so there only its first cell is a label.
        if any(_is_label(column, place) for column in (filled if has_gap[place] else filled[:1])):
            found.add(place)
    found |= set(_sums(columns, sorted(edges - found), found | subtotals))
    # Under a total come the mean, the largest and so on, with labels in any language.
    first = min(found & set(last), default=count)
    return found | subtotals | {place for place in last if place > first and has_gap[place]}


def _is_label(column: TextColumn, place: int) -> bool:
    is_alone = column.counts[column.codes[place]] == 1
    return bool(is_alone and SUMMARY.fullmatch(fold(column.texts[place])))


def _subtotals(columns: Sequence[TextColumn], has_gap: Array) -> Iterator[int]:
    for column in columns:
        in_full_rows = np.bincount(column.codes[~has_gap], minlength=len(column.distinct))
        for code in np.flatnonzero(column.strays & (in_full_rows == 0)):
            if SUBTOTAL.fullmatch(fold(column.distinct[code])):
                yield from np.flatnonzero(column.codes == code).tolist()


def _sums(columns: Sequence[TextColumn], places: list[int], known: set[int]) -> Iterator[int]:
    """Finds rows in which half of the numbers or more are the sum of all above, or all below."""
    numbers, sums = np.zeros((2, len(places)), int)
    for column in (each for each in columns if each.holds_numbers):
        readings = [np.nan_to_num(column.as_numbers(mark).values) for mark in ("point", "comma")]
        for values in readings:
            values[list(known)] = 0
        numbers += column.is_number[column.codes[places]]
        for i, place in enumerate(places):
            sides = (slice(place), slice(place + 1, None))
            sums[i] += any(_adds_up(each[place], each[side]) for each in readings for side in sides)
    return (place for place, n, s in zip(places, numbers, sums, strict=True) if s and 2 * s >= n)


def _adds_up(total: float, parts: Array) -> bool:
    return bool(
        abs(total - parts.sum()) < ROUNDING * abs(total)
        and np.count_nonzero(parts) >= FEWEST_SUMMED
        and abs(total) > 2 * np.abs(parts).max()
    )
