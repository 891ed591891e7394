import csv
import io
import subprocess
import sys
from datetime import date

import numpy as np
import pytest

from engine.data.detection import Counts, Tradeoff
from lessons.kit.commands.line import write_line
from lessons.kit.commands.values import Upload
from lessons.kit.lab import Call, Turn
from lessons.kit.reply import Button, Refusal
from lessons.kit.script.perform import perform, render
from lessons.mlp_lab.new_cells import as_typed, typed_cells
from lessons.mlp_lab.predictor import Predictor
from lessons.mlp_lab.share_codes import read_code, write_code
from tests.lessons.mlp_lab.test_upload import CLEAN, SAVED
from tests.support.checks import refused_by
from tests.support.tables import Learner, as_text, as_workbook, flats, rows_of

DATASETS = ["penguins", "breast-cancer", "moons", "three-classes", "curve", "digits points:200"]


def trained(dataset, *lines):
    learner = Learner()
    learner.do(f"/dataset {dataset}", *lines, "/train 10")
    return learner


def on_flats(target="rent", **more):
    learner = Learner()
    learner.upload(flats(120, **more), target)
    learner.do("/train 30")
    return learner


def predictor_of(learner):
    return Predictor.of(learner.state.last_run, learner.arrays)


def predict_file(learner, contents):
    data = contents.encode() if isinstance(contents, str) else contents
    command = learner.lesson.commands["predict"]
    call = Call(command, command.parse({"file": Upload(name="new.csv", data=data)}))
    turn = Turn(learner.state, learner.lesson.fresh, learner.arrays, learner.host, {})
    outcome = perform(learner.lesson, turn, call)
    return outcome, read_csv(outcome.files[0].data)


def read_csv(data):
    return list(csv.DictReader(io.StringIO(data.decode("utf-8-sig"), newline="")))


def validation_file(learner):
    source = predictor_of(learner).source
    rows = [source.cells(place) for place in source.validation]
    return as_text({name: [row[name] for row in rows] for name in reversed(source.names)}, "\t")


@pytest.mark.parametrize("dataset", [*DATASETS, "upload"])
def test_the_validation_rows_get_the_runs_score(dataset):
    extra = ["/tune features:squares,sines"] * (dataset in ("moons", "curve"))
    learner = on_flats() if dataset == "upload" else trained(dataset, *extra)
    _, rows = predict_file(learner, validation_file(learner))
    truths, scores = (
        predictor_of(learner).in_words(learner.data.validation.y),
        learner.state.last_run.scores,
    )
    answers = np.array([row["prediction"] for row in rows])
    if learner.data.class_names:
        assert np.mean(answers == truths) == pytest.approx(scores["val_accuracy"])
    else:
        error = np.abs(answers.astype(float) - truths).mean()
        assert error == pytest.approx(scores["val_mae"], rel=1e-3)


@pytest.mark.parametrize("dataset", DATASETS)
def test_the_example_can_be_sent_back_and_every_part_is_drawn(dataset):
    learner = trained(dataset)
    example = learner.do("/predict")
    again = learner.do(example.buttons[0].line.split(" ", 1)[1])
    key = "probabilities" if learner.data.class_names else "prediction"
    assert again.results[key] == pytest.approx(example.results[key], abs=1e-3)
    assert again.results["missing"] == again.results["unused"] == []
    for line in ("/inspect mistakes", "/inspect importance", "/baseline"):
        assert render(learner.lesson, learner.do(line)).files[0].is_image


@pytest.mark.parametrize(
    "typed",
    [
        "age=30 home town=New York pay=<=50K",
        "Age = 30, Home_Town: New York; pay=<=50K",
        'age=30\n"home town"="New York"\npay=<=50K,',
    ],
)
def test_a_row_is_read_however_it_is_typed(typed):
    cells = typed_cells(typed, ["age", "town", "home town"], ["pay"], Button.typing("/predict"))
    assert list(cells.values()) == ["30", "New York", "<=50K"]


def test_the_target_is_not_listed_among_the_inputs():
    with pytest.raises(Refusal, match="inputs are `age` and `town`"):
        typed_cells("30, Oslo", ["age", "town"], ["pay"], Button.typing("/predict"))


def test_what_is_odd_about_a_row_is_named():
    learner = on_flats(floor=[1, 2, 3, 4], size=[3.5, 7, 9])
    found = learner.do("/predict area=900 town=Bonn").results
    assert (found["far"], found["new"], found["missing"]) == (["area"], ["town"], ["floor", "size"])
    found = learner.do('/predict values:"AREA=50 town=ulm floor=top size=7 lift=yes"').results
    assert (found["unreadable"], found["unused"], found["new"]) == (["floor"], ["lift"], [])
    for line in ("/predict 50 Ulm", "/predict lift=yes", "/predict area=1 area=2"):
        with pytest.raises(Refusal):
            learner.do(line)


def test_a_file_agrees_with_a_typed_row_and_its_cells_stay_text():
    learner = on_flats("town")
    cells = {"note": ["=1+1", "@x"], "rent": [1900, -5], "prediction": ["a", "b"], "area": [50, 60]}
    typed = learner.do(write_line("predict", values=as_typed({"area": 50, "rent": 1900}))).results
    for contents in (
        as_text(cells, ";"),
        as_workbook(other=[["a"], [1]], new=[["Title"], *rows_of(cells | {"note": ["+x", "@x"]})]),
    ):
        outcome, rows = predict_file(learner, contents)
        assert outcome.state is None and outcome.results["far"] == ["rent"]
        assert [row["note"][0] for row in rows] == ["'", "'"] and rows[1]["rent"] == "-5"
        assert (rows[0]["prediction"], rows[0]["prediction (before)"]) == (typed["prediction"], "a")
        assert float(rows[0]["probability_Ulm"]) == pytest.approx(typed["probabilities"]["Ulm"])


async def test_a_file_is_private_and_leaves_nothing_behind(classroom, tmp_path):
    (path := tmp_path / "new.csv").write_text("x,y,who\n0.5,0.25,Zebediah\n")
    reply = await classroom.do("#dropout", "/train 5", write_line("predict", file=path))
    assert reply.private and read_csv(reply.files[0].data)[0]["who"] == "Zebediah"
    stored = [each.read_bytes() for each in tmp_path.rglob("*.db*")]
    assert stored and not any(b"Zebediah" in each for each in stored)


@pytest.mark.parametrize(("named", "positive"), [("", "malignant"), ("positive:Benign", "benign")])
def test_a_cutoff_agrees_with_scikit_learn_and_is_used_from_then_on(named, positive):
    metrics = pytest.importorskip("sklearn.metrics")
    learner = trained("breast-cancer", "/layers 2", "/lr 0.0005")
    outcome = learner.do(f"/cutoff 0.3 {named}")
    found, (_, rows) = outcome.results, predict_file(learner, validation_file(learner))
    truths = np.equal(predictor_of(learner).in_words(learner.data.validation.y), positive)
    flagged = [row["prediction"] == positive for row in rows]
    chances = [float(row[f"probability_{positive}"]) for row in rows]
    assert found["positive"] == positive and flagged == [each >= 0.3 for each in chances]
    assert found["precision"] == pytest.approx(metrics.precision_score(truths, flagged))
    assert found["recall"] == pytest.approx(metrics.recall_score(truths, flagged))
    assert found["auc"] == pytest.approx(metrics.roc_auc_score(truths, chances))
    wrong = learner.do("/inspect mistakes")
    assert wrong.results["mistakes"] == found["missed"] + found["false_alarms"]
    assert all(render(learner.lesson, each).files for each in (outcome, wrong))
    assert learner.do("/cutoff 0").results["positive"] == positive
    assert learner.do("/test").results["test_recall"] == 1
    assert learner.do("/train 2").state.last_run.cutoff is None


def test_detection_worked_by_hand_with_a_tie():
    chances, positive = np.array([0.9, 0.6, 0.6, 0.2, 0.1]), np.array([1, 1, 0, 0, 0], bool)
    assert Counts.at(0.6, chances, positive) == (2, 0, 1, 2)
    assert Tradeoff.of(chances, positive).auc == pytest.approx(5.5 / 6)
    assert np.isnan(Tradeoff.of(chances, positive & False).auc)


@pytest.mark.parametrize("target", ["rent", "town"])
def test_importance_agrees_with_scikit_learn_on_the_raw_columns(target):
    inspection = pytest.importorskip("sklearn.inspection")
    learner = on_flats(target, noise=[3.1, 0.2, 7.7, 5.2, 1.9, 4.4, 6.3])
    found, predictor = learner.do("/inspect importance").results, predictor_of(learner)
    source, split = predictor.source, learner.data.validation
    raw = np.array([list(source.cells(place).values()) for place in source.validation], object)

    class Fitted:
        def fit(self): ...

        def score(self, cells, y):
            x = source.encode(dict(zip(source.names, cells.T, strict=True))).x
            measure = predictor.model.score if target == "rent" else predictor.model.loss
            return -measure(split._replace(x=x))

    theirs = inspection.permutation_importance(Fitted(), raw, split.y, n_repeats=60, random_state=0)
    for name, mean, spread in zip(
        source.names, theirs.importances_mean, theirs.importances_std, strict=True
    ):
        assert found["importance"][name] == pytest.approx(mean, abs=spread)
        assert found["spread"][name] == pytest.approx(spread, rel=0.6)


def test_the_worst_mistake_is_the_row_that_is_furthest_off():
    learner = on_flats()
    outcome, table = learner.do("/inspect mistakes"), flats(120)
    rows = read_csv(outcome.files[0].data)
    errors = [abs(float(row["rent"]) - float(row["prediction"])) for row in rows]
    assert errors == sorted(errors, reverse=True)
    assert np.mean(errors) == pytest.approx(learner.state.last_run.scores["val_mae"], rel=1e-4)
    assert table["area"][table["rent"].index(float(rows[0]["rent"]))] == float(rows[0]["area"])


def test_class_weights_give_scikit_learns_balanced_model_and_travel_in_a_code():
    linear = pytest.importorskip("sklearn.linear_model")
    learner = Learner()
    learner.do("/dataset imbalanced points:200 noise:0.6", "/layers none", "/lr 0.1")
    learner.do("/tune class_weights:on batch:200", "/train 600")
    (x, y), run = learner.data.train, learner.state.last_run
    theirs = linear.LogisticRegression(C=1e9, class_weight="balanced").fit(x, y[:, 0])
    assert predictor_of(learner).probabilities(x) == pytest.approx(
        theirs.predict_proba(x), abs=0.01
    )
    assert read_code(write_code(run.stages[0]))[0].recipe.class_weights


@pytest.mark.parametrize("line", ["/predict", "/cutoff 0.3", "/inspect importance"])
def test_it_takes_a_run_on_the_present_data(line):
    learner = trained("moons")
    learner.do("/dataset breast-cancer")
    with pytest.raises(Refusal, match="Train one"):
        learner.do(line)


def test_only_two_classes_have_a_cutoff():
    with pytest.raises(Refusal, match="3 classes"):
        trained("penguins").do("/cutoff 0.3")


def assert_the_script_agrees(learner, contents, folder, export="/export"):
    _, expected = predict_file(learner, contents)
    if export != "/export":
        learner.do("/dataset xor", "/train 1")
    for file in learner.do(export).files:
        (folder / file.name).write_bytes(file.data)
    (folder / "new.csv").write_bytes(contents.encode() if isinstance(contents, str) else contents)
    script = [sys.executable, "-E", "predict.py", "new.csv", "out.csv"]
    subprocess.run(script, cwd=folder, check=True)
    for ours, theirs in zip(expected, read_csv((folder / "out.csv").read_bytes()), strict=True):
        assert list(ours) == list(theirs)
        for name, cell in ours.items():
            if cell != theirs[name]:
                assert name.startswith(("prediction", "probability_"))
                assert float(theirs[name]) == pytest.approx(float(cell), rel=1e-4, abs=1e-5)


@pytest.mark.parametrize(
    "lines",
    [
        ["/dataset breast-cancer", "/layers 3", "/train 2", "/cutoff 0.2"],
        [
            "/dataset three-classes",
            "/tune features:squares,product,sines batch_norm:on",
            "/train 5",
        ],
        ["/dataset curve", "/tune features:product scaling:classic", "/dropout 0.3", "/train 5"],
        ["/dataset digits points:100", "/activation gelu", "/train 2", "/train 2 resume:yes"],
    ],
    ids=range(4),
)
def test_the_script_of_an_earlier_run_agrees_with_predict(lines, tmp_path):
    learner = Learner()
    run = learner.do(*lines).state.last_run.number
    assert_the_script_agrees(learner, validation_file(learner), tmp_path, f"/export run:{run}")


def test_the_script_reads_awkward_cells_as_predict_does(tmp_path):
    days = [f"{1 + n * 7 % 28}/{1 + n * 5 % 12}/{2018 + n % 5}" for n in range(37)]
    hostile = 'x"""); raise SystemExit({{7*7}})'
    more = {"seen on": days, "fee": ["$1,200.50", "$80", "$7.25"], hostile: ["x", "", "", "x", ""]}
    learner = on_flats(**more, zone=["NA", "EU", "eu", "AS", "EU", "", "NA"])
    new = {
        "Town": ["ulm", "Bonn", "", " KÖLN.", "n/a", "-"],
        "Seen_On": ["3/4/2020", "2021-06-30", "44000", "2019", "soon", "1/25/2020"],
        "area": ["55,5", "61,125", "9000", "", "-3", "40 kg"],
        "fee": ["$1,000", "12", "(5)", "€9", "?", "1e2"],
        "zone": ["NA", "eu", "na", "", "SA", "AS"],
        "note": ["=1+1", "a", "b", "c", "d", "e"],
    }
    assert_the_script_agrees(learner, as_text(new, ";"), tmp_path)
    assert "raise SystemExit" not in (tmp_path / "predict.py").read_text(encoding="utf-8")


def test_a_file_with_another_order_of_dates_gives_the_same_answers():
    learner = on_flats(seen=[f"{1 + n * 7 % 28}/{1 + n * 5 % 12}/2020" for n in range(37)])
    files = ("seen,area\n25/1/2020,50\n3/9/2020,50\n", "seen,area\n1/25/2020,50\n9/3/2020,50\n")
    day, month = ([row["prediction"] for row in predict_file(learner, each)[1]] for each in files)
    assert day == month and day[0] != day[1]


def test_a_file_with_another_decimal_mark_gives_the_same_answers():
    learner = on_flats()
    point, comma = (
        predict_file(learner, f"area;town\n55{mark}5;Ulm\n61{mark}125;Ulm\n")[1] for mark in ".,"
    )
    assert [row["prediction"] for row in point] == [row["prediction"] for row in comma]


def test_units_totals_and_footnotes_get_no_prediction():
    learner = trained("penguins")
    header = "name,bill_length_mm,bill_depth_mm,flipper_length_mm,body_mass_g"
    rows = ["a,39,18,181,3750", "b,50,16,230,5700", ",,,200,", "average,44,17,200,4200"]
    _, clean = predict_file(learner, "\n".join([header, *rows]))
    dressed = [header, ",mm,mm,mm,g", *rows, "Total,133,51,811,13650", "Source: a survey,,,,"]
    outcome, predicted = predict_file(learner, "\n".join(dressed))
    assert len(clean) == 4 and predicted == clean
    assert "3 rows of notes, units or totals: 2, 7 and 8." in outcome.text


NO_HEADER = CLEAN.split("\n", 1)[1]
FORMS = SAVED | {
    "no header": lambda: NO_HEADER,
    "no header in a workbook": lambda: as_workbook(data=[["Rents"], [], *rows_of(flats())[1:]]),
    "sep line": lambda: "sep=|\n" + as_text(flats(), "|"),
    "cyrillic with a title": lambda: (
        "Цены\n" + as_text(flats(), ";").replace("Köln", "Москва").replace("München", "Казань")
    ).encode("cp1251"),
}


@pytest.mark.parametrize("way", FORMS)
def test_the_script_takes_the_very_file_that_was_uploaded(way, tmp_path):
    learner, contents = Learner(), FORMS[way]()
    learner.upload(
        contents,
        *["column 3"] * ("no header" in way),
        **{"header": "no"} if "no header" in way else {},
    )
    learner.do("/train 5")
    assert_the_script_agrees(learner, contents, tmp_path)
    (clean := Learner()).upload(CLEAN)
    assert len(rows := predict_file(learner, contents)[1]) == 40
    if "cyrillic" not in way:  # its towns are in another order
        clean.do("/train 5")
        expected = [float(row["prediction"]) for row in predict_file(clean, CLEAN)[1]]
        assert [float(row["prediction"]) for row in rows] == pytest.approx(expected)
    assert_the_script_agrees(learner, validation_file(learner), tmp_path)


def test_the_script_needs_only_numpy_for_a_csv(tmp_path):
    (learner := Learner()).upload(SAVED["workbook"]())
    learner.do("/train 1")
    for name in ("python_calamine", "lessons", "engine", "pydantic", "chardet"):
        (tmp_path / f"{name}.py").write_text("raise ImportError")
    assert_the_script_agrees(learner, CLEAN, tmp_path)


def test_a_file_with_no_header_may_lack_the_target_but_no_other_column():
    (learner := Learner()).upload(NO_HEADER, "column 2", header="no")
    learner.do("/train 5")
    whole, short = (predict_file(learner, each)[1][0] for each in ("50,Ulm,1900\n", "50,1900\n"))
    assert whole["probability_Ulm"] == short["probability_Ulm"]
    with refused_by("new_files.without_header"):
        predict_file(learner, "50\n60\n")


async def test_values_are_read_as_excel_shows_them(classroom, tmp_path):
    days = [date(2024, 1 + n * 5 % 12, 1 + n * 7 % 28) for n in range(37)]
    columns = flats(80, seen=days, share=[0.1, 0.55, 0.8, 0.35], fee=[900, 1200, 1750])
    (file := tmp_path / "t.xlsx").write_bytes(as_workbook(data=rows_of(columns)))
    await classroom.do("#overfitting", f'/upload "{file}" rent', "/train 5")
    plain = await classroom.do("/predict area=50 town=Ulm seen=2024-06-01 share=0.55 fee=1200")
    await classroom.refused(
        "/predict area=50 town=Ulm seen=6/1/2024 share=55% fee=$1,200.00", "new_rows._date_order"
    )
    assert (await classroom.do("[>/predict dates:month-first]")).results == plain.results


def test_a_workbooks_percent_cells_suit_a_table_that_had_percent_signs():
    learner = on_flats(share=["10%", "55%", "80%"])
    files = ("area,share\n50,55%\n", as_workbook(new=[["area", "share"], [50, 0.55]]))
    text, book = (float(predict_file(learner, each)[1][0]["prediction"]) for each in files)
    assert text == pytest.approx(book)


def test_a_run_outlasts_a_reset():
    learner = on_flats()
    learner.do("/reset", "/tune points:200", "/dataset upload", "/train 20", "/reset")
    with pytest.raises(Refusal) as refusal:
        learner.do("/predict")
    assert learner.do("/dataset upload", "/predict").results["run"] == 2
    assert learner.do("/reset", refusal.value.buttons[1].line, "/predict").results["run"] == 2


def test_one_column_shows_the_decimal_mark_of_a_whole_file():
    columns = flats(80, km=[120_000, 85_500, 3000])
    (learner := Learner()).upload(columns)
    learner.do("/train 5")
    answers = [
        learner.do(f'/predict values:"area={area} km={km} town=Ulm"').results["prediction"]
        for area, km in (("50.5", "120000"), ("50,5", "120.000"))
    ]
    assert answers[0] == answers[1]


def test_early_stopping_after_resuming_calls_no_worse_epoch_the_best():
    lines = "/layers 32,32", "/train 200", "/tune patience:3", "/train 20 resume:yes"
    text = Learner().do(*lines).text
    assert "was better" in text and ", the best" not in text


def test_a_category_that_only_held_out_rows_have_is_warned_of():
    columns = flats(100) | {"town": ["Ulm", "Bonn"] * 45 + ["Kiel"] * 10}
    (learner := Learner()).upload(columns, split="latest")
    assert "No training row had `Kiel`" in learner.do("/train 2", "/predict area=50 town=Kiel").text
    assert "No training" not in learner.do("/predict area=50 town=Ulm").text


def test_a_point_that_may_mark_thousands_is_named_where_it_gives_a_far_number():
    (learner := Learner()).upload(as_text(flats(), ";").replace(".", ","))
    reply = learner.do("/train 1", '/predict values:"area=101.125 town=Ulm"')
    assert "marks thousands" in reply.text
