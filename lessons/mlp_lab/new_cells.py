"""Finds the cells that /predict is given: in a typed row, or in a file."""

import re
from collections.abc import Mapping, Sequence

from lessons.kit.commands.values import Upload
from lessons.kit.reply import Button, Refusal
from lessons.kit.text import quoted
from lessons.mlp_lab.source import Source
from lessons.mlp_lab.wording import some_of
from lessons.tables.files import Table, TextTable, find_headers, find_table, read_grids
from lessons.tables.files.body import same_name, table_under
from lessons.tables.files.delimited import CODE_PAGES
from lessons.tables.new_files import inputs_named, without_header

AROUND_A_VALUE = " \t\r\n,;"
QUOTES = "\"'“”‘’"


def some_quoted(names: Sequence[str], most: int = 6) -> str:
    return some_of([quoted(name, 30) for name in names], most)


def as_typed(cells: Mapping[str, str]) -> str:
    return " ".join(f"{name}={cell}" for name, cell in cells.items())


def typed_cells(
    text: str, names: Sequence[str], others: Sequence[str], retry: Button
) -> dict[str, str]:
    """Reads `age=30 home town=New York`. The table's names show where a value with spaces ends."""
    known = "|".join(
        r"[\s_-]*".join(map(re.escape, re.split(r"[\s_-]+", name)))
        for name in sorted(filter(None, [*names, *others]), key=len, reverse=True)
    )
    # After <, > or !, an equals sign is part of a value such as <=50K.
    label = rf"(?<![^\s,;])[{QUOTES}]?((?:{known})(?=[{QUOTES}]?\s*[=:])|[^\s,;=<>!]+(?=\s*=))"
    before, *parts = re.split(rf"{label}[{QUOTES}]?\s*[=:]", text, flags=re.IGNORECASE)
    if not parts or before.strip(AROUND_A_VALUE):
        raise Refusal(
            f"I can't read {quoted(before)}. Write each input as `name=value`. "
            f"This network's inputs are {some_quoted(names, 12)}.",
            retry,
        )
    cells: dict[str, str] = {}
    for name, value in zip(parts[::2], parts[1::2], strict=True):
        if name in cells or (name not in names and same_name(name) in map(same_name, cells)):
            raise Refusal(f"{quoted(name)} is given twice.", retry)
        cell = value.strip(AROUND_A_VALUE)
        is_quoted = len(cell) > 1 and cell[0] in QUOTES and cell[-1] in QUOTES
        cells[name] = cell[1:-1] if is_quoted else cell
    return cells


def file_rows(file: Upload, source: Source, code_page: str | None) -> TextTable:
    """Reads the rows under the header that names the most inputs, in any sheet.

    Where the encoding or the sheet is in doubt, it prefers that of the training table.
    """
    layout, names, target = source.layout, source.names, source.data.target_name
    if own := tuple(name for name, codec in CODE_PAGES.items() if codec == layout.encoding):
        file = file.model_copy(update={"code_pages": own})
    grids = sorted(read_grids(file, code_page), key=lambda grid: grid.sheet != layout.sheet)

    def inputs_in(table: Table) -> int:
        return inputs_named(table.header, names, target)

    is_lone = len((grid := grids[0]).rows[0]) == 1 and inputs_named(grid.rows[0], names, target)
    if is_lone and grid.separator == "," != layout.separator:  # they are decimal commas
        grids = [grid._replace(rows=[[",".join(row)] for row in grid.rows])]
    if found := find_headers(grids, inputs_in, lambda tables: max(tables, key=inputs_in)):
        return table_under(*max(found, key=inputs_in))
    if layout.numbered:
        top = find_table(grids[:1], "column 1", header=False).header_row
        return without_header(grids[0], top - 1, layout.numbered, target)
    raise Refusal(
        f"No header in {quoted(file.name)} names one of this network's inputs. "
        f"They are {some_quoted(names, 12)}."
    )
