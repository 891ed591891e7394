"""The files that predict from a raw file. They carry the bot's own code for reading cells.

The table's names and categories go into columns.json, and never into the script.
"""

import json
from functools import cache

import numpy as np

from lessons.kit.reply import Attachment
from lessons.mlp_lab.export import facts_of, render
from lessons.mlp_lab.export.own_code import Copied, copied
from lessons.mlp_lab.features import feature_names
from lessons.mlp_lab.predictor import Predictor
from lessons.mlp_lab.source import Source
from lessons.tables.table import input_places

WANTED = {
    "engine.data.datasets": ["Scale"],
    "lessons.kit.spreadsheet": ["as_text", "SIGNED_NUMBER"],
    "lessons.tables.files.delimited": ["delimited_rows", "without_separator_line", "SEPARATORS"],
    "lessons.tables.files.workbook": ["sheet_rows"],
    "lessons.tables.new_files": ["inputs_named", "without_header", "rows_to_predict"],
}
FEATURES = {"squares": "x * x", "product": "x[:, :1] * x[:, 1:]", "sines": "np.sin(3 * x)"}


@cache
def _reading_code() -> Copied:
    return copied(WANTED, given=("Array", "Refusal", "answer"))


def predicting_files(predictor: Predictor) -> list[Attachment]:
    source, data = predictor.source, predictor.data
    facts = facts_of(predictor.run, data) | {
        "cutoff": predictor.run.cutoff,
        "features": [
            FEATURES[name] for name in source.features if feature_names([name], data.axes)
        ],
        **_reading_code()._asdict(),
    }
    contents = {
        "predict.py": (render("predict.py", facts), "Predicts for the rows of a file."),
        "columns.json": (_encoding(source), "How each column is read and encoded."),
    }
    return [
        Attachment(name=name, data=written.encode(), alt=alt)
        for name, (written, alt) in contents.items()
    ]


def _encoding(source: Source) -> str:
    data, inputs = source.data, source.table.inputs
    described = [
        {
            "name": column.name,
            "categories": column.categories,
            "range": np.unique(np.nanquantile(column.values, [0, 1])).tolist(),
            **data.input_scales[at.start]._asdict(),
            **column.notation._asdict(),
        }
        for column, at in zip(inputs, input_places(inputs), strict=True)
    ]
    table = {
        "file": source.layout._asdict(),
        "columns": described,
        "classes": data.class_names,
        "target": data.target_name,
        "target_mean": data.target_mean,
        "target_scale": data.target_scale,
    }
    return json.dumps(table, ensure_ascii=False, indent=1)
