"""No score on a learner's own table is final and falsely good."""

import os

import numpy as np
import pytest

from engine.data.datasets import split_rows
from lessons.mlp_lab.predictor import Predictor
from lessons.mlp_lab.source import Source
from tests.lessons.mlp_lab.test_awkward_tables import table
from tests.support.random_tables import chance_table, real_table, table_with_giveaway
from tests.support.tables import Learner

TABLES, FIRST = 200, int(os.environ.get("FIRST_TABLE", 0))


def generators():
    return map(np.random.default_rng, range(FIRST, FIRST + TABLES))


def source_of(learner):
    return Source.of(learner.state, learner.arrays)


def beats_luck(learner, draws):
    """Compares each test row's error with the blind guess's, and counts each draw once."""
    predictor = Predictor.of(learner.state.last_run, learner.arrays)
    data, rows = predictor.data, predictor.source.test
    answers, blind = predictor.model.predict(data.test.x), data.train.y.mean()
    if data.class_names:
        answers, blind = answers.round(), blind.round()
    gains = (np.abs(blind - data.test.y) - np.abs(answers - data.test.y))[:, 0]
    codes = np.unique(draws[rows], return_inverse=True)[1]
    gains = np.bincount(codes, gains) / np.bincount(codes)
    return gains.mean() > 1.96 * gains.std(ddof=1) / np.sqrt(len(gains))


def test_tables_of_pure_chance_get_no_good_final_score():
    final = false = parted = 0
    for rng in generators():
        columns, draws = chance_table(rng)
        (learner := Learner()).upload(columns, "y")
        if learner.do("/lr 0.01", "/tune batch:64", "/train 25", "/test").results["final"]:
            source = source_of(learner)
            final, false = final + 1, false + beats_luck(learner, draws)
            parted += not set(draws[source.train]).isdisjoint(draws[source.test])
    print(f"Of {TABLES}: {final} final, {false} of them too good, {parted} with a draw parted.")
    assert false <= 0.05 * TABLES and parted <= 0.02 * TABLES and final >= 0.6 * TABLES


def test_tables_with_a_real_signal_are_split_and_tested_as_ever():
    for rng in generators():
        found = (learner := Learner()).upload(real_table(rng), "y").results
        source = source_of(learner)
        labels = source.table.target.values * bool(found["classes"])
        assert (found["repeats"], found["group"], found["questions"]) == (0, None, 0)
        assert np.array_equal(source.test, split_rows(labels, np.random.default_rng(0))[2])
        assert learner.do("/train 1", "/test").results["final"]


def test_planted_giveaways_are_named():
    named = 0
    for rng in generators():
        columns, planted = table_with_giveaway(rng)
        named += set(Learner().upload(columns, "y").results["giveaways"]) == planted
    print(f"Of {TABLES}, {named} were named exactly.")
    assert named >= 0.9 * TABLES


@pytest.mark.filterwarnings("ignore:Stochastic Optimizer")
def test_grouped_scores_agree_with_scikit_learn():
    selection = pytest.importorskip("sklearn.model_selection")
    from sklearn.neural_network import MLPClassifier

    gaps, flattery = [], []
    for seed in range(12):
        rng = np.random.default_rng(seed)
        traits, person = rng.normal(size=(100, 6)), np.repeat(np.arange(100), 6)
        y = (traits[:, 0] + rng.normal(size=100) > 0)[person]
        x = (traits[person] + rng.normal(0, 0.1, (600, 6))).round(2)
        (learner := Learner()).upload({"patient": person, "y": y, **dict(enumerate(x.T))}, "y")
        ours = learner.do("/tune batch:32", "/train 60", "/test").results["test_accuracy"]
        theirs = []
        for splitter in (selection.GroupShuffleSplit, selection.ShuffleSplit):
            split = splitter(1, train_size=0.6, test_size=0.2, random_state=seed)
            train, test = next(split.split(x, groups=None if theirs else person))
            model = MLPClassifier((32, 32), learning_rate_init=0.002, batch_size=32, max_iter=60)
            model.set_params(random_state=seed).fit(x[train], y[train])
            theirs.append(model.score(x[test], y[test]))
        gaps.append(ours - theirs[0])
        flattery.append(theirs[1] - ours)
    luck = 2.2 * np.std(gaps, ddof=1) / np.sqrt(len(gaps))
    print(f"Ours minus theirs: {np.mean(gaps):.3f} ± {luck:.3f}. By rows: {np.mean(flattery):+.3f}")
    assert abs(np.mean(gaps)) < luck < np.mean(flattery)


@pytest.mark.parametrize(
    ("name", "target", "options", "expected"),
    [
        ("repeats", "ill", {}, {"repeats": 300, "group": None, "giveaways": []}),
        ("patients", "ill", {}, {"group": "patient_id", "features": list("abcdef")}),
        ("patients", "ill", {"skip": "patient_id"}, {"group": "patient_id"}),
        ("patients", "ill", {"group": "none"}, {"group": None, "inputs": 46}),
        ("few_kinds", "came", {}, {"repeats": 0, "group": None, "questions": 0}),
        ("sum_target", "total", {}, {"giveaways": ["casual", "members"], "questions": 1}),
        ("sum_target", "total", {"known": "casual, members"}, {"questions": 0}),
        ("postcodes", "rent", {}, {"categories": ["zip"], "group": None, "questions": 0}),
        ("lost_sign", "premium", {"decimal": "point"}, {"task": "regression", "rows": 60}),
    ],
)
def test_what_is_found(name, target, options, expected):
    results = Learner().upload(table(name), target, **options).results
    assert {key: results[key] for key in expected} == expected


@pytest.mark.parametrize(("name", "cut"), [("repeats", 0), ("patients", 0), ("patients", 1)])
@pytest.mark.parametrize("sample", range(4))
def test_related_rows_are_on_one_side_of_every_split(name, cut, sample):
    file = b"\n".join(line.split(b",", cut)[-1] for line in table(name).splitlines())
    (learner := Learner()).upload(file, "ill")
    learner.do(f"/dataset upload sample:{sample}")
    source, lines = source_of(learner), table(name).splitlines()[1:]
    keys = np.array([line.split(b",")[0] if name == "patients" else line for line in lines])
    parts = [set(keys[rows]) for rows in (source.train, source.validation, source.test)]
    # Without the id there is only likeness to go by, which may miss a stray row.
    assert sum(map(len, parts)) - len(set(keys)) <= (2 if cut else 0)


def test_postcodes_as_categories_leave_a_small_error():
    (learner := Learner()).upload(table("postcodes"), "rent")
    assert learner.do("/train 100").results["val_mae"] < 20
    answers = [learner.do(f"/predict zip={each} area=61").results for each in ("08028", "8028.0")]
    assert answers[0] == answers[1] and not answers[0]["doubts"]


def test_a_series_keeps_its_split_and_columns_unless_group_names_one():
    rng, shop = np.random.default_rng(0), np.tile(np.arange(20), 12)
    columns = {
        "month": [f"2024-{1 + at // 20:02}" for at in range(240)],
        "customer_id": [f"C{each}" for each in shop],
        "x": rng.normal(size=240).round(2),
        "y": (rng.normal(size=20)[shop] + rng.normal(0, 0.3, 240)).round(2),
    }
    found = (learner := Learner()).upload(columns, "y").results
    assert (found["split"], found["group"], found["questions"]) == ("latest", None, 1)
    assert "customer_id" in found["features"]
    assert not learner.do("/train 1", "/test").results["final"]
    assert learner.do("/columns group:none", "/test").results["final"]
    for found in (
        learner.do("/columns group:customer_id"),
        learner.upload(columns, "y", group="customer_id"),
    ):
        assert (found.results["split"], found.results["features"]) == ("random", ["month", "x"])


def people(count=60, each=5):
    """Gives whose each row is, and loosely alike measurements with a coin toss for each person."""
    rng, person = np.random.default_rng(0), np.repeat(np.arange(count), each)
    x = (rng.normal(size=(count, 6))[person] + rng.normal(0, 0.5, (len(person), 6))).round(2)
    return person, {"y": rng.integers(0, 2, count)[person], **dict(zip("abcdef", x.T, strict=True))}


@pytest.mark.parametrize(
    ("name", "written"),
    [
        ("MouseID", "{person}_{take}"),
        ("name", "phon_R01_S{person:02}_{take}"),
        ("file", "spk{person}_take{take}.wav"),
        ("patient", "{first_only}"),
        ("Plant", "{first_only}"),
        ("sample", "rep{take}_S{person:03}"),
    ],
)
def test_a_person_is_found_where_no_value_repeats(name, written):
    person, columns = people()
    columns[name] = [
        written.format(person=each, take=row % 5, first_only="" if row % 5 else f"P{each}")
        for row, each in enumerate(person)
    ]
    found = (learner := Learner()).upload(columns, "y").results
    assert found["group"] == name or found["questions"] == 1
    learner.do(f"/columns group:{name}")
    source = source_of(learner)
    assert set(person[source.train]).isdisjoint(person[source.test])


@pytest.mark.parametrize(("extra", "skip"), [(2, ""), (2, "e0,e1"), (5, "e0,e1,e2,e3,e4"), (5, "")])
def test_rows_that_differ_only_in_a_few_or_unused_columns_get_no_false_score(extra, skip):
    rng, row = np.random.default_rng(0), np.tile(np.arange(200), 3)
    columns = {name: rng.integers(0, 40, 200)[row] for name in "abcde"}
    columns |= {f"e{at}": rng.integers(0, 30, 600) for at in range(extra)}
    columns["y"] = rng.integers(0, 2, 200)[row]
    (learner := Learner()).upload(columns, "y", **({"skip": skip} if skip else {}))
    if extra > 3 and not skip:
        assert not learner.do("/columns skip:e0,e1,e2,e3,e4", "/train 1", "/test").results["final"]
    else:
        source = source_of(learner)
        assert set(row[source.train]).isdisjoint(row[source.test])


def test_rows_that_agree_because_the_target_follows_from_them_are_no_copies():
    rng = np.random.default_rng(0)
    cups, price, age = (
        rng.integers(1, 11, 600),
        rng.choice([2.5, 3, 4.2, 5.1, 6, 8], 600),
        rng.integers(18, 80, 600),
    )
    for more in ({}, {"age": age}):
        found = Learner().upload({"cups": cups, "price": price, "y": cups * price, **more}, "y")
        assert (found.results["repeats"], found.results["giveaways"]) == (0, ["cups", "price"])


def test_a_year_that_gives_the_target_away_is_asked_about():
    rng = np.random.default_rng(0)
    year = rng.integers(1990, 2020, 200)
    columns = {"Year": year, "km": rng.integers(0, 999, 200), "y": 2024 - year}
    assert Learner().upload(columns, "y").results["giveaways"] == ["Year"]


@pytest.mark.parametrize("direction", [1, -1])
@pytest.mark.parametrize("clock", [("year", "month", "day"), ("year", "month"), ("step",)])
def test_the_latest_rows_are_tested_on_however_time_is_written(clock, direction):
    day = np.arange(731)[::direction]
    dates = (np.datetime64("2011-01-01") + day).tolist()
    columns = {name: day if name == "step" else [getattr(d, name) for d in dates] for name in clock}
    rng = np.random.default_rng(0)
    columns |= {"x": rng.normal(size=731).round(2), "y": rng.normal(size=731).cumsum().round(2)}
    (learner := Learner()).upload(columns, "y")
    source = source_of(learner)
    assert day[source.train].max() < day[source.validation].min() < day[source.test].min()


@pytest.mark.parametrize("name", ["subject", "product", "postcode"])
def test_categories_are_not_taken_for_people(name):
    rng = np.random.default_rng(0)
    kind = rng.integers(0, 6 if name == "subject" else 40, 600)
    labels = ["Maths", "Art", "Latin", "Music", "Sport", "Law"] if name == "subject" else None
    columns = {name: [labels[each] if labels else f"X{each}" for each in kind]}
    columns |= {each: rng.normal(size=40).round(3)[kind] for each in ("lat", "lon")}
    columns |= {"x": rng.normal(size=600).round(2), "y": rng.normal(size=600).round(2)}
    if name == "postcode":
        columns["y"] = (columns["y"] + 3 * rng.normal(size=40)[kind]).round(2)
    found = Learner().upload(columns, "y").results
    assert (found["group"], found["questions"], found["repeats"]) == (None, 0, 0)


@pytest.mark.parametrize(("one", "other"), [("subject", "cage"), ("Last name", "First name")])
def test_two_columns_can_name_a_person_together(one, other):
    person, columns = people()
    columns |= {one: [f"n{each % 6}" for each in person], other: person // 6}
    order = np.random.default_rng(0).permutation(len(person))
    (learner := Learner()).upload(
        {name: np.array(each)[order] for name, each in columns.items()}, "y"
    )
    learner.do(f'/columns group:"{one}"')
    source = source_of(learner)
    assert set(person[order][source.train]).isdisjoint(person[order][source.test])


@pytest.mark.parametrize("is_sorted", [False, True])
def test_rows_that_follow_one_another_are_not_mixed_where_nothing_names_them(is_sorted):
    person, columns = people(each=8)
    order = columns["y"].argsort(kind="stable") if is_sorted else np.arange(len(person))
    columns = {name: each[order] for name, each in columns.items()}
    learner = Learner()
    assert learner.upload(columns, "y").results["split"] == "latest"
    source = source_of(learner)
    assert set(person[order][source.train]).isdisjoint(person[order][source.test])
    assert len(set(source.table.target.values[source.test])) == 2
    learner.upload(columns, "y", split="random")
    assert "far too good" in learner.do("/train 1", "/test").text


def test_a_discounted_total_is_a_giveaway_and_lines_of_code_are_an_amount():
    rng = np.random.default_rng(0)
    count, price, off = (
        rng.integers(1, 9, 300),
        rng.uniform(5, 90, 300).round(2),
        rng.integers(0, 4, 300) / 10,
    )
    columns = {
        "count": count,
        "price": price,
        "off": off,
        "lines_of_code": rng.integers(10, 50, 300),
    }
    found = Learner().upload(columns | {"y": (count * price * (1 - off)).round(2)}, "y").results
    assert (found["giveaways"], found["categories"]) == (["count", "price", "off"], [])


@pytest.mark.parametrize("name", ["iris", "wine"])
def test_a_real_table_that_is_sorted_by_kind_is_no_series(name):
    data = getattr(pytest.importorskip("sklearn.datasets"), f"load_{name}")()
    columns = {f"x{at}": each for at, each in enumerate(data.data.T)} | {"kind": data.target}
    for target in columns:
        assert Learner().upload(columns, target).results["split"] == "random", target
    del columns["kind"]
    for target in columns:
        assert Learner().upload(columns, target).results["split"] == "random", target


def test_a_table_that_is_sorted_by_size_is_no_series():
    rng = np.random.default_rng(0)
    size = np.sort(rng.normal(170, 10, 300))
    columns = {name: (size + rng.normal(0, 3, 300)).round(1) for name in "aby"}
    assert Learner().upload({"size": size.round(1), **columns}, "y").results["split"] == "random"


def test_weeks_of_several_shops_and_unread_dates_are_a_series():
    rng = np.random.default_rng(0)
    week, level = np.tile(np.arange(1, 53), 10), rng.normal(size=520).cumsum().round(2)
    shops = {"Week": week, "x": rng.normal(size=520).round(2), "y": level[week] + rng.random(520)}
    (learner := Learner()).upload(shops, "y")
    source = source_of(learner)
    assert week[source.train].max() < week[source.test].min()
    days = [f"{each:%d-%b}" for each in (np.datetime64("2023-01-01") + np.arange(365)).tolist()]
    daily = {"Date": days, "x": shops["x"][:365], "y": level[:365]}
    assert learner.upload(daily, "y").results["split"] == "latest"


def test_a_dozen_numbered_animals_are_asked_about_as_a_group():
    person, columns = people(12, 40)
    columns |= {"Mouse": person + 1, "y": person // 6}
    order = np.random.default_rng(0).permutation(480)
    asked = Learner().upload({name: each[order] for name, each in columns.items()}, "y")
    assert any("group:Mouse" in each.line for each in asked.buttons)


def test_people_who_answer_alike_are_no_copies_and_votes_no_formula():
    rng = np.random.default_rng(0)
    mood, party = rng.normal(3.8, 1.2, 1000), rng.integers(0, 2, 435)
    survey = {f"q{at}": (mood + rng.normal(0, 0.5, 1000)).round().clip(1, 5) for at in range(10)}
    survey["y"] = mood + rng.normal(size=1000) > 3.5
    assert Learner().upload(survey, "y").results["repeats"] == 0
    votes = {f"v{at}": party ^ (rng.random(435) < 0.1) for at in range(16)}
    assert Learner().upload(votes | {"y": party}, "y").results["giveaways"] == []


def test_four_patients_give_no_final_score_unless_they_are_all_that_matters():
    person, columns = people(4, 40)
    (learner := Learner()).upload(columns | {"patient_id": person, "y": person % 2}, "y")
    assert not learner.do("/columns skip:patient_id", "/train 1", "/test").results["final"]
    assert learner.do("/columns group:none", "/test").results["final"]


@pytest.mark.parametrize("name", ["Plant", "Store"])
def test_numbered_things_are_asked_about_where_the_target_also_grows(name):
    rng, thing = np.random.default_rng(0), np.repeat(np.arange(24), 10)
    day, vigour = np.tile(np.arange(10), 24), rng.uniform(1, 4, 24)[thing]
    columns = {name: thing + 1, "mass": rng.random(24).round(2)[thing], "age": day}
    asked = Learner().upload(
        columns | {"y": (5 + 8 * day + vigour + rng.random(240)).round(1)}, "y"
    )
    assert any(f"group:{name}" in each.line for each in asked.buttons)


def test_a_rounded_average_is_a_giveaway():
    marks = np.random.default_rng(0).normal(65, 15, (3, 300)).round()
    columns = dict(zip("abc", marks, strict=True)) | {"y": marks.mean(axis=0).round()}
    assert Learner().upload(columns, "y").results["giveaways"] == ["a", "b", "c"]


def test_a_table_that_shares_only_its_calendar_has_its_own_count_of_looks():
    rng, days = np.random.default_rng(0), (np.datetime64("2023-01-01") + np.arange(365)).tolist()
    calendar, learner = {"Date": days, "Weekday": [f"{each:%a}" for each in days]}, Learner()
    for name, low in (("Sales", 100), ("Steps", 2000)):
        learner.upload(calendar | {name: rng.integers(low, 5 * low, 365)}, name)
        assert learner.do("/train 1", "/test").results["uses"] == 1


def test_the_linear_model_is_said_to_beat_luck_on_a_signal_and_seldom_on_noise():
    said = np.zeros(2)
    for rng in map(np.random.default_rng, range(40)):
        x = rng.normal(size=(3, 100)).round(2)
        for signal in (0, 1):
            y = 3 * signal * x[0] + rng.normal(size=100) > 0
            (learner := Learner()).upload({"a": x[0], "b": x[1], "c": x[2], "y": y}, "y")
            said[signal] += learner.do("/baseline").results["linear_beats_luck"]
    assert said[0] <= 3 and said[1] >= 28


def test_the_count_of_looks_outlasts_new_names_and_the_deletion_of_copies():
    _, columns = people(300, 1)
    repeated = {name: np.tile(each, 3) for name, each in columns.items()}
    renamed = {name if name == "y" else f"new_{name}": each for name, each in columns.items()}
    fewer, learner = {name: each[:240] for name, each in columns.items()}, Learner()
    for looks, file in enumerate((repeated, columns, renamed, fewer), 1):
        learner.upload(file, "y")
        assert learner.do("/train 1", "/test").results["uses"] == looks


def test_a_few_patterns_of_many_symptoms_are_copies():
    rng = np.random.default_rng(0)
    disease = rng.integers(0, 20, 1200)
    symptoms = (rng.random((20, 40)) < 0.15)[disease] & (rng.random((1200, 40)) < 0.95)
    columns = {f"s{at}": each * 1 for at, each in enumerate(symptoms.T)}
    assert (
        Learner().upload(columns | {"y": [f"d{each}" for each in disease]}, "y").results["repeats"]
    )
