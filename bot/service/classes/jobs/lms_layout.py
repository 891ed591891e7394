"""Which rows of a Canvas or Moodle export are whose, and how its numbers are written."""

import re
from collections import Counter
from collections.abc import Mapping

from bot.service.classes.jobs.sheet_reading import id_key
from lessons.kit.reply import Refusal
from lessons.kit.tables import Table, fold
from lessons.kit.text import listed, quoted

ID_COLUMNS = (
    *("SIS User ID", "SIS Login ID", "ID", "Integration ID"),  # Canvas
    *("ID number", "Email address", "Username"),  # Moodle
    *("Student ID", "Email"),
)
NAME_COLUMNS = ("Student", "First name", "Last name", "Surname", "Full name", "Name")
NUMBER = re.compile(r"(?P<whole>-?(\d{1,9}|\d{1,3}([ .,]\d{3}){1,2}))([.,](?P<part>\d{1,20}))?")
POSTING_POLICY = re.compile(r"(muted|manual posting.*)?")


def points_row(table: Table) -> int | None:
    """Canvas has one, and Moodle doesn't."""
    rows = table.grid.rows
    return next((at for at in table.body if "points possible" in map(fold, rows[at])), None)


def student_rows(table: Table) -> list[int]:
    points, rows = points_row(table), table.grid.rows
    return [
        at
        for at in table.body
        if at != points and not all(POSTING_POLICY.fullmatch(fold(cell)) for cell in rows[at])
    ]


def row_label(table: Table, row: int, ids: list[int]) -> str:
    names = [table.cell(row, at) for at in table.columns_named(*NAME_COLUMNS)]
    label = " ".join(filter(None, names)) or next(
        filter(None, (table.cell(row, at) for at in ids)), ""
    )
    return f"row {row + 1} {quoted(label, 30)}"


def match_rows(table: Table, columns: list[int], roster: Mapping[str, str]) -> dict[int, str]:
    """Each row's member, by the column that knows the most of the roster's ids.

    One student's Canvas ID can be another's SIS ID, so only addresses are sought in all columns.
    """
    members, rows = (
        {id_key(student): member for member, student in roster.items()},
        student_rows(table),
    )
    by_address: dict[int, str] = {}
    by_column: dict[int, dict[int, str]] = {column: {} for column in columns}
    for column, found in by_column.items():
        for row in rows:
            if (key := id_key(table.cell(row, column))) in members:
                (by_address if "@" in key else found)[row] = members[key]
    best = max(by_column.values(), key=len)
    if rivals := [
        at for at, found in by_column.items() if len(found) == len(best) and found != best
    ]:
        names = [
            table.header[at] for at, found in by_column.items() if found == best or at in rivals
        ]
        raise Refusal(
            f"The roster's ids fit {listed(list(map(quoted, names)))} equally well, and they name "
            "different students. Choose one with `id_column`."
        )
    matched = by_address | best
    disputed = {row for row, member in by_address.items() if matched[row] != member}
    times = Counter(matched.values())
    return {row: each for row, each in matched.items() if times[each] == 1 and row not in disputed}


def number_in(cell: str) -> float | None:
    """Reads `1,000.50`, `1.000,50` and `1 000,5`. A lone point or comma is the decimal mark."""
    if not (found := NUMBER.fullmatch(fold(cell))):
        return None
    return float(f"{re.sub('[ .,]', '', found['whole'])}.{found['part'] or 0}")
