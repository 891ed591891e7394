"""Finds the table in a sheet by its header, under any title."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from itertools import islice, pairwise, zip_longest
from typing import NamedTuple

from lessons.kit.commands.answers import MENUS, answer, answer_menus, typed_answer
from lessons.kit.reply import Refusal
from lessons.kit.text import listed, nearest, quoted, told_apart
from lessons.tables.files import grid as limits
from lessons.tables.files.body import TextTable, same_name, table_under
from lessons.tables.files.delimited import code_page_menus, code_page_note
from lessons.tables.files.grid import Grid, fold, tidy_cell

NUMBER = re.compile(r"[-+]?[\d.,]*\d(e[-+]?\d+)?", re.IGNORECASE)


class Table(NamedTuple):
    """A sheet, with one of its rows taken as the header."""

    grid: Grid
    header_at: int  # its place in grid.rows

    @property
    def header(self) -> list[str]:
        return self.grid.rows[self.header_at]

    @property
    def body(self) -> list[int]:
        """The places of the rows under the header that aren't blank, or the header again."""
        rows = self.grid.rows
        below = range(self.header_at + 1, len(rows))
        return [at for at in below if "".join(rows[at]).strip() and rows[at] != self.header]

    def cell(self, row: int, column: int | None) -> str:
        cells = self.grid.rows[row]
        return cells[column].strip() if column is not None and column < len(cells) else ""

    def columns_named(self, *names: str) -> list[int]:
        """The places of the columns with these names, in the order of the names."""
        found = list(map(same_name, self.header))
        return [
            at for name in map(same_name, names) for at, each in enumerate(found) if each == name
        ]


def find_headers(
    grids: Sequence[Grid],
    fits: Callable[[Table], object],
    choose: Callable[[list[Table]], Table | None] = lambda fitting: fitting[0],
) -> list[Table]:
    """Finds the header of each sheet that has one: by default, the first row that fits."""
    found = []
    for grid in grids:
        fitting = list(filter(fits, (Table(grid, place) for place in _first_rows(grid))))
        if fitting and (table := choose(fitting)):
            found.append(table)
    return found


def find_table(
    grids: Sequence[Grid], column: str | None, sheet: str | None = None, header: bool | None = None
) -> TextTable:
    """Finds the table that has this column. Its questions are answered by `/upload`'s options."""
    if sheet is not None and grids[0].sheet:
        named = [grid for grid in grids if fold(grid.sheet) == fold(sheet)]
        if not named:
            text = f"There is no sheet {quoted(sheet)}. There is {_sheets(grids)}."
            raise _which_sheet(text, grids)
        grids = named
    if column is None and len(grids) > 1:
        raise _which_sheet("**Which sheet has your table?**", grids)
    largest = max(grids, key=lambda grid: len(grid.rows))
    names = _first_names(largest)
    column = dict(zip(told_apart(names), names, strict=True)).get(column or "", column)
    found = find_headers(grids, lambda table: column and table.columns_named(column), _unlike_data)
    if len(found) > 1:
        sheets = [grid for grid, _ in found]
        text = f"The sheets {_sheets(sheets)} each have a column {quoted(column)}. Which `sheet`?"
        raise _which_sheet(text, sheets)
    grid = found[0].grid if found else largest
    rows = _wide_rows(grid)
    if header is False:
        return _numbered(grid, column)
    at_top = not found or found[0].header_at == min(rows)
    if header is None and at_top and _starts_with_data(list(rows.values())):
        cells = listed([quoted(cell, 20) for cell in rows[min(rows)][:4]])
        raise Refusal(
            f"The table seems to have no header: row {min(rows) + 1} begins with {cells}, which "
            "look like an example and not like names. Shall I number the columns (`header:no`)?",
            answer("Number the columns", header="no"),
            answer("Those are the names", header="yes"),
        )
    if not found or column is None:
        raise _no_such_column(grid, column, _first_names(grid))
    return table_under(*found[0], column)


def _first_names(grid: Grid) -> list[str]:
    first = next(iter(_wide_rows(grid).values()), [])
    return list({fold(name): name for name in first if name}.values())


def _starts_with_data(rows: list[list[str]]) -> bool:
    """Tells whether each cell of the first row is like those under it."""
    first, *others = rows or [[]]
    numbers = [cell for cell in first if NUMBER.fullmatch(cell)]
    if len(numbers) == sum(map(bool, first)):
        return bool(numbers)
    if len(numbers) > 1 and all(map(str.isdecimal, numbers)):
        steps = {int(b[:9]) - int(a[:9]) for a, b in pairwise(numbers)}
        if steps == {1} and (len(numbers) > 3 or len(numbers[0]) == 4):
            return False  # years, or columns that are numbered already
    alike = 0
    for cell, *cells in zip_longest(first, *(row for row in others if row != first), fillvalue=""):
        if not cell or not (below := list(filter(None, cells))):
            continue
        over_numbers = 2 * sum(bool(NUMBER.fullmatch(each)) for each in below) > len(below)
        if cell in numbers if over_numbers else cell in below:
            alike += 1
        elif over_numbers or 2 * len(set(below)) <= len(below):
            return False
    return 2 * alike >= sum(map(bool, first))


def _numbered(grid: Grid, column: str | None) -> TextTable:
    """Numbers the columns. One may also be named by its first cell, or by its number alone."""
    rows = _wide_rows(grid)
    names = [f"column {place + 1}" for place in range(max(map(len, rows.values()), default=0))]
    first = next(iter(rows.values()), [])
    numbers = [name.split()[1] for name in names]
    for called in (names, numbers, first):
        for name, other in zip(names, called, strict=False):
            if column and same_name(column) == same_name(other):
                return table_under(grid, min(rows) - 1, name, names)
    raise _no_such_column(grid, column, names)


def _which_sheet(text: str, grids: Sequence[Grid]) -> Refusal:
    return Refusal(text, menus=answer_menus("Sheet", "sheet", [grid.sheet for grid in grids]))


def _sheets(grids: Sequence[Grid]) -> str:
    return listed([quoted(grid.sheet, 31) for grid in grids[:12]])


def _first_rows(grid: Grid) -> list[int]:
    filled = (place for place, row in enumerate(grid.rows) if "".join(row).strip())
    return list(islice(filled, 2 * limits.SPARE_ROWS))


def _wide_rows(grid: Grid) -> dict[int, list[str]]:
    """The first rows by their places, without the titles and notes that fill few cells."""
    first = {place: list(map(tidy_cell, grid.rows[place])) for place in _first_rows(grid)}
    counts = {place: sum(map(bool, row)) for place, row in first.items()}
    usual = max(Counter(counts.values()).items(), key=lambda each: each[::-1], default=(0, 0))[0]
    return {place: row for place, row in first.items() if 2 * counts[place] > usual}


def _unlike_data(fitting: list[Table]) -> Table | None:
    """Chooses among the rows that have one name, which a title or a row of data may have too."""
    grid = fitting[0].grid
    rows = _wide_rows(grid)
    naming = [table.header_at for table in fitting if table.header_at in rows]
    if not naming:
        return None
    best = max(naming, key=lambda place: sum(map(bool, rows[place])))
    numbers = sum(bool(NUMBER.fullmatch(cell)) for cell in rows[best])
    if best == min(rows):
        return Table(grid, best)
    # Further down, it could be a row of data that has this word in it.
    folded = {place: tuple(map(fold, rows[place])) for place in naming if place >= best}
    others = set(folded.values()) - {folded[best]}
    return None if numbers or others else Table(grid, best)


def _no_such_column(grid: Grid, column: str | None, header: list[str]) -> Refusal:
    names = {fold(name): name for name in header}
    joined = list(map(same_name, re.split("[,;]", min(names, default=""))))
    if len(names) == 1 and (same_name(column) in joined if column else joined[1:]):
        return Refusal(
            "Each row is all in one cell. Split it into columns (in Excel: Data, Text to Columns), "
            "and save it again."
        )
    letters, alphabets = code_page_note(grid), code_page_menus(grid)
    menus = answer_menus("Column to predict", "target", list(names.values()))[
        : MENUS - len(alphabets)
    ]
    unlisted = len(names) > sum(len(menu.choices) for menu in menus)
    buttons = [typed_answer("Type its name", "target")] * unlisted
    menus += alphabets
    if column is None:
        text = (
            "**Which column should the network predict?** That one is called the `target`. "
            "It learns to predict it from the others."
        )
        return Refusal(f"{text} {letters}".strip(), *buttons, menus=menus)
    if meant := nearest(fold(column), names):
        buttons.insert(0, answer(names[meant], target=names[meant]))
    guess = f" Did you mean {quoted(names[meant])}?" if meant else ""
    shown = [quoted(name, 100) for name in told_apart(header)[:30]]
    more = [f"{len(names) - len(shown)} more"] if len(names) > len(shown) else []
    text = f"There is no column {quoted(column)}.{guess} I found {listed(shown + more)}."
    return Refusal(f"{text} {letters}".strip(), *buttons, menus=menus)
