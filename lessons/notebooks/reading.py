"""Finds the records in a saved notebook. It is all read as data, and nothing in it is run."""

import hashlib
import json
import re
import zlib
from typing import Annotated, NamedTuple

from pydantic import BaseModel, BeforeValidator, Field

from lessons.kit.commands.values import Upload
from lessons.kit.reply import Button, Refusal
from lessons.kit.text import listed, quoted
from lessons.notebooks.cells import Code
from lessons.notebooks.checker import MOST_VALUES, RECORD, unpack
from lessons.notebooks.notebook import CASES, EDITION, Notebook
from lessons.notebooks.topics import NOTEBOOKS

MEGABYTES = 8
MOST_RECORDS = 200
MOST_SOURCE = 20_000  # characters, in all of one notebook's functions
AGAIN = "Run all its cells, save it, and send it again."

# Jupyter stores a text as a list of lines, and other tools as one string.
Lines = Annotated[str, BeforeValidator(lambda e: "".join(map(str, e)) if type(e) is list else e)]
Shape = Annotated[list[Annotated[int, Field(ge=0, lt=2**31)]], Field(max_length=8)]
Result = str | dict[str, tuple[Shape, Annotated[list[float], Field(max_length=MOST_VALUES)]]]


class Output(BaseModel):
    text: Lines = ""


class Cell(BaseModel):
    cell_type: str
    source: Lines = ""
    outputs: list[Output] = []
    execution_count: int | None = None


class Saved(BaseModel):
    cells: list[Cell]


class Record(BaseModel):
    """What one check cell printed."""

    notebook: str
    edition: int
    seed: int
    function: str
    at: float
    sources: dict[str, str]
    results: dict[str, Annotated[list[Result], Field(min_length=CASES, max_length=CASES)]]


class Work(NamedTuple):
    notebook: Notebook
    seed: int
    results: dict[str, list[Result]]  # by the check's id
    source: str  # of the functions, and of those that they call


def seed_of(learner: str, name: str) -> int:
    """Derives a learner's inputs from their id, so that a notebook works in any server."""
    digest = hashlib.sha256(f"notebook/{learner}/{name}".encode()).digest()
    return int.from_bytes(digest[:8]) % (2**31 - 1) + 1


def fetch_button(name: str) -> Button:
    return Button(label=f"Get my {name} notebook", line=f"/code name:{name}")


def read_work(file: Upload, learner: str) -> Work:
    """Raises a Refusal that names the cause, unless each function has a record of its own text."""
    cells = _code_cells(file)
    records, is_damaged = _records_in(cells)
    notebook = _which_notebook(file, cells, records)
    seed, fetch = seed_of(learner, notebook.name), fetch_button(notebook.name)
    own = [each for each in records if (each.notebook, each.seed) == (notebook.name, seed)]
    if records and not own:
        raise Refusal(
            "**That notebook was made for someone else.** Get your own, and copy your functions "
            "into it.",
            fetch,
        )
    if own and not (own := [each for each in own if each.edition == EDITION]):
        raise Refusal(
            "**The checks have changed since you got that notebook.** Get a new one, and copy "
            "your functions into it.",
            fetch,
        )
    if missing := [e for e in notebook.text.tasks if all(r.function != e for r in own)]:
        raise Refusal(_why_no_record(notebook, cells, missing, is_damaged))
    code = Code([cell.source for cell in cells])
    results, sources = dict[str, list[Result]](), dict[str, str]()
    for name in notebook.text.tasks:
        record = _current([each for each in own if each.function == name], code)
        results, sources = results | record.results, sources | record.sources
    wanted = {check.id: {*check.names} for part in notebook.parts for check in part.checks}
    if results.keys() != wanted.keys() or any(
        not isinstance(each, str) and each.keys() != wanted[check]
        for check in wanted
        for each in results[check]
    ):
        raise Refusal("**The checks in that notebook were edited.** Get a new one.", fetch)
    source = "\n\n".join(each.rstrip() for each in sources.values())
    if len(source) > MOST_SOURCE:
        raise Refusal(f"Your functions are longer than the limit of {MOST_SOURCE:,} characters.")
    return Work(notebook, seed, results, source.encode(errors="replace").decode().replace("\0", ""))


def _code_cells(file: Upload) -> list[Cell]:
    try:
        saved = Saved.model_validate(json.loads(file.data))
    except (ValueError, RecursionError):
        raise Refusal(
            f"**{quoted(file.name)} isn't a notebook, or is a damaged one.** Send the .ipynb file "
            "itself, and no .py, PDF or web page. In Colab, choose File, Download, Download .ipynb."
        ) from None
    return [each for each in saved.cells if each.cell_type == "code"]


def _records_in(cells: list[Cell]) -> tuple[list[Record], bool]:
    """Gives the records in any cell's output, and whether one couldn't be read."""
    printed = "\n".join("".join(each.text for each in cell.outputs) for cell in cells)
    words, records = list(dict.fromkeys(re.findall(rf"{RECORD}(\S*)", printed))), []
    if len(words) > MOST_RECORDS:
        raise Refusal(f"That notebook has more than {MOST_RECORDS} outputs of checks. {AGAIN}")
    for word in words:
        try:
            records.append(Record.model_validate(unpack(word)))
        except (ValueError, zlib.error, RecursionError):
            continue
    return records, len(records) < len(words)


def _which_notebook(file: Upload, cells: list[Cell], records: list[Record]) -> Notebook:
    code = "\n".join(cell.source for cell in cells)
    named = [each.notebook for each in records] or re.findall(r"Chalknet notebook (\S+) is", code)
    if len(names := sorted({*named} & NOTEBOOKS.keys())) > 1:
        raise Refusal(f"That file mixes the notebooks {listed(names)}. Send each in its own file.")
    if not names:
        raise Refusal(
            f"**{quoted(file.name)} is a notebook, but has none of my checks.** Get one with "
            "`/code`, and write your functions in that.",
            Button.typing("/code"),
        )
    return NOTEBOOKS[names[0]]


def _why_no_record(
    notebook: Notebook, cells: list[Cell], missing: list[str], is_damaged: bool
) -> str:
    names = listed([f"`{each}`" for each in missing])
    if is_damaged:
        return f"**The record of {names} is cut short or damaged.** {AGAIN}"
    if any(cell.outputs for cell in cells):
        return (
            f"**That notebook was run only in part.** It has no output from the check of {names}. "
            f"A cell with an error stops the ones after it, so mend that first. {AGAIN}"
        )
    if any(cell.execution_count for cell in cells):
        return (
            "**That notebook was run, but saved without its outputs.** In Colab, switch off “Omit "
            f"code cell output” under Edit, Notebook settings. {AGAIN}"
        )
    code = Code([cell.source for cell in cells])
    if all(code.has(task.stub) for task in notebook.text.tasks.values()):
        return (
            "**That notebook hasn't been run, and its functions are still empty.** If you have "
            "worked on it, this is an older copy: save yours, and send that."
        )
    return f"**That notebook hasn't been run, or its outputs were cleared.** {AGAIN}"


def _current(records: list[Record], code: Code) -> Record:
    """Picks the latest record that was made with the code as the file has it."""
    records = sorted(records, key=lambda each: -each.at)
    for record in records:
        texts = record.sources.values()
        if texts and all(map(code.has, texts)):
            return record
    latest = records[0]
    if not (latest.sources and all(latest.sources.values())):
        raise Refusal(
            f"**The check couldn't get the text of `{latest.function}`.** Write it and its helpers "
            f"with `def`, in a cell without a line such as `%%time`. {AGAIN}"
        )
    stale = next(name for name, text in latest.sources.items() if not code.has(text))
    raise Refusal(
        f"**{quoted(stale)} was changed or removed after the check of `{latest.function}` ran,** "
        f"so that output is of older code. {AGAIN}"
    )
