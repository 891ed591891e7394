"""Which rows of a Canvas or Moodle export are whose, and which columns are which homework's."""

import re
from collections import Counter
from collections.abc import Collection, Mapping
from typing import NamedTuple

from bot.classes.gradebook.sheets import id_key
from lessons.kit.reply import Refusal
from lessons.kit.text import listed, quoted
from lessons.tables.files import Table, fold

ID_COLUMNS = (
    *("SIS User ID", "SIS Login ID", "ID", "Integration ID"),  # Canvas
    *("ID number", "Email address", "Username"),  # Moodle
    *("Student ID", "Email"),
)
NAME_COLUMNS = ("Student", "First name", "Last name", "Surname", "Full name", "Name")
NUMBER = re.compile(r"(?P<whole>-?(\d{1,9}|\d{1,3}([ .,]\d{3}){1,2}))([.,](?P<part>\d{1,20}))?")
POSTING_POLICY = re.compile(r"(muted|manual posting.*)?")
# Canvas writes `Title (4711)`. Moodle writes `Assignment: Title (Real)`, or `Title (Real)` for an
# item that was made by hand.
CANVAS_ID = re.compile(r" \(\d+\)$")
MOODLE_DISPLAY = re.compile(r" ?\((real|percentage|letter|feedback)\)$")
PERCENTAGE = re.compile(r"\((per|por|pour|pro)[czs]ent\w*\)$")  # in several languages
TOTAL = re.compile(r" (total|gesamt|totaal) \(\w+\)$|^totale? (du|del?|do|da|corso) ")
MOODLE_ACTIVITY = re.compile(
    r"^(assignment|quiz|lesson|workshop|forum|glossary|database|external tool|h5p|"
    r"interactive content|scorm package): "
)
CANVAS_IGNORES = re.compile(r"(Current|Final) (Score|Points|Grade)|Override (Score|Grade)")
NOT_FOR_SCORES = (
    *ID_COLUMNS,
    *NAME_COLUMNS,
    *("Section", "Identifier", "Maximum Grade", "Last downloaded from this course"),
)
CHANGEABLE = "Grade can be changed"
WORKSHEET_MAXIMA = ("Maximum Grade", "Scale")
THOUSANDS_OR_DECIMAL = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")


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

    One student's Canvas ID can be another's SIS ID, so only addresses and logins are sought in all.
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
    # A login has letters, so it can't be taken for a number in another column.
    placed = set(best.values())
    keys = {member: key for key, member in members.items() if member not in placed}
    by_login = {
        row: member
        for found in by_column.values()
        for row, member in found.items()
        if not keys.get(member, "0").isdecimal()
    }
    matched = by_login | by_address | best
    disputed = {row for row, member in by_address.items() if matched[row] != member}
    times = Counter(matched.values())
    return {row: each for row, each in matched.items() if times[each] == 1 and row not in disputed}


def number_in(cell: str) -> float | None:
    """Reads `1,000.50`, `1.000,50` and `1 000,5`. A lone point or comma is the decimal mark."""
    if not (found := NUMBER.fullmatch(fold(cell))):
        return None
    return float(f"{re.sub('[ .,]', '', found['whole'])}.{found['part'] or 0}")


class Unsure(Exception):
    """Why a homework isn't filled in, and what the teacher can do."""


class Column(NamedTuple):
    place: int | None  # None for a new one: Canvas offers to make an assignment of it
    item: str  # its title, which stays the same when Canvas gives a new column its id
    most: float | None  # None where the file doesn't say


def title_key(title: str) -> str:
    """Equal for `Week 4` and `week_4`, and not for `Week 12` and `Week 1-2`."""
    return " ".join(re.findall(r"\d+|[^\s\d_-]+", fold(title).removeprefix("'")))


def column_for(table: Table, title: str, *, may_add: bool) -> Column:
    """The one column with this title or header that an importer reads as points."""
    points_at = points_row(table)
    canvas = points_at is not None
    faults = {
        at: _fault(table, at, points_at)
        for at, name in enumerate(table.header)
        if name.strip() and title_key(title) in map(title_key, _titles(name, canvas))
    }
    usable = [at for at, fault in faults.items() if not fault]
    if len(usable) == 1:
        item = _titles(table.header[usable[0]], canvas)[-1]
        return Column(usable[0], title_key(item), _maximum(table, usable[0], points_at))
    if usable:
        raise Unsure(
            f"more than one column could be {quoted(title)}. Name one with `number` and `column`."
        )
    if faults:
        raise Unsure(next(iter(faults.values())))
    if canvas and CANVAS_IGNORES.search(title):
        raise Unsure(_ignored(title))
    # Canvas would take the 2 in a new `Quiz (2)` for another assignment's id.
    if canvas and may_add and not CANVAS_ID.search(title):
        return Column(None, title_key(title), None)
    raise Unsure(
        f"no column is named {quoted(title)}. Make it in your gradebook and export again, or name "
        "it with `number` and `column`."
    )


def canvas_id(table: Table, place: int) -> str | None:
    found = CANVAS_ID.search(fold(table.header[place])) if place < len(table.header) else None
    return found[0].strip(" ()") if found and points_row(table) is not None else None


def items_by_canvas_id(table: Table) -> dict[str | None, str]:
    ids = ((canvas_id(table, place), name) for place, name in enumerate(table.header))
    return {found: title_key(_titles(name, canvas=True)[-1]) for found, name in ids if found}


def has_column(table: Table, item: str) -> bool:
    return any(item in _keys(name) for name in table.header)


def score_columns(table: Table, but: Collection[str]) -> list[int]:
    """Lists the columns that take scores, but for those of these items."""
    points_at = points_row(table)
    return [
        at
        for at, name in enumerate(table.header)
        if _keys(name).isdisjoint(but) and not _fault(table, at, points_at)
    ]


def _keys(header: str) -> set[str]:
    return {title_key(each) for canvas in (True, False) for each in _titles(header, canvas)}


def _titles(header: str, canvas: bool) -> list[str]:
    """The header, and what is left as each of the system's additions is taken off."""
    name = fold(header)
    if canvas:
        return [name, CANVAS_ID.sub("", name)]
    short = MOODLE_DISPLAY.sub("", name)
    return [name, short, MOODLE_ACTIVITY.sub("", short)]


def _fault(table: Table, column: int, points_at: int | None) -> str | None:
    header = table.header[column]
    name = fold(header)
    if points_at is not None:
        if CANVAS_IGNORES.search(header):
            return _ignored(header)
        closed = "read only" in fold(table.cell(points_at, column))
    elif PERCENTAGE.search(name):
        return (
            f"Moodle would read {quoted(header)} as points. Export again with the display type "
            "Real."
        )
    else:
        is_total = bool(TOTAL.search(name)) and ": " not in name
        closed = is_total or name.endswith(("(letter)", "(feedback)"))
    if closed or column in table.columns_named(*NOT_FOR_SCORES):
        return f"{quoted(header)} doesn't take scores. Name another with `number` and `column`."
    return None


def _ignored(name: str) -> str:
    return (
        f"Canvas ignores a column called {quoted(name)}, as it does its own totals. Make an "
        "assignment with another name, export again, and name it with `number` and `column`."
    )


def is_worksheet(table: Table, column: int) -> bool:
    """Tells whether this is the grade in a grading worksheet of Moodle's."""
    return column in table.columns_named("Grade") and bool(table.columns_named(*WORKSHEET_MAXIMA))


def is_locked(table: Table, row: int) -> bool:
    return any(fold(table.cell(row, at)) == "no" for at in table.columns_named(CHANGEABLE))


def _maximum(table: Table, column: int, points_at: int | None) -> float | None:
    """Canvas has it in a row, and Moodle's grading worksheet in a column."""
    if points_at is not None:
        cells = {table.cell(points_at, column)}
    elif is_worksheet(table, column):
        stated = table.columns_named(*WORKSHEET_MAXIMA)[0]
        cells = {table.cell(row, stated) for row in table.body}
    else:
        return None
    numbers = {None if THOUSANDS_OR_DECIMAL.fullmatch(each) else number_in(each) for each in cells}
    if len(numbers) > 1 or not (most := numbers.pop()) or most < 0:
        raise Unsure(
            f"I can't tell the maximum of {quoted(table.header[column])} from the file. It must be "
            "one number above 0, written like `1000.00`."
        )
    return most
