"""The one-page report: data, choices, charts, honest score and limits. All text is escaped."""

import base64
import math
from collections.abc import Iterator
from functools import cache
from importlib.resources import files
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from engine.data.datasets import Dataset, Split, decode_classes
from engine.data.paired import paired_difference
from lessons.kit.lab import Outcome, Suggestion, Turn
from lessons.kit.reply import Attachment, Button
from lessons.kit.text import counted, listed, number, one_line, percent, shorten
from lessons.mlp_lab.bundled import BUNDLED
from lessons.mlp_lab.charts.understanding import importance_chart, mistakes_chart
from lessons.mlp_lab.model import Model, baseline_score, rare_class, score_name
from lessons.mlp_lab.predictor import Predictor
from lessons.mlp_lab.runs import curves_of
from lessons.mlp_lab.state import Cutoff
from lessons.mlp_lab.tabular.screening import gives_target_away
from lessons.mlp_lab.trials import linear_model
from lessons.mlp_lab.views.settings import dataset_title, training_labels, written
from lessons.project.charts import training_chart
from lessons.project.state import ProjectState

if TYPE_CHECKING:
    import jinja2

NAMES_LISTED = 8
Z = 1.96  # standard errors either side, for 95%


class Scores(NamedTuple):
    """Accuracy, or the MAE of amounts, on one split."""

    blind: float
    linear: float
    network: float


def report_outcome(turn: Turn[ProjectState], predictor: Predictor, notes: str | None) -> Outcome:
    state, run, data, model = turn.state, predictor.run, predictor.data, predictor.model
    tested = state.tested if state.tested and state.tested.run == run.number else None
    looks = state.looks_until_now(turn.uses.get("test", 0))[state.data_key]
    linear, rises = linear_model(run.recipe, data), predictor.importance()
    splits = {"Validation": data.validation} | ({"Test": data.test} if tested else {})
    scores = {
        name: Scores(baseline_score(data, split), linear.score(split), model.score(split))
        for name, split in splits.items()
    }
    headline = _test_score(model) if tested else "It hasn't been tested, so it has no honest score."
    cutoff, judged = (tested.cutoff, data.test) if tested else (run.cutoff, data.validation)
    measure = "loss" if data.class_names else "average error"
    charts = {
        "The loss during training.": training_chart(curves_of(run, turn.arrays)),
        "Its answers on the validation rows.": mistakes_chart(model, run.cutoff),
        "The columns that it relies on.": importance_chart(rises, measure),
    }
    limits = [
        *_limits_of_the_score(bool(tested), looks, model, linear),
        *_limits_of_the_data(predictor, next(iter(rises))),
    ]
    write = percent if data.class_names else number
    page = _template().render(
        target=_name(data.target_name),
        table=dataset_title(run.recipe),
        notes=notes,
        data=list(_data(predictor)),
        choices=list(_choices(predictor)),
        headline=headline,
        at_cutoff=cutoff and _at_cutoff(predictor, judged, cutoff),
        measure="Accuracy" if data.class_names else "Average error",
        scores={name: list(map(write, each)) for name, each in scores.items()},
        charts={caption: base64.b64encode(png).decode() for caption, png in charts.items()},
        limits=limits,
    )
    return Outcome(
        text=f"**Your report on run {run.number}.** {headline}\n"
        "Download it and open it in a browser. From there you can print it, or save it as a PDF.",
        results={
            "run": run.number,
            "is_tested": bool(tested),
            "looks": looks,
            f"val_{score_name(data)}": scores["Validation"].network,
            f"test_{score_name(data)}": scores["Test"].network if tested else None,
            "limitations": limits,
        },
        files=[Attachment(name="report.html", data=page.encode(), alt="The project's report.")],
        buttons=[Button.asking("Add my conclusion", "/report", "notes")],
        try_next=None if tested else Suggestion("When all is chosen, test it once.", "/test"),
    )


@cache
def _template() -> "jinja2.Template":
    import jinja2

    source = (files(__package__) / "report.html.jinja").read_text(encoding="utf-8")
    return jinja2.Environment(autoescape=True, trim_blocks=True).from_string(source)


def _name(text: str) -> str:
    return f"“{shorten(one_line(text), 40)}”"


def _names(names: list[str]) -> str:
    more = [f"{len(names) - NAMES_LISTED} more"] * (len(names) > NAMES_LISTED)
    return listed([*map(_name, names[:NAMES_LISTED]), *more])


def _data(predictor: Predictor) -> Iterator[str]:
    data, source = predictor.data, predictor.source
    classes = _names(list(data.class_names))
    yield f"The target's classes are {classes}." if classes else "The target is an amount."
    yield f"It is predicted from {_names(source.names)}."
    sizes = (len(split.x) for split in (data.train, data.validation, data.test))
    yield "{:,} rows were for training, {:,} for validation and {:,} for the test.".format(*sizes)
    if source.table.times is not None:
        yield "It is a series in time, so the latest rows were the ones held out."
    if bundled := BUNDLED.get(predictor.run.recipe.dataset):
        yield f"Source: {bundled.credit}."


def _choices(predictor: Predictor) -> Iterator[str]:
    run, recipe = predictor.run, predictor.run.recipe
    parameters = predictor.model.network.architecture.parameter_count
    yield (
        f"Hidden layers: {written(recipe.layers)}, with {recipe.activation}. "
        f"That makes {counted(parameters, 'learned number')}."
    )
    yield (
        f"Optimizer: {recipe.optimizer}, with a learning rate of {recipe.lr:g}, batches of "
        f"{recipe.batch} and seed {recipe.seed}."
    )
    yield f"Also on: {listed(training_labels(recipe)) or 'nothing'}."
    yield f"This is run {run.number}, with the weights of epoch {run.kept_epoch}."


def _test_score(model: Model) -> str:
    data, score = model.data, model.score(model.data.test)
    x, y = data.test
    if data.class_names:
        low, high = map(percent, wilson_interval(score, len(x)))
        finding = f"On {counted(len(x), 'test row')}, it gets {percent(score)} right."
    else:
        errors = np.abs(model.predict(x) - y)[:, 0] * data.target_scale
        interval = paired_difference(np.zeros(len(x)), errors)
        low, high = number(max(0, interval.low)), number(interval.high)
        finding = f"On {counted(len(x), 'test row')}, it is off by {number(score)} on average."
    return f"{finding} Allowing for the luck of those rows: {low} to {high} (95% interval)."


def wilson_interval(share: float, count: int) -> tuple[float, float]:
    """Returns the shares that could have given this one. It holds near 100% too."""
    middle = (share + Z**2 / (2 * count)) / (1 + Z**2 / count)
    reach = Z * math.sqrt(share * (1 - share) / count + Z**2 / (4 * count**2)) / (1 + Z**2 / count)
    return max(0, middle - reach), min(1, middle + reach)


def _at_cutoff(predictor: Predictor, split: Split, cutoff: Cutoff) -> str:
    counts, _ = predictor.detection(split, cutoff)
    rows = "test" if split is predictor.data.test else "validation"
    return (
        f"Those scores are for a cutoff of 0.5. At the chosen {cutoff.value:g} for "
        f"{_name(predictor.data.class_names[cutoff.positive])}, it finds {counts.found:,} of "
        f"{counts.found + counts.missed:,} such {rows} rows, with "
        f"{counted(counts.false_alarms, 'false alarm')}: recall {percent(counts.recall)}, "
        f"precision {percent(counts.precision)}, accuracy {percent(counts.accuracy)}."
    )


def _limits_of_the_score(is_tested: bool, looks: int, model: Model, linear: Model) -> Iterator[str]:
    if not is_tested:
        yield "The settings were chosen by the validation rows, so their score flatters."
    elif looks > 1:
        yield f"The test was used {looks} times. Any choice made by it flatters the test score."
    else:
        yield "The test was used once. Choices made after seeing it would need new test rows."
    split = model.data.test if is_tested else model.data.validation
    lead = paired_difference(model.row_losses(split), linear.row_losses(split))
    if not lead.is_clear:
        yield "These rows can't show that its loss is lower than a simpler, linear model's."
    elif lead.mean < 0:
        yield "A linear model has a clearly lower loss, and is simpler too."


def _limits_of_the_data(predictor: Predictor, top_column: str) -> Iterator[str]:
    data, source = predictor.data, predictor.source
    column = source.table.inputs[source.names.index(top_column)]
    if source.is_table and gives_target_away(column, source.table.target):
        yield f"{_name(top_column)} all but gives the target away. Would it be known in time?"
    if (rare := rare_class(data)) is not None:
        yield _rare(data, rare)
    if gaps := sum(int(each.missing.sum()) for each in source.table.inputs):
        yield f"The table has {counted(gaps, 'missing cell')}. Missing numbers count as the mean."
    yield "The scores hold for rows like these. Other places, people or times may differ."
    yield f"It relies most on {_name(top_column)}, which doesn't show that this causes the target."


def _rare(data: Dataset, label: int) -> str:
    share = percent(float(np.mean(decode_classes(data.train.y) == label)))
    return (
        f"Only {share} of the rows are {_name(data.class_names[label])}. Accuracy hardly sees it."
    )
