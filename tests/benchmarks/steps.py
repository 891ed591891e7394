"""The CPU time of every guided step. LESSONS names some lessons, to time only those."""

import os
import time
from typing import NamedTuple

from bot.work.process import prepare_to_compute
from bot.work.shareable import is_shareable
from lessons.catalog import built_in
from lessons.kit.script.perform import cost_of, render
from lessons.kit.script.walk import Budget, Walker
from tests.benchmarks.measure import SMALL, has_models, models, report

CLASS = 30


class Timed(NamedTuple):
    line: str
    seconds: float
    estimate: float
    is_shareable: bool


class TimedWalker(Walker):
    """Draws each reply, as a worker does, and notes the CPU time."""

    def __init__(self, lesson):
        super().__init__(lesson, models(), Budget(float("inf")))
        self.timed = []

    def run(self, line):
        call = self.lesson.read(line)
        estimate = cost_of(self.lesson, self.state, call).seconds
        shareable, began = is_shareable(self.lesson, self.state, call), time.process_time()
        outcome = super().run(line)
        render(self.lesson, outcome)
        self.timed.append(Timed(line, time.process_time() - began, estimate, shareable))
        return outcome


def lessons():
    prepare_to_compute()
    chosen = os.environ.get("LESSONS", "neuron" if SMALL else "").split()
    for name, lesson in built_in().lessons.items():
        if name in chosen or not chosen:
            yield lesson


def main():
    slowest = (0, "")
    for lesson in filter(has_models, lessons()):
        walker = TimedWalker(lesson)
        for step in lesson.script.steps:
            walker.timed.clear()
            list(walker.do_step(step, step.do))
            seconds = sum(each.seconds for each in walker.timed)
            estimate = sum(each.estimate for each in walker.timed)
            shared = "" if all(each.is_shareable for each in walker.timed) else ", never shared"
            name = f"#{lesson.name}, {step.id}"
            report(name, seconds, "s", detail=f"estimated at {estimate:.2f} s{shared}")
            slowest = max(slowest, (seconds, name))
    work = f"Slowest step, {CLASS} seeds: its CPU time over two cores"
    report(work, slowest[0] * CLASS / 2, "s", detail=slowest[1])
