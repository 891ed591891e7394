"""New rows go through the encoding of the stored table."""

import numpy as np
import pytest

from engine.data.datasets import split_rows
from lessons.kit.array_store import ArrayStore
from lessons.kit.commands.values import Upload
from lessons.mlp_lab.commands.data import UploadOptions, read_upload
from lessons.tables.new_rows import Encoding, encode_rows
from lessons.tables.stored import get_table, put_table
from lessons.tables.table import table_dataset, table_split

ROWS = range(40)
CELLS = {
    "Body mass": [f"{1 + i * 7 % 5}.{i:02}0,5 kg" if i % 9 else "n/a" for i in ROWS],
    "town": [("Bonn", "bonn ", "Köln", "Ulm.", "Ulm", "?", "Bonn")[i % 7] for i in ROWS],
    "member": ["x" * (i % 3 == 0) for i in ROWS],
    "price": [str(i * 37 % 101) for i in ROWS],
}


@pytest.fixture(scope="module")
def table():
    text = "\n".join(map(";".join, [CELLS, *zip(*CELLS.values(), strict=True)]))
    options = UploadOptions.model_construct(
        file=Upload(name="t.csv", data=text.encode()), target="price"
    )
    arrays = ArrayStore({})
    return get_table(put_table(read_upload(options)[1], arrays), arrays).table()


def encoded(table, cells):
    data = table_dataset(table, np.random.default_rng(0))
    return encode_rows(Encoding(table.inputs, data.input_scales, data.train.x.dtype), cells)


def test_the_files_own_rows_give_the_datasets_inputs(table):
    data = table_dataset(table, np.random.default_rng(0))
    rows = encoded(table, dict(reversed(CELLS.items())))
    places = table_split(table, np.random.default_rng(0))
    for split, chosen in zip((data.train, data.validation, data.test), places, strict=True):
        assert np.array_equal(rows.x[chosen], split.x)
    assert (rows.absent, rows.unused) == ([], ["price"])
    assert {remark.kind for remark in rows.remarks} == {"missing"}


def test_a_table_that_the_first_release_stored_keeps_its_random_split():
    arrays, years, codes = ArrayStore({}), np.arange(1980.0, 2020), np.arange(40, dtype=np.uint8)
    words = np.frombuffer(b'[["year", []], ["yield", []]]', np.uint8)
    stored = arrays.put(words=words, distinct0=years, codes0=codes, distinct1=years, codes1=codes)
    old = get_table(stored, arrays).table()
    data = table_dataset(old, np.random.default_rng(0))
    test_rows = split_rows(np.zeros(40), np.random.default_rng(0))[2]
    assert data.in_target_units(data.test.y[:, 0]) == pytest.approx(years[test_rows])
    assert encoded(old, {"year": ["1990"]}).columns[0].values == [1990]


def test_a_cell_is_read_as_its_column_was_and_doubts_are_reported(table):
    cells = {"body_mass": ["2.500", "3 lb", "90000", ""], "Town": ["ULM", "Rom", "NA", "Köln"]}
    rows = encoded(table, cells)
    mass, town, member = (column.values for column in rows.columns)
    np.testing.assert_array_equal(mass, [2500, np.nan, 90000, np.nan])
    np.testing.assert_array_equal(town, [2, np.nan, np.nan, 1])
    assert not member.any()
    assert rows.absent == ["member"]
    assert rows.remarks == [
        ("missing", "Body mass", [3], ""),
        ("unreadable", "Body mass", [1], "3 lb"),
        ("far", "Body mass", [2], "90000"),
        ("missing", "town", [2], "NA"),
        ("new", "town", [1], "Rom"),
    ]
