"""/why against the /train that it explains, on each lesson's own runs of a toy dataset."""

from statistics import median

from bot.settings import Settings
from bot.work.process import prepare_to_compute
from lessons.catalog import built_in
from lessons.kit.script.walk import Walker
from lessons.mlp_lab.recipe import TOYS
from scripts.why_advice import timed
from tests.benchmarks.measure import milliseconds, report


def toy_runs(lesson):
    """Takes the steps that train, and yields the CPU times of /why and of each run on toy data."""
    learner = Walker(lesson, Settings().host)
    for step in lesson.script.steps:
        if not any(line.startswith("/train") for line in step.do):
            continue
        learner.set_up(step)
        for line in step.do:
            if line.startswith("/train") and learner.state.dataset in TOYS:
                training = timed(learner, line)[1]
                yield timed(learner, "/why")[1], training, step.id
            else:
                learner.run(line)


def main():
    prepare_to_compute()
    lessons = [
        lesson
        for lesson in built_in().lessons.values()
        if "why" in lesson.commands and lesson.fresh.dataset in TOYS
    ]
    timed(Walker(lessons[0], Settings().host), "/train 1")  # loads the fonts
    for lesson in lessons:
        runs = sorted(toy_runs(lesson), key=lambda run: run[0] / run[1])
        asking, training, step = runs[-1]
        usual = median(why / train for why, train, _ in runs)
        detail = f"{milliseconds(asking, training)} at {step}. Median of {len(runs)}: {usual:.1f}"
        work = f"#{lesson.name}, the dearest /why: cost of its run"
        report(work, asking / training, at_most=12, detail=detail)
