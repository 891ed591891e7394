"""/columns, the questions that it answers, and the count of looks that outlasts it."""

import re

import numpy as np
import pytest

from lessons.kit.reply import Refusal
from lessons.mlp_lab.recipe import UploadedTable
from lessons.mlp_lab.share_codes import pack
from lessons.tables.stored import get_table
from tests.lessons.mlp_lab.test_awkward_tables import TABLES, table
from tests.support.checks import refused_by
from tests.support.classroom import labels
from tests.support.tables import Learner, flats

SUMS = f'/upload "{TABLES / "sum_target.csv"}" total'


@pytest.fixture
def learner():
    return Learner()


@pytest.mark.parametrize(
    "options", [{"skip": "town"}, {"categories": "floor"}, {"keep": "row"}, {"group": "floor"}]
)
def test_it_gives_the_run_that_the_upload_would(learner, options):
    columns = flats(60, floor=range(7), row=range(60))
    (other := Learner()).upload(columns, **options)
    learner.upload(columns)
    ((name, value),) = options.items()
    learner.do(f"/columns {name}:{value}", "/dataset xor", "/reset", "/dataset upload")
    assert learner.data.input_names == other.data.input_names
    np.testing.assert_array_equal(learner.data.test.x, other.data.test.x)


def test_a_skipped_column_comes_back_and_earlier_runs_stay(learner):
    learner.upload(flats(), skip="town")
    assert learner.do("/train 2", "/columns keep:town").results["features"] == ["area", "town"]
    assert len(learner.do("/train 2", "/history").results["runs"]) == 2
    assert "columns" in learner.do("/compare").text


def test_a_bundled_tables_choice_travels_in_a_code(learner):
    ours = learner.do("/dataset penguins", "/columns skip:body_mass_g", "/train 3").results
    code = learner.do("/history").results["code"]
    assert Learner().do(f"/load {code}", "/train 3").results["val_loss"] == ours["val_loss"]
    forged = learner.state.column_use.model_copy(update={"inputs": (0, 9)}).model_dump_json()
    code = pack(f'{{"epochs":3,"dataset":"penguins","column_use":{forged}}}'.encode())
    with refused_by("settings._check_columns"):
        learner.do(f"/load {code}")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("skip:area,town", "leaves no column"),
        ("skip:rent", "is the target"),
        ("keep:size", "no column `size`"),
        ("keep:note", "kept no cells"),
        ("skip:area keep:area", "opposite"),
        ("categories:area", "too many different"),
        ("group:town", "at least 5"),
        ("numbers:town", "holds text"),
    ],
)
def test_what_it_refuses(learner, options, cause):
    learner.upload(flats(note=[f"private {n}" for n in range(40)]))
    with pytest.raises(Refusal, match=cause):
        learner.do(f"/columns {options}")
    assert not any(b"private" in each for each in learner.arrays.blobs.values())


def test_a_table_of_the_last_release_keeps_its_split_and_asks_for_its_file(learner):
    learner.upload(table("repeats"), "ill")
    parts = learner.arrays.get((new := learner.state.upload).cells)
    old = learner.arrays.put(**{k: v for k, v in parts.items() if k not in ("about", "copies")})
    stored = UploadedTable(old, *new[1:])
    learner.state = learner.state.changed(table=stored, upload=stored)
    assert get_table(old, learner.arrays).table().groups is None
    tested = learner.do("/train 100", "/test")
    assert tested.results["test_accuracy"] > 0.85 and not tested.results["final"]
    with pytest.raises(Refusal, match="send its file again"):
        learner.do("/columns keep:id")
    learner.upload(table("repeats"), "ill")
    found = learner.do("/train 1", "/test").results
    assert (found["uses"], found["final"]) == (2, True)


def test_the_last_releases_count_of_looks_follows_its_rows(learner):
    learner.upload(flats())
    learner.state = learner.state.changed(looks={learner.state.data_key: 2})
    learner.tracker.progress.uses["test"] = 3
    learner.upload(flats(), skip="town")
    assert learner.do("/train 1", "/test").results["uses"] == 4


async def test_looks_belong_to_the_rows(classroom, saved):
    header, *rows = table("postcodes").decode().splitlines()
    files = [rows, rows[::-1], rows[1:]]
    await classroom.do("#overfitting")
    for count, each in enumerate(files):
        upload = f"/upload {saved(chr(10).join([header, *each]))} rent"
        await classroom.do(upload, "/train 1")
        first = (await classroom.do("/test")).results
        assert (first["uses"], first["final"]) == (2 * count + 1, count == 0)
        await classroom.do("/columns skip:zip", "/train 1", "/test", *["/undo"] * 4)
    assert (await classroom.do(SUMS, "/train 1", "/test")).results["uses"] == 1


@pytest.mark.parametrize("answer", ["Yes, known beforehand", "No, leave them out"])
async def test_no_score_is_final_until_a_giveaway_is_answered_for(classroom, answer):
    uploaded = await classroom.do("#project", SUMS)
    assert uploaded.text.startswith("❓") and answer in labels(uploaded)
    report = await classroom.do("/train 5", "/test", "/report")
    assert not report.results["final"] and b"been answered" in report.files[0].data
    await classroom.do(f"[{answer}]")
    if answer.startswith("No"):
        await classroom.do("/train 5")
    assert (await classroom.do("/test")).results["final"]
    page = (await classroom.do("/report")).files[0].data
    assert (b"the answer was yes" in page) == answer.startswith("Yes")
    assert (b"That was left out" in page) == answer.startswith("No")
    assert b"t final" not in page and not (await classroom.do("/test")).results["final"]
    assert b"t final" in (await classroom.do("/report")).files[0].data


@pytest.mark.parametrize(
    ("answer", "group"), [("Yes, keep them together", "breed"), ("No, it is a category", None)]
)
async def test_a_column_that_could_be_either_is_asked_about(classroom, saved, answer, group):
    rng, breed = np.random.default_rng(0), np.repeat(np.arange(26), 8)
    y = rng.normal(size=26)[breed] + rng.normal(0, 0.5, len(breed))
    rows = (f"{chr(65 + b) * 3},{rng.random():.3f},{v:.3f}" for b, v in zip(breed, y, strict=True))
    file = saved("\n".join(["breed,x,y", *rows]))
    assert (await classroom.do("#overfitting", f"/upload {file} y")).results["questions"] == 1
    found = (await classroom.do(f"[{answer}]")).results
    assert (found["group"], found["questions"]) == (group, 0)
    assert ("breed" in found["features"]) == (group is None)


async def test_the_last_code_page_is_remembered_and_unicode_is_still_read(classroom, tmp_path):
    (file := tmp_path / "t.csv").write_bytes(table("turkish_cp1254"))
    upload = f'/upload "{file}" fiyat'
    chosen = await classroom.do("#overfitting", upload, "[>/upload encoding:baltic]")
    assert chosen.results["features"] == ["yaž", "žehir"]
    assert (await classroom.do("#project", upload)).results["features"] == ["yaž", "žehir"]
    assert (await classroom.do("@other", upload)).results["features"] == ["yaş", "şehir"]
    file.write_bytes(table("turkish_cp1254").decode("cp1254").encode())
    assert (await classroom.do("@learner", upload)).results["features"] == ["yaş", "şehir"]


@pytest.mark.parametrize("lines", [("skip:floor", "group:floor"), ("group:floor", "skip:floor")])
def test_a_skipped_column_stays_out_after_being_the_group(learner, lines):
    learner.upload(flats(60, floor=range(7)))
    learner.do(*(f"/columns {each}" for each in lines))
    assert "floor" not in learner.do("/columns group:none").results["features"]
    assert "floor" in learner.do("/columns keep:floor").results["features"]


def test_the_test_says_that_a_persons_rows_were_split(learner):
    learner.upload(flats(200) | {"patient": [*range(40)] * 5, "price": [*range(40)] * 5})
    assert "⚠️" not in learner.do("/train 1", "/test").text
    assert "same `patient`" in learner.do("/columns group:none", "/train 1", "/test").text


def test_the_count_of_looks_outlasts_another_unit_in_a_narrow_table(learner):
    area, target = np.random.default_rng(0).uniform(20, 90, (2, 30)).round(1)
    for uses, unit in enumerate([1, 1000], 1):
        learner.upload({"area": area, "rent": np.divide(target, unit)})
        assert learner.do("/train 1", "/test").results["uses"] == uses


def test_an_answer_about_people_also_settles_what_is_fixed_for_each(learner):
    rng, person = np.random.default_rng(0), np.repeat(range(25), 8)
    names = np.array([f"{a}{b}n" for a in "BDKLM" for b in "aeiou"])[person]
    rent = rng.normal(80, 12, 25)[person] + rng.normal(0, 4, 200)
    asked = learner.upload({"Name": names, "age": rng.integers(20, 60, 25)[person], "rent": rent})
    assert "same `Name`" in asked.text
    assert "same `age`" not in learner.do("/columns categories:Name").text


def test_orders_whose_prices_and_totals_follow_from_a_few_choices_are_not_related(learner):
    item, count, off, day = np.random.default_rng(0).integers([5, 5, 3, 900], size=(300, 4)).T
    price = np.array([3.8, 2.75, 5.25, 1.5, 4.1])[item]
    orders = {"item": np.array([*"ABCDE"])[item], "count": count + 1, "price": price, "off": off}
    total = (price * (count + 1) * (1 - off / 10)).round(2)
    assert learner.upload(orders | {"till": day, "rent": total}).results["repeats"] == 0


def test_a_measurement_with_decimals_is_treated_alike_under_a_places_name():
    rng, country = np.random.default_rng(0), np.repeat(range(35), 10)
    years = (rng.uniform(3, 13, 35)[country] + rng.normal(0, 0.3, 350)).round(1)
    rent = 50 + 2 * years + rng.normal(0, 7, 35)[country]
    school, other = (Learner().upload({name: years, "rent": rent}) for name in ("School", "x"))
    assert school.results["questions"] == other.results["questions"] == 0


@pytest.mark.parametrize("name, split", [("Day", "latest"), ("Hours", "random")])
@pytest.mark.parametrize("plants", [1, 4])
def test_a_short_log_of_growth_is_a_series_but_hours_of_study_are_not(learner, name, split, plants):
    rng, day = np.random.default_rng(0), np.tile(range(1, 16), plants)
    log = {name: day, "light": rng.normal(size=len(day)), "rent": day + rng.normal(size=len(day))}
    results = learner.upload(log).results
    assert results["split"] == split and (name in results["features"] or split == "random")


def test_one_typed_value_does_not_change_how_another_is_read(learner):
    rows = "".join(f"{5000 * at};1,{at % 7};{900 - 9 * at + 99 * (at % 5)}\n" for at in range(30))
    learner.upload(f"km;motor;rent\n{rows}")
    learner.do("/train 5")
    typed, plain = (learner.do(f'/predict "km={each} motor=1.6"') for each in ("85.000", "85000"))
    assert typed.results == plain.results


async def test_a_lone_column_is_predicted_with_its_tables_decimal_commas(classroom, tmp_path):
    rows = "".join(f"{at},{at % 7};{100 + 9 * at + 40 * (at % 5)}\n" for at in range(30))
    (table := tmp_path / "t.csv").write_text(f"years;pay\n{rows}")
    (new := tmp_path / "new.csv").write_text("years\n3,5\n7,2\n")
    await classroom.do("#project", f'/upload "{table}" pay', "/train 5")
    found = (await classroom.do(f'/predict file:"{new}"')).files[-1].data.decode("utf-8-sig")
    new.write_text("years;note\n3,5;a\n7,2;b\n")
    wanted = (await classroom.do(f'/predict file:"{new}"')).files[-1].data.decode("utf-8-sig")
    assert re.findall(r"\d+", found) == re.findall(r"\d+", wanted)


def test_a_dozen_names_are_asked_about(learner):
    rng, person = np.random.default_rng(0), np.repeat(range(12), 10)
    names = np.array([f"{a}{b}n" for a in "BDK" for b in "aeio"])[person]
    rent = rng.normal(7, 1, 12)[person] + rng.normal(0, 0.8, 120)
    assert learner.upload({"Name": names, "x": rng.random(120), "rent": rent}).results["questions"]


async def test_a_networks_test_score_outlasts_undo(classroom):
    tested = await classroom.do("#project", "/train 5", "/cutoff 0.3", "/test")
    report = await classroom.do("/undo", "/undo", "/train 5", "/report")
    assert report.results["test_accuracy"] == tested.results["test_accuracy"]
    assert (report.results["looks"], report.results["final"]) == (1, True)
    other = await classroom.do("/undo", "/train 6", "/report")
    assert not other.results["is_tested"] and "test it once" not in other.text


async def test_undo_names_the_work_that_it_takes_away(classroom):
    await classroom.do("#project", "/train 5", "/report notes:Mine", "/lr 0.1")
    texts = [(await classroom.do("/undo")).text.splitlines()[0] for _ in range(3)]
    assert "Taken" not in texts[0] and "conclusion" in texts[1] and "run 1" in texts[2]


@pytest.mark.parametrize("name", ["date_of_birth", "postcode"])
def test_a_birthday_or_a_home_that_settles_the_target_is_asked_about_as_a_person(learner, name):
    rng = np.random.default_rng(0)
    person = rng.permutation(np.repeat(range(50), 8))
    days = rng.choice(20000, 50, replace=False)
    values = (np.datetime64("1950-01-01") + days).astype(str) if "birth" in name else days + 10000
    table = {name: values[person], "x": rng.random(400), "ill": rng.integers(0, 2, 50)[person]}
    assert any("group:" in each.line for each in learner.upload(table, "ill").buttons)


@pytest.mark.parametrize("are_alike", [True, False])
def test_countries_are_asked_about_if_other_columns_give_them_away(learner, are_alike):
    rng = np.random.default_rng(0)
    country = rng.permutation(np.repeat(range(30), 16))
    inputs = {n: are_alike * rng.random(30)[country] + rng.normal(0, 0.02, 480) for n in "abc"}
    names = np.array([f"Land {chr(97 + each // 6)}{chr(97 + each % 6)}" for each in range(30)])
    life = rng.normal(70, 9, 30)[country] + rng.normal(0, 3, 480)
    reply = learner.upload({"country": names[country], **inputs, "life": life}, "life")
    assert any("group:" in each.line for each in reply.buttons) == are_alike


def test_columns_that_only_tell_patients_apart_are_no_formula(learner):
    rng = np.random.default_rng(0)
    who = np.tile(range(60), 6)
    fixed = {"age": rng.integers(20, 80, 60)[who], "height": rng.integers(150, 200, 60)[who]}
    table = {
        "patient_id": who,
        **fixed,
        "pulse": rng.random(360),
        "ill": rng.integers(0, 2, 60)[who],
    }
    assert "age" not in learner.upload(table, "ill", group="none").results["giveaways"]


@pytest.mark.parametrize(
    "write",
    [
        lambda who, visit: f"{who}.{visit + 1}",
        lambda who, visit: f"patient{who}_visit{visit}_2023{who * 4 + visit:04}.wav",
        lambda who, visit: f"P{who:03}_V{visit}_202401{(who + visit) % 12 + 1:02}",
        lambda who, visit: f"{chr(97 + who // 26)}{chr(97 + who % 26)}n_{visit * 7 + who % 5}.wav",
        lambda who, visit: f"{who * 4 + visit}_P{who}_{visit}",
        lambda who, visit: f"P{'-' * (visit % 2)}{who:03}",
    ],
)
def test_an_id_names_one_person_however_its_visits_are_written(learner, write):
    rng = np.random.default_rng(0)
    ids = [write(who, visit) for who in range(1, 61) for visit in range(4)]
    table = {"subject": ids, "x": rng.random(240), "ill": rng.integers(0, 2, 60).repeat(4)}
    assert "in 60 groups" in learner.upload(table, "ill").text


@pytest.mark.parametrize(
    ("count", "rule"),
    [
        (3, lambda x: x @ (0.2, 0.3, 0.5) > 55),
        (4, lambda x: np.digitize(x.mean(axis=1), (45, 55, 65))),
        (9, lambda x: (x // 25).sum(axis=1) >= 16),
        (2, lambda x: np.digitize(x[:, 0] / x[:, 1] ** 2, (0.01, 0.02, 0.04))),
        (3, lambda x: (x >= 30).all(axis=1)),
        (2, lambda x: (x > 75).any(axis=1)),
        (5, lambda x: (x > 92).any(axis=1)),
    ],
)
def test_classes_that_are_cut_from_a_formula_are_asked_about(learner, count, rule):
    rng = np.random.default_rng(0)
    x = rng.integers(10, 100, (500, count))
    shown = {9: x // 25, 5: x > 92}.get(count, x)
    parts = {f"part{at}": each * 1 for at, each in enumerate(shown.T)}
    table = parts | {"age": rng.normal(40, 9, 500), "y": np.array([*"ABCD"])[rule(x) * 1]}
    assert set(learner.upload(table, "y").results["giveaways"]) == set(parts)


def test_every_dummy_column_of_the_target_is_named(learner):
    rng = np.random.default_rng(0)
    plan = rng.choice(["basic", "plus", "pro"], 300)
    dummies = {f"is_{each}": (plan == each) * 1 for each in ("basic", "plus", "pro")}
    table = dummies | {"age": rng.normal(40, 9, 300), "plan": plan}
    assert set(learner.upload(table, "plan").results["giveaways"]) == set(dummies)


def test_an_id_that_says_nothing_does_not_hide_the_patients(learner):
    rng = np.random.default_rng(0)
    who = rng.permutation(np.repeat(range(120), 6))
    table = {"Record": [f"P{each}" for each in who], "Doctor ID": rng.integers(0, 25, 720)}
    table |= {"x": rng.random(720), "ill": rng.integers(0, 2, 120)[who]}
    assert any("group:Record" in each.line for each in learner.upload(table, "ill").buttons)


@pytest.mark.parametrize(("name", "digits"), [("Body Mass Index", 1), ("Air Quality Index", 0)])
def test_an_index_that_measures_something_is_an_input(learner, name, digits):
    rng = np.random.default_rng(0)
    x = rng.normal(60, 9, 300).round(digits)
    table = {"age": rng.integers(20, 80, 300), name: x, "bp": x + rng.normal(0, 5, 300)}
    found = learner.upload(table, "bp").results
    assert (found["group"], found["questions"]) == (None, 0)
    learner.do(f'/columns skip:"{name}"', "/train 1")
    assert "can't read" not in learner.do(f'/predict values:"age=40 {name}=35"').text


def test_a_series_that_is_split_by_group_says_what_its_score_is_for(learner):
    rng = np.random.default_rng(0)
    days = (np.datetime64("2024-01-01") + np.arange(20).repeat(12)).astype(str)
    table = {
        "date": days,
        "shop": np.tile(range(12), 20),
        "y": rng.random(240),
        "x": rng.random(240),
    }
    learner.upload(table, "y", group="shop")
    assert "same period" in learner.do("/train 1", "/test").text


@pytest.mark.parametrize("outer", ["family_id", "class_id"])
@pytest.mark.parametrize("answer", [0, 1])
def test_families_of_the_people_in_a_group_are_asked_about(learner, outer, answer):
    rng = np.random.default_rng(0)
    person = rng.permutation(np.repeat(range(180), 2))
    table = {outer: person // 3, "person_id": person} | {each: rng.random(360) for each in "abcd"}
    asked = learner.upload(table | {"ill": rng.integers(0, 2, 60)[person // 3]}, "ill")
    assert (asked.results["group"], asked.results["questions"]) == ("person_id", 1)
    group = (outer, "person_id")[answer]
    assert f"/columns group:{group}" in [each.line for each in asked.buttons]
    after = learner.do(f"/columns group:{group}").results
    assert (after["group"], after["questions"]) == (group, 0)


def test_a_table_is_not_split_by_a_date_that_decides_its_class(learner):
    rng = np.random.default_rng(0)
    lent, days = np.datetime64("2024-03-01") + rng.integers(0, 31, 600), rng.integers(1, 29, 600)
    table = {"lent": lent.astype(str), "back": (lent + days).astype(str), "x": rng.random(600)}
    late = np.where(days > 14, "yes", "no")
    assert learner.upload(table | {"late": late}, "late").results["split"] == "random"


@pytest.mark.parametrize("cut", [None, 10])
def test_a_sum_of_answers_in_words_is_asked_about(learner, cut):
    scores = np.random.default_rng(0).integers(0, 4, (7, 400))
    words, total = np.array(["Never", "Some days", "Most days", "Always"]), scores.sum(axis=0)
    items = {f"q{at}": words[each] for at, each in enumerate(scores)}
    y = total if cut is None else np.where(total >= cut, "yes", "no")
    table = items | {"age": np.random.default_rng(1).normal(40, 9, 400), "y": y}
    assert set(learner.upload(table, "y").results["giveaways"]) == set(items)


@pytest.mark.parametrize("gap", ["", "ERROR"])
def test_gaps_make_no_copies_of_sales_that_agree_by_chance(learner, gap):
    rng = np.random.default_rng(0)
    item, count = rng.integers(0, 8, 400), rng.integers(1, 6, 400)
    price = np.array([1, 1.5, 2, 3, 3.5, 4, 4.5, 5])[item]
    table = {"item": np.array([*"abcdefgh"])[item], "price": price, "total": count * price}
    table["count"] = np.where(rng.random(400) < 0.08, gap, count.astype(str))
    found = learner.upload(table | {"paid": rng.choice(["cash", "card", "app"], 400)}, "total")
    assert found.results["repeats"] == 0 and "count" in found.results["giveaways"]
