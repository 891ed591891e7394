"""Small tables for tests, and a learner who uploads them without a database."""

import io
from pathlib import Path

import numpy as np
import pytest

from lessons.catalog import built_in
from lessons.kit.commands.values import Upload
from lessons.kit.lab import Call, Host
from lessons.kit.script.walk import Walker
from lessons.mlp_lab.data import load_data, table_of


def flats(rows=40, **more):
    """Columns by name. `rent` depends on `area` and `town`."""
    rng = np.random.default_rng(0)
    area, town = rng.uniform(20, 120, rows).round(1), rng.integers(0, 3, rows)
    rent = (1000 + 12 * area + 300 * town + rng.normal(0, 90, rows)).round(2)
    towns = [("Köln", "München", "Ulm")[each] for each in town]
    cycled = {name: [cells[i % len(cells)] for i in range(rows)] for name, cells in more.items()}
    return {"area": area.tolist(), "town": towns, "rent": rent.tolist()} | cycled


def rows_of(columns):
    return [list(columns), *map(list, zip(*columns.values(), strict=True))]


def as_text(columns, separator=","):
    return "".join(separator.join(map(str, row)) + "\n" for row in rows_of(columns))


def as_workbook(**sheets):
    book = pytest.importorskip("openpyxl").Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(buffer := io.BytesIO())
    return buffer.getvalue()


class Learner(Walker):
    def __init__(self, lesson="overfitting"):
        super().__init__(built_in().lessons[lesson], Host(Path()))

    def do(self, *lines):
        return [self.run(line) for line in lines][-1]

    def upload(self, contents, target="rent", **options):
        contents = as_text(contents, "\t") if isinstance(contents, dict) else contents
        data = contents.encode() if isinstance(contents, str) else contents
        command = self.lesson.commands["upload"]
        given = command.parse({"file": Upload(name="t.csv", data=data), "target": target} | options)
        return self.perform(Call(command, given))

    @property
    def data(self):
        return load_data(self.state, self.arrays)

    def column(self, name):
        table = table_of(self.state, self.arrays)
        return next(each for each in (*table.inputs, table.target) if each.name == name)
