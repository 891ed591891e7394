"""/why against the /train that it explains, on each lesson's own runs of a toy dataset."""

from copy import copy
from statistics import median

from threadpoolctl import threadpool_limits

from bot.settings import Settings
from lessons.catalog import built_in
from lessons.kit.script.walk import Walker
from lessons.mlp_lab.recipe import TOYS
from lessons.mlp_lab.state import MlpState
from scripts.why_advice import timed
from tests.benchmarks.measure import milliseconds, report


def toy_runs(lesson):
    """Each guided /train on a toy dataset, with a learner who is about to send it."""
    learner = Walker(lesson, Settings().host)
    if not isinstance(learner.state, MlpState) or "why" not in lesson.commands:
        return
    for step in lesson.script.steps:
        learner.set_up(step)
        for line in step.do:
            if line.startswith("/train") and learner.state.dataset in TOYS:
                yield step, line, learner
            learner.run(line)


def seconds(learner, line):
    """The CPU time of /why and of the run, with their charts drawn."""
    twin = copy(learner)
    training = timed(twin, line)[1]
    return timed(twin, "/why")[1], training


def main():
    threadpool_limits(1)
    costs = {
        f"#{name}, step {step.id}, {line}": seconds(learner, line)
        for name, lesson in built_in().lessons.items()
        for step, line, learner in toy_runs(lesson)
    }
    ratios = {run: asking / training for run, (asking, training) in costs.items()}
    worst = max(ratios, key=ratios.get)
    report(f"/why on {len(ratios)} guided runs: median cost of the run", median(ratios.values()))
    detail = f"{milliseconds(*costs[worst])}: {worst}"
    report("/why at its dearest: cost of the run", ratios[worst], at_most=12, detail=detail)
