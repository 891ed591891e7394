"""Tests a teacher's lesson across seeds, for no longer than it takes to be sure."""

import math
from typing import Any

from bot.classes.authoring.jobs import WalkJob, refusal_for
from bot.service.context import Context
from lessons.kit.script.lesson import Lesson
from lessons.kit.script.walk import REQUIRED_SHARE, Statement, Tally, tally

SEEDS = 100
SPOTLESS_SEEDS = 20  # enough, where nothing has failed on any of them
BUDGET_SECONDS = 90
FEWEST_SEEDS = 10
STANDARD_ERRORS = 1.5


def misses_allowed(seeds: int) -> float:
    """Returns on how many seeds a claim may fail: 10 of 100, and a larger share of fewer."""
    spread = seeds * REQUIRED_SHARE * (1 - REQUIRED_SHARE) * (1 - seeds / SEEDS)
    return round(seeds * (1 - REQUIRED_SHARE) + STANDARD_ERRORS * math.sqrt(spread), 6)


def runs_alike(one: Lesson, other: Lesson) -> bool:
    """Whether they differ only in wording and questions, so that their claims fare the same."""

    def walked(lesson: Lesson) -> object:
        prose: Any = {"title": True, "text": True, "hint": True, "predict": True, "explain": True}
        steps = [
            step.model_dump(exclude=prose | {"claims": {"__all__": {"says"}}})
            for step in lesson.script.steps
        ]
        return lesson.script.model_dump(include={"lab", "defaults", "locked", "limits"}), steps

    return walked(one) == walked(other)


async def vet(context: Context, lesson: Lesson, *, tested: bool) -> list[Tally]:
    """Returns how each claim fared, or refuses the lesson. If `tested`, it is walked only once."""
    walks: list[dict[Statement, bool]] = []  # the lesson's own seed, then 0, 1, 2 and so on
    script = lesson.with_table(context.channel.table).script_json
    spent, seeds = 0.0, [lesson.fresh.seed]
    while seeds:
        share = max(spent / BUDGET_SECONDS, len(walks) / (len(walks) + len(seeds)))
        job = WalkJob(script=script, seeds=seeds, share_done=share)
        walked = await context.work(job)
        walks += map(dict, walked.walks)
        spent += walked.seconds
        tallies, tried = tally(walks[0], walks[1:]), len(walks) - 1
        _refuse_failures(tallies, misses_allowed(SEEDS))
        spotless = all(each.held == tried for each in tallies)
        goal = SPOTLESS_SEEDS if spotless else SEEDS
        seeds = (
            [] if tested else list(range(tried, goal if spent < BUDGET_SECONDS else FEWEST_SEEDS))
        )
    _refuse_failures(tallies, misses_allowed(tried))
    return tallies


def _refuse_failures(tallies: list[Tally], allowed: float) -> None:
    errors = []
    for each in tallies:
        statement = each.statement
        place = f"step {statement.step}" + (f", with {statement.route}" if statement.route else "")
        if not each.on_default_seed:
            errors.append(f"{place}: false on the lesson's own seed: {statement.says}")
        elif each.seeds - each.held > allowed:
            errors.append(
                f"{place}: true on only {each.held} of {each.seeds} seeds, and it needs "
                f"{REQUIRED_SHARE:.0%}: {statement.says}"
            )
    if errors:
        raise refusal_for("\n".join(" ".join(each.split()) for each in errors))
