"""The files that predict from a raw CSV. They carry the bot's own code for reading cells.

The table's names and categories go into columns.json, and never into the script.
"""

import inspect
import json
import re

import numpy as np

from lessons.kit import spreadsheet, text
from lessons.kit.reply import Attachment
from lessons.kit.uploads import body, grid
from lessons.mlp_lab.export import facts_of, render
from lessons.mlp_lab.features import feature_names
from lessons.mlp_lab.predictor import Predictor
from lessons.mlp_lab.source import Source
from lessons.mlp_lab.tabular import categories, columns, dates, rows
from lessons.mlp_lab.tabular.new_rows import FAR
from lessons.mlp_lab.tabular.table import EMPTY, FARTHEST_INPUT, OTHER, input_places

CONSTANTS = {
    columns: ("MISSING", "LARGEST", "LONGEST_NAME", "DRESSED", "FORMS"),
    grid: ("COLOUR_CODE", "INVISIBLE"),
    spreadsheet: ("FORMULA_START", "SIGNED_NUMBER"),
}
DEFINITIONS = (
    grid.tidy_cell,
    grid.fold,
    body.same_name,
    text.shorten,
    rows.column_names,
    categories.spelling_key,
    columns.Reading,
    columns.read_number,
    spreadsheet.as_text,
)
FEATURES = {"squares": "x * x", "product": "x[:, :1] * x[:, 1:]", "sines": "np.sin(3 * x)"}


def predicting_files(predictor: Predictor) -> list[Attachment]:
    source, data = predictor.source, predictor.data
    has_dates = any(column.notation.dates for column in source.table.inputs)
    facts = facts_of(predictor.run, data) | {
        "dates": has_dates,
        "cutoff": predictor.run.cutoff,
        "features": [
            FEATURES[name] for name in source.features if feature_names([name], data.axes)
        ],
        "farthest": FARTHEST_INPUT,
        "empty": EMPTY,
        "other": OTHER,
        "constants": [
            f"{name} = {_as_code(getattr(module, name))}"
            for module, names in CONSTANTS.items()
            for name in names
        ],
        "definitions": [inspect.getsource(each).rstrip() for each in DEFINITIONS],
    }
    contents = {
        "predict.py": (render("predict.py", facts), "Predicts for the rows of a CSV file."),
        "columns.json": (_encoding(source), "How each column is read and encoded."),
    }
    if has_dates:
        contents["dates.py"] = inspect.getsource(dates), "Reads dates for predict.py."
    return [
        Attachment(name=name, data=written.encode(), alt=alt)
        for name, (written, alt) in contents.items()
    ]


def _as_code(value: object) -> str:
    if isinstance(value, re.Pattern):
        return f"re.compile({value.pattern!r})"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key!r}: {_as_code(each)}" for key, each in value.items()) + "}"
    return repr(sorted(value) if isinstance(value, set) else value)


def _encoding(source: Source) -> str:
    data, inputs, described = source.data, source.table.inputs, []
    for column, at in zip(inputs, input_places(inputs), strict=True):
        places = {name: place for place, name in enumerate(column.categories)}
        known = column.values[~column.missing]
        margin = FAR * np.ptp(known)
        described.append(
            {
                "name": column.name,
                "categories": column.categories,
                "places": places | {cell: places[name] for cell, name in column.notation.spellings},
                "usual": [known.min() - margin, known.max() + margin],
                **data.input_scales[at.start]._asdict(),
                **column.notation._asdict(),
            }
        )
    target = {"target_mean": data.target_mean, "target_scale": data.target_scale}
    table = {"columns": described, "classes": data.class_names, **target}
    return json.dumps(table, ensure_ascii=False, indent=1)
