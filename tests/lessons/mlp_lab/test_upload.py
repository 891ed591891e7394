import re
from contextlib import suppress
from datetime import date

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lessons.kit.array_store import references_in
from lessons.kit.reply import Refusal
from lessons.kit.script.perform import render
from lessons.tables.columns import PLAIN, read_number, read_plain_numbers
from tests.support.reference import reference
from tests.support.tables import Learner, as_text, as_workbook, flats, rows_of

CLEAN = as_text(flats())


@pytest.fixture
def learner():
    return Learner()


async def test_insurance_beats_its_baseline_with_no_other_change(classroom):
    line = f'/upload file:"{reference("insurance.csv")}" target:expenses'
    read = (await classroom.do("#overfitting", line)).results
    assert (read["rows"], read["task"]) == (1338, "regression")
    assert read["features"] == ["age", "sex", "bmi", "children", "smoker", "region"]
    baseline = (await classroom.do("/baseline")).results["baseline_mae"]
    assert baseline == pytest.approx(9190, rel=0.1)
    assert (await classroom.do("/train 100")).results["val_mae"] < 0.45 * baseline


async def test_a_refused_file_leaves_the_table_and_undo_brings_one_back(classroom, tmp_path):
    for name, text in {"a": CLEAN, "b": as_text(flats(60)), "bad": CLEAN + "1,2,3,4\n"}.items():
        (tmp_path / name).write_text(text, encoding="utf-8")
    before = await classroom.do("#overfitting", f'/upload "{tmp_path / "a"}" rent', "/train 3")
    await classroom.refused(f'/upload "{tmp_path / "bad"}" rent', "body.table_under")
    assert (await classroom.do("/show")).results == before.results
    await classroom.do(
        f'/upload "{tmp_path / "b"}" rent', "/undo", "/dataset xor", "/dataset upload"
    )
    assert (await classroom.do("/train 3")).results["val_mae"] == before.results["val_mae"]


def with_rents(write, separator="\t"):
    return as_text(flats() | {"rent": [write(each) for each in flats()["rent"]]}, separator)


SWAP = str.maketrans(",.", ".,")
AREA, RENT = (round(sum(flats()[name]), 2) for name in ("area", "rent"))
SAVED = {
    "decimal commas": lambda: as_text(flats(), ";").replace(".", ",").encode("cp1252"),
    "utf-16": lambda: as_text(flats(), "\t").replace("\n", "\r\n").encode("utf-16"),
    "title and blanks": lambda: "Rent\n\n" + CLEAN.replace("\n", "\n\n,,\n"),
    "spaces": lambda: CLEAN.replace(",", " ,\u00a0"),
    "case": lambda: CLEAN.replace("Ulm", "ULM", 2).replace("Köln", "ko\u0308ln", 1),
    "thousands commas": lambda: with_rents(lambda rent: f'"${rent:,}"', ","),
    "thousands points": lambda: with_rents(lambda rent: f"{rent:,} €".translate(SWAP)),
    "thousands spaces": lambda: with_rents(lambda rent: f"{rent:,}".replace(",", "\u202f")),
    "units": lambda: with_rents(lambda rent: f"{rent} kr"),
    "exponents": lambda: with_rents(lambda rent: f"{rent:.5E}"),
    "units row": lambda: CLEAN.replace("\n", "\nm²,name,EUR\n", 1),
    "total and note": lambda: CLEAN + "Total,,99999\nSource: the town hall\n",
    "index column": lambda: as_text({"": range(40)} | flats()),
    "filtered index": lambda: as_text({"": [n * 37 % 500 for n in range(40)]} | flats()),
    "joined index": lambda: as_text({"Unnamed: 0": [*range(20)] * 2} | flats()),
    "write.table": lambda: as_text({"": range(1, 41)} | flats(), " ").lstrip(),
    "total without a label": lambda: CLEAN + f"{AREA},,{RENT}\n",
    "total in any language": lambda: CLEAN + f"{AREA},Yhteensä,{RENT:.0f}\n,Suurin,3000\n",
    "total on top": lambda: CLEAN.replace("\n", f"\n{AREA},All,{RENT}\n", 1),
    "mean and more": lambda: CLEAN + ",Average:,2100\n,Max,3000\n",
    "subtotals": lambda: CLEAN.replace("\n", "\n,Ulm Total,9000\n", 12),
    "footnote with a comma": lambda: CLEAN + "Source: the town hall, 2024\n",
    "header again": lambda: CLEAN.replace("\n", "\nAREA,Town,rent \n", 5),
    "side note": lambda: as_text(flats() | {"notes": ["checked", *[""] * 39]}),
    "workbook": lambda: as_workbook(about=[["Rents"]], data=[["Title"], [], *rows_of(flats())]),
}


@pytest.mark.parametrize("way", SAVED)
def test_a_file_as_people_save_it_gives_the_clean_table(learner, way):
    learner.upload(SAVED[way](), "RENT ")
    assert learner.column("rent").values.tolist() == flats()["rent"]
    (clean := Learner()).upload(CLEAN)
    assert learner.data.input_names == clean.data.input_names
    np.testing.assert_array_equal(learner.data.train.x, clean.data.train.x)


@pytest.mark.parametrize(
    ("cell", "value"),
    [
        *[
            (cell, -1234.5)
            for cell in ("-1,234.5", "(1,234.50)", "−$1234.5", "$-1234.5", "1234.5-")
        ],
        ("1,23,456", 123456),
        ("1'234.5", 1234.5),
        ("12.5%", 12.5),
        (".5", 0.5),
        *[(cell, np.nan) for cell in ("inf", "1e999", "1_000", "1,2,3", "1.2.3", "12-15", "٣x!")],
    ],
)
def test_numbers_as_people_write_them(cell, value):
    assert read_number(cell).with_point == pytest.approx(value, nan_ok=True)


@given(st.from_regex(r"-?[0-9]{1,5}([.,][0-9]{1,4})?", fullmatch=True))
def test_the_quick_reading_agrees_with_the_full_one(cell):
    assert PLAIN.fullmatch(cell)
    assert np.array_equal(
        np.ravel(read_plain_numbers([cell])), read_number(cell)[:2], equal_nan=True
    )


@pytest.mark.parametrize(("separator", "cell"), [("\t", "1,234"), (";", "1.234"), ("\t", "1.234")])
def test_an_ambiguous_number_is_asked_about(learner, separator, cell):
    columns = {"town": flats()["town"], "rent": [cell, *range(900, 939)]}
    with pytest.raises(Refusal, match=f"Row 2 of `rent` has `{cell}`.*decimal:"):
        learner.upload(as_text(columns, separator))
    as_thousands, as_fraction = ("point", "comma")[:: 1 if "," in cell else -1]
    for options, more, value in [
        ({"decimal": as_thousands}, {}, 1234),
        ({"decimal": as_fraction}, {}, 1.234),
        ({}, {"area": [cell[:3], "7"] * 20, "rent": [cell, *[2, 3, 5] * 13]}, 1.234),
    ]:
        learner.upload(as_text(columns | more, separator), **options)
        assert learner.column("rent").values[0] == value


def test_missing_cells_are_filled_from_the_training_rows_and_reported(learner):
    columns = flats()
    columns["area"][:6] = ["", "NA", "n/a", "#DIV/0!", "-", "about 50"]
    columns["town"][7], columns["rent"][8] = "?", "NaN"
    outcome = learner.upload(columns)
    assert (outcome.results["rows"], outcome.results["missing_cells"]) == (39, 7)
    details = learner.do("/how-it-was-read").text
    assert "`about 50` in row 7" in details and "target missing: row 10" in details
    area = learner.data.train.x[:, 0]
    assert (area.mean(), area[area != 0].std()) == pytest.approx((0, 1))
    assert (learner.data.train.y.mean(), learner.data.train.y.std()) == pytest.approx((0, 1))
    assert abs(learner.data.validation.y.mean()) > 1e-3


@pytest.mark.parametrize(
    ("cells", "reason"),
    [
        (range(101, 141), "an identifier"),
        ([f"flat-{n}" for n in range(40)], "an identifier"),
        ([f"street {n}" for n in range(25)], "too many different"),
        ([np.log(each) for each in flats()["rent"]], "a copy of the target"),
        (["7"], "the same in every row"),
        (["", "NA"], "empty"),
        (["9:30", "10:15:00", "11:00 PM"], "times with no date"),
        ([f"{n} {'kg' if n % 2 else 'lb'}" for n in range(40)], "numbers mixed with text"),
    ],
)
def test_a_useless_column_is_left_out_with_its_reason(learner, cells, reason):
    outcome = learner.upload(flats(extra=cells))
    assert outcome.results["features"] == ["area", "town"]
    assert "left out: `extra`" in outcome.text
    assert f"Left out `extra`: {reason}" in learner.do("/how-it-was-read").text


def test_examples_that_look_like_totals_stay(learner):
    rating = [*["good", "bad"] * 19, "average", "good"]
    columns = flats(rating=rating, brand=["Colgate Total", "Elmex"], sold=["", "x"])
    columns["area"][0], columns["rent"][-1] = "", 1e6
    assert learner.upload(columns).results["rows"] == 40


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (CLEAN + "\ntown,mean,count\nUlm,2000,20\nKöln,1800,20\n", "Row 43 .* second table"),
        ("".join(f'"{line}"\n' for line in CLEAN.splitlines()), "all in one cell"),
    ],
    ids=range(2),
)
def test_a_sheet_that_is_not_one_table_is_refused(learner, text, cause):
    with pytest.raises(Refusal, match=cause):
        learner.upload(text)


def test_keep_and_skip(learner):
    outcome = learner.upload(flats(floor=range(40)), keep="Floor", skip="town, AREA")
    assert outcome.results["features"] == ["floor"]
    assert learner.upload(flats(floor=range(40)), keep="floor").results["left_out"] == []


def test_columns_that_give_a_class_away(learner):
    dear = ["dear" if rent > 2100 else "cheap" for rent in flats()["rent"]]
    outcome = learner.upload(flats(dear=dear, code=[len(each) for each in dear]), "dear")
    assert (outcome.results["left_out"], outcome.results["giveaways"]) == (["code"], ["rent"])
    assert "`rent` all but gives the target away" in outcome.text


def test_common_categories_are_kept_and_rare_ones_pooled(learner):
    learner.upload(flats(200, make=[name for n in range(70) for name in ("a", "b", f"c{n}")]))
    assert learner.column("make").categories == ("a", "b", "(other)")


def test_dates_in_a_workbook_and_repeated_or_empty_headers(learner):
    rows = rows_of(flats(a=[1, 2], b=[3, 5, 4], day=[date(2024, 1, 2), date(2024, 3, 4)]))
    rows[0][3:5] = "Area", None
    results = learner.upload(as_workbook(data=rows)).results
    assert results["features"] == ["area", "town", "Area (column 4)", "column 5", "day"]


@pytest.mark.parametrize(
    ("cells", "options", "classes"),
    [
        (["Yes", "no", "YES ", "Yes", "no."], {}, ("no", "Yes")),
        (["1", "10", "2.0"], {}, ("1", "2", "10")),
        (["1", "10", "2"], {"task": "regression"}, ()),
        (range(12), {}, ()),
        (range(12), {"task": "classification"}, tuple(map(str, range(12)))),
        (["None", "mild", "severe"], {}, ("mild", "None", "severe")),
        (["1", "2", "3+"], {}, ("1", "2", "3+")),
    ],
)
def test_the_task_is_worked_out(learner, cells, options, classes):
    assert learner.upload(flats(y=cells), "y", **options).results["classes"] == classes


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        (["a", "a "], "same in every row"),
        ([f"note {n}" for n in range(40)], "40 different values"),
        (["2024-01-02", "2024-01-03"], "dates"),
        ([*range(30), *["soon"] * 10], "row 32 has `soon`"),
        (["a", "b", *[""] * 38], "Only 2 of the rows"),
    ],
)
def test_a_target_that_cannot_be_learned(learner, cells, cause):
    with pytest.raises(Refusal, match=cause):
        learner.upload(flats(y=cells), "y")


def test_a_class_of_one_row_is_pointed_out_and_trained_on(learner):
    assert "`c` (1)" in learner.upload(flats(y=["c", *"ab" * 20]), "y").text
    assert learner.data.train.y[:, 2].sum() == 1


HOSTILE = ["$x$", "$\\frac{$", "価格", "@everyone", "**`b`**", "<@1>", "W" * 150, "\u202eabc"]


@pytest.mark.parametrize(
    "columns",
    [
        flats(y=HOSTILE) | {name: flats()["area"] for name in HOSTILE},
        flats(200, y=[f"class {n}" for n in range(50)]),
        {"a": flats()["area"], "b": flats()["rent"], "y": (HOSTILE[-3:] * 14)[:40]},
        flats(y=["東京", "大阪"]),
        flats(y=np.geomspace(1e60, 1e62, 40), z=[1e99, -1e99, 3]),
        flats(y=1e9 + np.arange(40) / 8),
        flats(y=np.geomspace(1e-14, 1e-12, 40)),
        {"x": range(10), "y": np.arange(10) ** 2},
    ],
    ids=range(8),
)
def test_odd_tables_train_and_draw(learner, columns):
    outcomes = [learner.upload(columns, "y"), *map(learner.run, ("/baseline", "/train 3", "/test"))]
    assert outcomes[2].results["diverged"] is False
    for outcome in outcomes:
        assert not re.search(r"[@$<]", re.sub("`[^`]*`", "", render(learner.lesson, outcome).text))


def test_only_the_latest_table_travels_and_a_cell_takes_about_a_byte(learner):
    first = learner.upload(CLEAN).state.table.cells
    learner.do("/train 1")
    cells = np.random.default_rng(0).integers(0, 100, (25, 5000))
    latest = learner.upload(
        dict(enumerate(cells)) | {"rent": cells[0] + cells[1]}
    ).state.table.cells
    assert references_in(learner.state.model_dump_json()) == {latest} != {first}
    assert len(learner.arrays.blobs[latest]) < 1.4 * cells.size
    assert learner.data.train.x.dtype == np.float32


CELLS = st.sampled_from(
    ["", "0", "1", "2.5", "1,234", "1e99", "-1e-99", "5%", "a", "A.", "NA", "total"]
)


@given(st.lists(st.lists(CELLS, min_size=1, max_size=25), min_size=2, max_size=4))
def test_any_cells_give_a_finite_run_or_a_refusal(columns):
    learner = Learner()
    with suppress(Refusal):
        learner.upload({f"c{n}": (cells * 25)[:25] for n, cells in enumerate(columns)}, "c0")
        assert np.isfinite(learner.do("/baseline", "/train 1").results["val_loss"])
