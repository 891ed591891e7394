"""`chalknet check`: walks lessons on many seeds, and reports how often each claim held."""

import multiprocessing
from collections.abc import Iterable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import groupby

from bot.work.process import prepare_worker
from lessons.catalog import built_in
from lessons.kit.lab import DownloadFailed, Host, fetch_missing
from lessons.kit.script.guessing import guessing_warnings
from lessons.kit.script.lesson import ScriptError
from lessons.kit.script.practice import check_exercises, exercise_downloads
from lessons.kit.script.walk import Statement, Tally, check_question_charts, tally, walk


def check_lessons(sources: Iterable[str], host: Host, seeds: int, workers: int) -> bool:
    """Prints a report, and returns whether all is well."""
    context = multiprocessing.get_context("spawn")
    passed = True
    with ProcessPoolExecutor(workers, context, prepare_worker) as pool:
        for source in sources:
            try:
                lesson = built_in().load(source)
                print(f"#{lesson.name}", flush=True)
                fetch_missing(
                    [*lesson.downloads, *exercise_downloads(lesson, lesson.script.exercises)], host
                )
                check_question_charts(lesson, host)
                check_exercises(lesson, host, variants=2)
                every = [*range(seeds), *({lesson.fresh.seed} - set(range(seeds)))]
                walks = list(pool.map(partial(_walk, source, host), every))
            except (ScriptError, DownloadFailed) as error:
                print(f"  FAIL {error}".replace("\n", "\n  FAIL "))
                passed = False
                continue
            tallies = tally(walks[every.index(lesson.fresh.seed)], walks[:seeds])
            _report(tallies)
            for warning in guessing_warnings(lesson.script):
                print(f"  warn {warning}")
            if not all(counted.passes for counted in tallies):
                passed = False
    print("Every claim holds." if passed else "Some checks failed.")
    return passed


def _walk(source: str, host: Host, seed: int) -> dict[Statement, bool]:
    return walk(built_in().load(source), host, seed)


def _report(tallies: list[Tally]) -> None:
    for route, on_route in groupby(tallies, key=lambda counted: counted.statement.route):
        if route:
            print(f"  with {route}")
        for counted in on_route:
            mark = "ok  " if counted.passes else "FAIL"
            default = "" if counted.on_default_seed else " (not on the lesson's own seed)"
            step, says = counted.statement.step, counted.statement.says
            print(f"  {mark} {counted.held:3}/{counted.seeds} {step}: {says}{default}", flush=True)
