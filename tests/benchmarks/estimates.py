"""CPU time against the estimate, over random accepted commands in every lesson."""

import random
from contextlib import suppress
from statistics import median

from lessons.kit.reply import Refusal
from lessons.kit.script.perform import cost_of
from tests.benchmarks.measure import SMALL, has_models, report
from tests.benchmarks.steps import TimedWalker, lessons
from tests.support.wanderer import any_line, with_own_numbers

SECONDS_A_LESSON = 1 if SMALL else 7
LONGEST_SECONDS = 4
COMMANDS_A_LESSON = 60


def wander(lesson):
    rng, walker = random.Random(lesson.name), TimedWalker(lesson)
    taught = [line for step in lesson.script.steps for line in step.do]
    walker.run("/show")  # the first chart also loads the fonts
    walker.timed.clear()
    for _ in range(COMMANDS_A_LESSON):
        if sum(each.seconds for each in walker.timed) > SECONDS_A_LESSON:
            break
        line = rng.choice([any_line(lesson, rng), with_own_numbers(rng.choice(taught), rng)])
        with suppress(Refusal):
            if cost_of(lesson, walker.state, lesson.read(line)).seconds <= LONGEST_SECONDS:
                walker.run(line)
    return walker.timed


def main():
    ratios = []
    for lesson in filter(has_models, lessons()):
        timed = wander(lesson)
        ratios += [each.seconds / each.estimate for each in timed]
        worst = max(timed, key=lambda each: each.seconds / each.estimate)
        detail = f"{worst.line}: {worst.seconds:.2f} s against {worst.estimate:.2f} s"
        work = f"#{lesson.name}, {len(timed)} commands: worst, of its estimate"
        report(work, worst.seconds / worst.estimate, at_most=2, detail=detail)
    within = 100 * sum(ratio <= 2 for ratio in ratios) / len(ratios)
    report(f"{len(ratios)} commands: within twice the estimate", within, "%", at_least=100)
    report("Their median CPU time, of the estimate", median(ratios))
