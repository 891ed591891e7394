"""Dates as inputs, and tables that are series in time."""

from datetime import date, datetime, timedelta

import numpy as np
import pytest

from lessons.kit.reply import Refusal
from lessons.mlp_lab.source import Source
from lessons.tables.dates import date_text, read_date
from lessons.tables.new_rows import cell_text
from tests.support.tables import Learner, flats

DAYS = [date(2024, 1, 1) + timedelta(n) for n in range(40)]
SCATTERED = [DAYS[0] + timedelta(int(n)) for n in np.random.default_rng(1).integers(0, 900, 40)]


@pytest.fixture
def learner():
    return Learner()


@pytest.mark.parametrize(
    "write",
    [
        *[
            lambda day, form=form: day.strftime(form)
            for form in (
                *("%Y-%m-%d", "%d/%m/%Y", "%m/%d/%y", "%d.%m.%Y", "%d-%b-%y", "%A, %B %d, %Y"),
                *("%Y%m%d", "%Y年%m月%d日", "%Y-%m-%dT00:00:00Z", "%m/%d/%Y 12:00 AM"),
            )
        ],
        lambda day: (day - date(1899, 12, 30)).days,
        lambda day: (day - date(1970, 1, 1)).days * 86_400,
    ],
    ids=lambda write: str(write(DAYS[0])),
)
def test_dates_as_people_save_them(learner, write):
    results = learner.upload(flats(date=list(map(write, DAYS)))).results
    assert (results["features"], results["split"]) == (["area", "town", "date"], "latest")
    assert list(map(date_text, learner.column("date").values)) == list(map(str, DAYS))


@pytest.mark.parametrize(
    ("cell", "meant"),
    [
        *[(cell, "2020-04-01") for cell in ("2020-04", "4/2020", "apr-20", "april 2020", "2020q2")],
        ("2020-04-01 3:05 pm", "2020-04-01 15:05"),
        ("1 sept 1965", "1965-09-01"),
    ],
)
def test_months_quarters_and_times(cell, meant):
    assert date_text(read_date(cell)[0]) == meant


def test_an_open_order_is_asked_about_and_remembered(learner):
    columns = flats(paid=["01/02/2024", "03/04/2024", "05/05/2024"])
    with pytest.raises(Refusal, match=r"Row 2 of `paid`.*2024-02-01.*2024-01-02") as refusal:
        learner.upload(columns)
    assert refusal.value.buttons[1].line == "/again dates:month-first"
    learner.upload(columns, dates="month-first")
    source = Source.of(learner.state, learner.arrays)
    rows = source.encode({"paid": ["02/03/2024", "45325", "2024-02-03", "30/30/30"]})
    assert [cell_text(rows.columns[2], each) for each in rows.columns[2].values[:3]] == [
        "2024-02-03"
    ] * 3
    assert rows.remarks[-1] == ("unreadable", "paid", [3], "30/30/30")


@pytest.mark.parametrize("options", [{}, {"skip": "day"}])
def test_the_latest_rows_are_held_out_in_whatever_order_the_file_is(learner, options):
    order = np.random.default_rng(0).permutation(40)
    learner.upload(flats(day=[DAYS[n] for n in order], y=order**2), "y", **options)
    for line in ("/baseline", "/dataset upload sample:3"):
        learner.do(line)
        data = learner.data
        parts = (data.train, data.validation, data.test)
        days = [sorted(np.sqrt(data.in_target_units(y[:, 0]).round())) for _, y in parts]
        assert days == [list(range(24)), list(range(24, 32)), list(range(32, 40))]


@pytest.mark.parametrize(
    ("columns", "split"),
    [
        ({"sold": SCATTERED}, "random"),
        ({"sold": sorted(SCATTERED)}, "latest"),
        ({"sold": SCATTERED, "rent": [day.toordinal() % 10_000 for day in SCATTERED]}, "latest"),
        ({"date of birth": sorted(SCATTERED)}, "random"),
        ({"year": [*range(2001, 2011)] * 4}, "latest"),
        ({"year built": [1900 + n * n % 97 for n in range(40)]}, "random"),
        ({"year": [2007, 2008, 2009]}, "random"),
        ({"time": range(12_000, 16_000, 100)}, "random"),
        ({"invoice": range(2001, 2041)}, "random"),
        ({"pay a month": range(40_000, 44_000, 100)}, "random"),
    ],
    ids=range(10),
)
def test_which_tables_are_series(learner, columns, split):
    assert learner.upload(flats(**columns)).results["split"] == split
    assert learner.upload(flats(**columns), split="latest").results["split"] == "latest"


def test_the_day_of_the_week_is_learned_and_new_rows_get_it_too(learner):
    days = [datetime(2024, 1, 1) + timedelta(n) for n in range(140)]
    weekend = ["yes" if day.weekday() > 4 else "no" for day in days]
    assert learner.upload({"day": days, "weekend": weekend}, "weekend").results["inputs"] == 3
    assert learner.do("/train 40").results["val_accuracy"] == 1
    source = Source.of(learner.state, learner.arrays)
    rows = source.encode({"day": [str(day.date()) for day in days[-28:]]})
    assert sorted(rows.x.tolist()) == sorted(learner.data.test.x.tolist())


def test_the_end_of_a_stay_does_not_decide_the_split(learner):
    rng = np.random.default_rng(0)
    start = np.datetime64("2024-01-01") + rng.integers(0, 60, 400)
    nights = rng.integers(1, 30, 400)
    stays = {"in": start.astype(str), "out": (start + nights).astype(str), "nights": nights}
    assert learner.upload(stays, "nights").results["split"] == "random"
