"""Which column of a Canvas or Moodle export takes a homework's scores, and out of how much."""

import re
from typing import NamedTuple

from bot.service.classes.jobs import lms_layout as layout
from lessons.kit.tables import Table, fold
from lessons.kit.text import quoted

# Canvas writes `Title (4711)`. Moodle writes `Assignment: Title (Real)`, or `Title (Real)` for an
# item that was made by hand.
CANVAS_ID = re.compile(r" \(\d+\)$")
MOODLE_DISPLAY = re.compile(r" ?\((real|percentage|letter|feedback)\)$")
MOODLE_ACTIVITY = re.compile(
    r"^(assignment|quiz|lesson|workshop|forum|glossary|database|external tool|h5p|"
    r"interactive content|scorm package): "
)
CANVAS_IGNORES = re.compile(r"(Current|Final) (Score|Points|Grade)|Override (Score|Grade)")
NOT_FOR_SCORES = (
    *layout.ID_COLUMNS,
    *layout.NAME_COLUMNS,
    *("Section", "Identifier", "Maximum Grade", "Last downloaded from this course"),
)
THOUSANDS_OR_DECIMAL = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")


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
    points_row = layout.points_row(table)
    canvas = points_row is not None
    faults = {
        at: _fault(table, at, points_row)
        for at, name in enumerate(table.header)
        if name.strip() and title_key(title) in map(title_key, _titles(name, canvas))
    }
    usable = [at for at, fault in faults.items() if not fault]
    if len(usable) == 1:
        item = _titles(table.header[usable[0]], canvas)[-1]
        return Column(usable[0], title_key(item), _maximum(table, usable[0], points_row))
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


def _titles(header: str, canvas: bool) -> list[str]:
    """The header, and what is left as each of the system's additions is taken off."""
    name = fold(header)
    if canvas:
        return [name, CANVAS_ID.sub("", name)]
    short = MOODLE_DISPLAY.sub("", name)
    return [name, short, MOODLE_ACTIVITY.sub("", short)]


def _fault(table: Table, column: int, points_row: int | None) -> str | None:
    header = table.header[column]
    name = fold(header)
    if points_row is not None:
        if CANVAS_IGNORES.search(header):
            return _ignored(header)
        closed = "read only" in fold(table.cell(points_row, column))
    elif name.endswith("(percentage)"):
        return (
            f"Moodle would read {quoted(header)} as points. Export again with the display type "
            "Real."
        )
    else:
        is_total = name.endswith(" total (real)") and not MOODLE_ACTIVITY.match(name)
        closed = is_total or name.endswith(("(letter)", "(feedback)"))
    if closed or column in table.columns_named(*NOT_FOR_SCORES):
        return f"{quoted(header)} doesn't take scores. Name another with `number` and `column`."
    return None


def _ignored(name: str) -> str:
    return (
        f"Canvas ignores a column called {quoted(name)}, as it does its own totals. Make an "
        "assignment with another name, export again, and name it with `number` and `column`."
    )


def _maximum(table: Table, column: int, points_row: int | None) -> float | None:
    """Canvas has it in a row, and Moodle's grading worksheet in a column."""
    if points_row is not None:
        cells = {table.cell(points_row, column)}
    elif column in table.columns_named("Grade") and (
        stated := table.columns_named("Maximum Grade", "Scale")
    ):
        cells = {table.cell(row, stated[0]) for row in table.body}
    else:
        return None
    numbers = {
        None if THOUSANDS_OR_DECIMAL.fullmatch(each) else layout.number_in(each) for each in cells
    }
    if len(numbers) > 1 or not (most := numbers.pop()) or most < 0:
        raise Unsure(
            f"I can't tell the maximum of {quoted(table.header[column])} from the file. It must be "
            "one number above 0, written like `1000.00`."
        )
    return most
