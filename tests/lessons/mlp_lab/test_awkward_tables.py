"""Invented tables, each awkward in a way that a real one was."""

import re
from pathlib import Path

import numpy as np
import pytest

from lessons.kit.charts.lettering import width_of
from lessons.kit.charts.sheet import Sheet
from lessons.kit.charts.surface import Box
from lessons.kit.reply import Refusal
from lessons.mlp_lab.charts.classes import class_labels
from lessons.mlp_lab.charts.regression import draw_against_actual
from lessons.mlp_lab.model import Model
from lessons.tables.screening import outliers
from tests.support.checks import flaws_of, refused_by
from tests.support.tables import Learner, as_text, as_workbook, flats, rows_of

TABLES = Path(__file__).with_name("tables")


@pytest.fixture
def learner():
    return Learner()


def table(name):
    return (TABLES / f"{name}.csv").read_bytes()


@pytest.mark.parametrize(
    ("name", "target", "expected"),
    [
        ("outlier_typo", "pay", {"outliers": [2], "rows": 100}),
        ("outlier_clean", "pay", {"outliers": []}),
        ("heavy_tail", "revenue", {"outliers": [79]}),
        ("leak_by_blank", "cancelled", {"giveaways": ["cancel_reason"]}),
        ("chords", "chord", {"classes": ("CM7", "Cm7", "GM7", "Gm7")}),
        ("na_class", "region", {"classes": ("AS", "EU", "NA"), "rows": 36}),
        ("years", "yield", {"features": ["year", "rainfall"], "split": "latest"}),
        ("two_doubts", "fee", {"features": ["step"], "rows": 10, "split": "random"}),
        ("series", "visitors", {"rows": 36, "inputs": 1, "split": "latest", "giveaways": []}),
        ("korean_cp949", "가격", {"rows": 30, "features": ["면적", "지역"]}),
        ("japanese_cp932", "価格", {"rows": 30, "features": ["面積", "地域"]}),
        ("chinese_gbk", "价格", {"rows": 30, "features": ["面积", "地区"]}),
        ("chinese_gbk_values", "kind", {"classes": ("农村", "城市")}),
    ],
)
def test_what_is_read(learner, name, target, expected):
    results = learner.upload(table(name), target).results
    assert {key: results[key] for key in expected} == expected


async def test_questions_and_guesses_are_answered_by_a_tap(classroom):
    def upload(name, target):
        return f'/upload "{TABLES / name}.csv" {target}'

    await classroom.do("#overfitting")
    for name, target, tap, expected in [
        ("outlier_typo", "pay", "Leave out row 2", {"rows": 99, "outliers": []}),
        ("na_class", "region", "NA means missing", {"rows": 24, "classes": ["AS", "EU"]}),
        ("series", "visitors", "Split at random", {"split": "random"}),
    ]:
        results = (await classroom.do(upload(name, target), f"[{tap}]")).results
        assert {key: results[key] for key in expected} == expected
    await classroom.refused(upload("no_header", "oak"), "header.find_table")
    results = (await classroom.do("[>/upload header:no]")).results
    assert (results["rows"], results["features"]) == (30, ["column 1", "column 2"])


def test_outliers_are_few_and_far_and_hide_no_others(learner):
    columns = flats(100)
    columns["rent"][3], columns["rent"][50], columns["area"][7] = 9e7, -99999, 5e6
    outcome = learner.upload("A title\n" + as_text(columns), skip_rows="20-22")
    assert (outcome.results["outliers"], outcome.results["rows"]) == ([6, 10, 53], 97)
    assert outcome.buttons[-1].line == "/again skip_rows:6,10,20,21,22,53"
    rng = np.random.default_rng(0)
    for draw in (rng.normal, rng.exponential):
        assert not any(len(outliers(draw(size=200), 8)) for _ in range(50))


def test_a_value_past_all_measure_and_a_row_that_is_not_there_are_refused(learner):
    with pytest.raises(Refusal, match="Row 2 of `rent`") as refusal:
        learner.upload(flats() | {"rent": [1e30, *flats()["rent"][1:]]})
    assert refusal.value.buttons[0].line == "/again skip_rows:2"
    for typed in ("1", "99", "two", "9-3"):
        with refused_by("data.rows_named"):
            learner.upload(flats(), skip_rows=typed)


@pytest.mark.parametrize(
    ("yes", "slips", "leaks"), [(40, 5, True), (40, 15, False), (6, 5, False), (70, 1, True)]
)
@pytest.mark.parametrize("cells", [["x"], [3, 8, 5]])
def test_empty_cells_give_the_target_away_if_they_far_beat_the_baseline(yes, slips, leaks, cells):
    gappy = [cells[n % len(cells)] if n < yes + slips else "" for n in range(100)]
    columns = flats(100, gappy=gappy, y=["yes"] * yes + ["no"] * (100 - yes))
    assert Learner().upload(columns, "y").results["giveaways"] == ["gappy"] * leaks


@pytest.mark.parametrize(
    ("cells", "options", "count"),
    [
        (["Yes", "yes", "YES", "No", "NO"], {}, 2),
        (["M", "m", "F", "f"], {}, 2),
        (["M", "m", "F", "f"], {"exact": "y"}, 4),
        (["NY", "ny", "Type 1", "TYPE 1"], {}, 2),
        (["AA", "Aa", "aa"], {}, 3),
        (["a", "A"], {}, 2),
        (["mW", "MW", "kW"], {}, 3),
        (["Na", "Cl", "K", "Fe"], {}, 4),
        (["EMEA", "APAC", "NA"], {}, 3),
        (["M", "F", "NA"], {}, 2),
        (["JA", "NO", "NA"], {}, 2),
        (["low", "high", "NA"], {"exact": "y"}, 3),
    ],
)
def test_which_spellings_are_classes(learner, cells, options, count):
    assert len(learner.upload(flats(y=cells), "y", **options).results["classes"]) == count


def test_what_is_merged_or_taken_for_missing_is_quoted(learner):
    text = learner.upload(flats(y=["Yes", "Yes", "yes", "no", "null"]), "y").text
    assert "`yes` as `Yes` in `y`" in text
    assert "I took `null`" in text


def test_a_marker_of_ones_own(learner):
    assert (
        learner.upload(flats(age=[30, -999, 41, 52]), missing="-999").results["missing_cells"] == 10
    )


def test_thousands_points_are_asked_about_though_another_column_has_decimal_points(learner):
    with pytest.raises(Refusal, match=r"`7\.700`, which could be 7\.7 .* or 7700"):
        learner.upload(table("thousands"), "price")
    learner.upload(table("thousands"), "price", decimal="comma")
    assert (learner.column("x").values[0], learner.column("price").values[0]) == (-0.383, 7700)
    with refused_by("columns.decimal_mark"):
        learner.upload(as_workbook(one=rows_of(flats(price=["7.700", "933", "1.038"]))))


def test_dollars_have_thousands_commas_and_their_chart_has_numbers(learner):
    learner.upload(table("houses"), "price")
    assert learner.column("price").values[0] == 741_100
    sheet, model = Sheet(), Model.untrained(learner.state, learner.data)
    draw_against_actual(sheet, Box(16, 348, 364, 364), model, model.data.validation)
    assert sum(bool(re.match(r"\d", text)) for text, _ in sheet.labels) >= 4
    assert not flaws_of(sheet)


def test_long_names_differ_in_the_reply_and_can_be_given_back(learner):
    outcome = learner.upload(table("forms_long"), "Passed")
    names = outcome.results["features"]
    shown = re.findall("`([^`]*…[^`]*)`", learner.do("/columns").text)
    assert len(set(shown)) == 3
    for skip in (shown, names):
        kept = learner.upload(table("forms_long"), "Passed", skip=", ".join(skip[1:]))
        assert kept.results["features"] == names[:1]
    assert learner.upload(table("forms_long"), shown[1]).results["target"] == names[1]


def test_long_classes_keep_a_part_of_each_word_in_a_chart(learner):
    classes = learner.upload(table("longcls"), "answer").results["classes"]
    for label, name in zip(class_labels(learner.data, 138), classes, strict=True):
        assert [word[:2] for word in label.split()] == [word[:2] for word in name.split()]
        assert width_of(label) <= 138
