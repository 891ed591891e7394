"""Finds the table in a sheet by its header, under any title."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from itertools import islice
from typing import NamedTuple

from lessons.kit.commands.answers import answer, answer_menus, typed_answer
from lessons.kit.reply import Refusal
from lessons.kit.text import listed, nearest, quoted
from lessons.kit.uploads import grid as limits
from lessons.kit.uploads.body import TextTable, same_name, table_under
from lessons.kit.uploads.grid import Grid, fold, tidy_cell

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


def find_table(grids: Sequence[Grid], column: str | None, sheet: str | None = None) -> TextTable:
    """Finds the table that has this column. Its questions ask for `target` and `sheet`."""
    if sheet is not None and grids[0].sheet:
        named = [grid for grid in grids if fold(grid.sheet) == fold(sheet)]
        if not named:
            text = f"There is no sheet {quoted(sheet)}. There is {_sheets(grids)}."
            raise _which_sheet(text, grids)
        grids = named
    if column is None and len(grids) > 1:
        raise _which_sheet("**Which sheet has your table?**", grids)
    if column is None:
        raise _no_such_column(grids[0], None)
    found = find_headers(grids, lambda table: table.columns_named(column), _unlike_data)
    if not found:
        raise _no_such_column(max(grids, key=lambda grid: len(grid.rows)), column)
    if len(found) > 1:
        sheets = [grid for grid, _ in found]
        text = f"The sheets {_sheets(sheets)} each have a column {quoted(column)}. Which `sheet`?"
        raise _which_sheet(text, sheets)
    return table_under(*found[0], column)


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
        return Table(grid, best) if numbers < sum(map(bool, rows[best])) else None
    # Further down, it could be a row of data that has this word in it.
    folded = {place: tuple(map(fold, rows[place])) for place in naming if place >= best}
    others = set(folded.values()) - {folded[best]}
    return None if numbers or others else Table(grid, best)


def _no_such_column(grid: Grid, column: str | None) -> Refusal:
    first = next(iter(_wide_rows(grid).values()), [])
    names = {fold(name): name for name in first if name}
    if all(map(NUMBER.fullmatch, names)):
        return Refusal("The table has no header. Put the columns' names in its first row.")
    joined = list(map(same_name, re.split("[,;]", min(names))))
    if len(names) == 1 and (same_name(column) in joined if column else joined[1:]):
        return Refusal(
            "Each row is all in one cell. Split it into columns (in Excel: Data, Text to Columns), "
            "and save it again."
        )
    menus = answer_menus("Column to predict", "target", list(names.values()))
    unlisted = len(names) > sum(len(menu.choices) for menu in menus)
    buttons = [typed_answer("Type its name", "target")] * unlisted
    if column is None:
        text = (
            "**Which column should the network predict?** That one is called the `target`. "
            "It learns to predict it from the others."
        )
        return Refusal(text, *buttons, menus=menus)
    if meant := nearest(fold(column), names):
        buttons.insert(0, answer(names[meant], target=names[meant]))
    guess = f" Did you mean {quoted(names[meant])}?" if meant else ""
    shown = [quoted(name, 30) for name in islice(names.values(), 30)]
    more = [f"{len(names) - len(shown)} more"] if len(names) > len(shown) else []
    letters = f" {limits.GUESSED_LETTERS}" * grid.letters_are_guessed
    return Refusal(
        f"There is no column {quoted(column)}.{guess} I found {listed(shown + more)}.{letters}",
        *buttons,
        menus=menus,
    )
